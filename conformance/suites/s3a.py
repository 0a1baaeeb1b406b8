"""Every split of reads from MinIO through s3a://, which Spark lists in its own way."""

from collections.abc import Iterator
from dataclasses import replace

from conformance.harness import Check, Context
from conformance.harness.minio import Minio
from conformance.layouts import discovery, lakes, order, paths, recording
from conformance.layouts.answers import SPLITS, Lake
from conformance.layouts.model import Layout, sample

_BY_FOLDER = {"spark.sql.sources.useListFilesFileSystemList": ""}
_S3_SCHEME = {"fs.s3.impl": "org.apache.hadoop.fs.s3a.S3AFileSystem"}


def run(context: Context) -> Iterator[Check]:
    """Compare the plans."""
    layouts = sample(_layouts()) if context.sample else _layouts()
    lake = _upload(context, layouts)
    yield from lake.compare(layouts, SPLITS)
    respelled = [
        replace(layout, reads=[read.with_conf(_S3_SCHEME) for read in layout.reads[:2]])
        for layout in layouts
        if layout.name in ("hidden-directories", "ties-in-12-directories")
    ]
    yield from replace(lake, root=lake.root.replace("s3a:", "s3:")).compare(respelled, SPLITS)


def record(context: Context) -> None:
    """Save Spark's plans."""
    recording.save("plans/s3a", _upload(context, _layouts()), _layouts(), SPLITS)


def _upload(context: Context, layouts: list[Layout]) -> Lake:
    minio = Minio(context)
    return lakes.on_minio(context, minio.start_spark(), layouts, minio)


def _layouts() -> list[Layout]:
    names = [*discovery.hidden_layouts(), *order.marker_layouts()]
    # From 4.0 one s3a root gets a flat listing, which hides other names. This turns it off.
    both_ways = [
        replace(layout, reads=[*layout.reads, *(r.with_conf(_BY_FOLDER) for r in layout.reads[:2])])
        for layout in names
    ]
    first_reads = [replace(layout, reads=layout.reads[:1]) for layout in discovery.layouts()]
    return [
        *both_ways,
        *first_reads,
        *discovery.stream_layouts(),
        *order.layouts(),
        *paths.layouts(),
    ]
