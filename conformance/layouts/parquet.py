"""Tables of real Parquet files. Run this module to write the files in testdata/parquet again."""

import random
from collections.abc import Iterator

from conformance.harness import python_packages
from conformance.layouts.model import (
    MAX_BYTES,
    MAX_PARTITIONS,
    OPEN_COST,
    PARQUET,
    RECURSIVE,
    V2,
    File,
    Layout,
    Read,
)

_SINGLE_TASK = "spark.sql.optimizer.singleTaskExecution.enabled"

# The rows of each row group, and whether the columns start with a dictionary page.
_SHAPES = {
    "even": ([150] * 8, False),
    "uneven": ([400, 3, 90, 700, 1, 250], True),
    "one-group": ([1500], True),
    "eleven-rows": ([11], False),
    "no-rows": ([], False),
}


def layouts() -> Iterator[Layout]:
    """Yield tables whose files are cut across their row groups."""
    small = {MAX_BYTES: 3000, OPEN_COST: 200}
    cut, cut_v2 = Read(conf=small), Read(conf={**small, **V2})
    sizes = [Read(cores=1, conf={MAX_BYTES: size, OPEN_COST: 0}) for size in (1777, 5000)]
    repacked = Read(conf={**small, MAX_PARTITIONS: 3})
    single_task = Read(["t/even.parquet"], conf={OPEN_COST: 200, _SINGLE_TASK: "true"})
    flat = [_copy(f"{shape}.parquet", shape) for shape in _SHAPES]
    yield Layout("row-groups", flat, [cut, Read(), cut_v2, repacked, single_task, *sizes])
    rng = random.Random(0)
    partitioned = [
        _copy(f"day={day}/part-{part}.parquet", rng.choice(list(_SHAPES)))
        for day in range(7)
        for part in range(rng.randint(1, 2))
    ]
    wide = {MAX_BYTES: 7000, OPEN_COST: 200}
    reads = [
        Read(cores=2, conf=wide),
        Read(cores=2, conf={**wide, **V2}),
        Read(conf=wide, where="day IN (1, 4, 5)"),
        Read(cores=2, conf=wide, options=RECURSIVE),
    ]
    yield Layout("partitioned-row-groups", partitioned, reads)


def _copy(name: str, shape: str) -> File:
    source = f"{shape}.parquet"
    return File(f"t/{name}", (PARQUET / source).stat().st_size, copy_of=source)


def _write_files() -> None:
    python_packages("pyarrow==27.0.0")
    import pyarrow as pa  # noqa: PLC0415 - importable only now
    import pyarrow.parquet as pq  # noqa: PLC0415

    rng = random.Random(0)
    schema = pa.schema({"c": pa.string(), "n": pa.int32()})
    PARQUET.mkdir(parents=True, exist_ok=True)
    for shape, (groups, dictionary) in _SHAPES.items():
        path = PARQUET / f"{shape}.parquet"
        with pq.ParquetWriter(path, schema, use_dictionary=dictionary, store_schema=False) as out:
            for rows in groups:
                columns = [rng.choices("abcdefgh", k=rows), rng.choices(range(1 << 20), k=rows)]
                out.write_table(pa.table(columns, schema=schema))


if __name__ == "__main__":
    _write_files()
