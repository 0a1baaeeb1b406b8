"""The rows that each partition takes from each file, against spark_partition_id()."""

from collections.abc import Iterator
from pathlib import Path

from conformance.harness import Check, Context, Spark
from conformance.harness.minio import Minio
from conformance.layouts import lakes, parquet, recording
from conformance.layouts.answers import ROWS
from conformance.layouts.model import MAX_BYTES, OPEN_COST, Layout, Read, sample

# Counting rows needs a shuffle, and one reducer is the quickest.
_LEAN = {"spark.sql.shuffle.partitions": "1", "spark.sql.adaptive.enabled": "false"}


def run(context: Context) -> Iterator[Check]:
    """Compare the rows on a local disk and on MinIO."""
    layouts = sample(parquet.layouts()) if context.sample else list(parquet.layouts())
    minio = Minio(context)
    spark = minio.start_spark(_LEAN)
    disk = lakes.on_disk(context, spark, layouts)
    yield from disk.compare([*layouts, _written_by(spark, Path(disk.root))], ROWS)
    yield from lakes.on_minio(context, spark, layouts, minio).compare(layouts, ROWS)


def record(context: Context) -> None:
    """Save the rows that Spark reads from MinIO."""
    minio = Minio(context)
    lake = lakes.on_minio(context, minio.start_spark(_LEAN), parquet.layouts(), minio)
    recording.save("rows/s3a", lake, parquet.layouts(), ROWS)


def _written_by(spark: Spark, root: Path) -> Layout:
    """Have this Spark's own Parquet writer make a partitioned table with small row groups."""
    name = "written-by-spark"
    rows = spark.session.range(0, 30_000, 1, 2).selectExpr("hex(hash(id)) AS c", "id % 5 AS p")
    rows.write.option("parquet.block.size", 8192).partitionBy("p").parquet(f"{root}/{name}/t")
    conf = {MAX_BYTES: 20_000, OPEN_COST: 1000}
    return Layout(name, [], [Read(conf=conf), Read(conf=conf, where="p = 3")])
