"""The places in which layouts are laid out."""

from collections.abc import Iterable

from conformance.harness import Context, Spark
from conformance.harness.minio import BUCKET, Minio
from conformance.layouts.answers import Lake
from conformance.layouts.model import Layout


def sorted_conf(context: Context) -> dict[str, str]:
    """Return the settings that a session needs for on_sorted_disk."""
    return {
        "spark.hadoop.fs.sorted.impl": "SortedFileSystem",
        "spark.hadoop.fs.sorted.root": str(context.scratch / "lake"),
    }


def on_disk(context: Context, spark: Spark, layouts: Iterable[Layout]) -> Lake:
    """Write the layouts to a local folder."""
    folder = context.scratch / "lake"
    for layout in layouts:
        layout.write(folder / layout.name, f"file://{folder}/{layout.name}")
    return Lake(str(folder), spark, context.scan, context.version)


def on_sorted_disk(context: Context, spark: Spark, layouts: Iterable[Layout]) -> Lake:
    """Write the layouts to a local folder that Spark alone can read, through SortedFileSystem."""
    root = "sorted://lake"
    for layout in layouts:
        layout.write(context.scratch / "lake" / layout.name, f"{root}/{layout.name}")
    return Lake(root, spark, context.scan, context.version)


def on_minio(context: Context, spark: Spark, layouts: Iterable[Layout], minio: Minio) -> Lake:
    """Upload the layouts to MinIO."""
    root = f"s3a://{BUCKET}"
    objects = {
        f"{layout.name}/{file.path}": file.content(f"{root}/{layout.name}").ljust(file.size, b"\0")
        for layout in layouts
        for file in layout.all_files()
    }
    minio.upload(objects)
    return Lake(root, spark, context.scan.with_environment(minio.environment), context.version)
