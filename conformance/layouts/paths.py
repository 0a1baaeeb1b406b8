"""Globs, several roots, basePath and the options that filter files."""

from collections.abc import Iterator

from conformance.layouts.model import RECURSIVE, ROOT, V2, File, Layout, Read, table

_GLOBS = r"""
    t/* t/** t/*/* t/*.csv t/a? t/a[12] t/a[!1] t/a[^1] t/a[1-2] t/{a1,d1} t/{a1,a1} t/{d1/x,d2/z}
    t/{a{1,2},b.csv} t/{a1,missing} t/d*/x t/d1/*/w t/none* t/missing t/a\1 t/\[q\] t/[q] t/{a1
    t/a[1 t/_* t/.* t/_d t/_h t/d1/ t/a1 t/*/ */d1 t/d1/../d2 t/./d1 t//d1 t/a+b t/a+* t/(x)*
    t/{,a}1
""".split()

_NAME_FILTERS = ["*.csv", "a?", "{a1,x}", "d1/*", "[!a]*", "*", "A*", "nothing", "{a", "_*"]

_NOON = 1_717_243_200  # 2024-06-01T12:00:00Z


def layouts() -> Iterator[Layout]:
    """Yield the layouts that any store can hold."""
    tree = table("a1 a2 a3 b.csv [q] a+b (x)y _h .i d1/x d1/y.csv d1/e/w d2/z _d/v .e/u")
    yield Layout("globs", tree, [Read([glob]) for glob in _GLOBS])
    yield Layout(
        "name-filters",
        tree,
        [Read(options={"pathGlobFilter": glob, **RECURSIVE}) for glob in _NAME_FILTERS]
        + [Read(["t/a1", "t/b.csv"], options={"pathglobfilter": "*.csv"})],
    )
    roots = [
        ["t/d1", "t/d2"],
        ["t/d2", "t/d1"],
        ["t", "t"],
        ["t", "t/d1"],
        ["t", "t/a1"],
        ["t/a1", "t/a1"],
        ["t/d2", "t/a*"],
        ["t/a*", "t/*1"],
        ["t/d1", "t/missing"],
        ["t/d1", "t/none*"],
    ]
    yield Layout(
        "roots",
        tree,
        [Read(paths, options=options) for paths in roots for options in ({}, RECURSIVE)]
        + [Read(["t", "t"], conf=V2)],
    )
    yield _partitioned_roots()
    above = table("k=1/u/a k=1/v/p=1/b _temporary/u/p=1/c _h/u/d .h/p=1/e k=/u/f")
    inner = ["t/k=1/u", "t/k=1/v", "t/_temporary/u", "t/_h/u", "t/.h", "t/k=/u", "t/k=1/u/a"]
    yield Layout("names-above-the-root", above, [Read([path]) for path in inner])
    colons = [Read(), Read(["t/*"]), Read(["t/d/*"]), Read(["t/a:b"]), Read(options=RECURSIVE)]
    yield Layout("colons", table("a:b c d/e"), colons)
    yield Layout(
        "filtered-junk", table("p=1/a.csv junk/b"), [Read(options={"pathGlobFilter": "*.csv"})]
    )


def dated_layouts() -> Iterator[Layout]:
    """Yield the layouts that need modification times."""
    steps = [hours * 3600 for hours in (-20, -10, -5, -3, -2, -1, 1, 2, 3, 5, 10, 20)] + [-1, 0, 1]
    files = [File(f"t/f{index}", 101 + index, _NOON + step) for index, step in enumerate(steps)]
    noon = "2024-06-01T12:00:00"
    filters = [
        {"modifiedAfter": noon},
        {"modifiedBefore": noon},
        {"modifiedAfter": "2024-06-01T11:00:00", "modifiedBefore": "2024-06-01T13:00:00"},
        {"modifiedAfter": "2024-06-01T14:00:00", "timeZone": "Europe/Berlin"},
        {"modifiedAfter": "2024-06-01T13:00:00", "timeZone": "+01:00"},
        {"modifiedBefore": "2024-06-01T09:00:00", "timezone": "America/Sao_Paulo"},
        {"modifiedAfter": noon, "timeZone": "Mars/Olympus"},
        {"modifiedAfter": "2024-06-01 12:00:00"},
        {"modifiedAfter": "2024-06-01T12:00"},
        {"modifiedAfter": "2024-06-01T12:00:00.5"},
        {"modifiedAfter": "2024-06-01T14:00:00+02:00"},
        {"modifiedAfter": "2024-06-01"},
        {"modifiedAfter": "2024-6-1T9"},
        {"modifiedAfter": "2024-06"},
        {"modifiedAfter": "yesterday"},
    ]
    in_tokyo = Read(
        conf={"spark.sql.session.timeZone": "Asia/Tokyo"},
        options={"modifiedBefore": "2024-06-01T21:00:00"},
    )
    yield Layout("modified", files, [*(Read(options=options) for options in filters), in_tokyo])


def _partitioned_roots() -> Layout:
    files = table("p=1/q=1/a p=1/q=2/b p=2/q=1/c p=2/q=1/d p=3/q=3/e")
    files.append(File("u/p=1/q=1/f", 150))
    roots = [
        ["t/p=1"],
        ["t/p=1", "t/p=2"],
        ["t/p=1/q=1", "t/p=2/q=1"],
        ["t/p=1/q=1/a"],
        ["t/p=2/q=1/c", "t/p=1/q=1"],
        ["t/*"],
        ["t/*/q=1"],
        ["t/*/*/*"],
        ["t", "t"],
        ["t", "t/p=1"],
        ["t", "u"],
    ]
    base = {"basePath": f"{ROOT}/t"}
    reads = [Read(paths, options=options) for paths in roots for options in ({}, base)]
    reads += [
        Read(["t/p=1"], options={"basePath": f"{ROOT}/{path}"})
        for path in ("", "t/", "t/p=1", "t/p=1/q=1", "u", "missing", "t/p=1/q=1/a")
    ]
    reads += [
        Read(["t/*"], options=base, where="p > 1"),
        Read(["t/p=2/q=1/c", "t/p=1/q=1/a"], options=base, where="p = 2"),
        Read(["t/p=1"], options={**base, **RECURSIVE}),
        Read(["t", "u"], options={"ignoreInvalidPartitionPaths": "true"}),
    ]
    return Layout("partitioned-roots", files, reads)
