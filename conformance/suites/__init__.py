"""One module a suite. The runner finds them all.

A suite defines ``run(context) -> Iterator[Check]``. It may also define ``record(context)``, which
saves the engine's answers for the Go tests, ``VERSIONS``, the Spark versions that it runs on, and
``SAMPLED = False``, which keeps it out of ``--sample``.
"""
