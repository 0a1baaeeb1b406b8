"""Every split of every read of the generated layouts, on a local disk."""

from collections.abc import Iterator

from conformance.harness import Check, Context, Spark
from conformance.layouts import discovery, formats, lakes, order, packing, paths, pruning, recording
from conformance.layouts.answers import SPLITS
from conformance.layouts.model import sample

_GROUPS = {
    "packing": packing.layouts,
    "discovery": discovery.layouts,
    "hidden": discovery.hidden_layouts,
    "streams": discovery.stream_layouts,
    "paths": paths.layouts,
    "dates": paths.dated_layouts,
    "pruning": pruning.layouts,
    "formats": formats.layouts,
    "order": order.layouts,
}

# spark-avro 3.4.4 could not be fetched.
_AVRO_RELEASES = {"3.4": "3.4.3"}


def run(context: Context) -> Iterator[Check]:
    """Compare the plans."""
    layouts = [layout for group in _GROUPS.values() for layout in group()]
    if context.sample:
        layouts = sample(layouts)
    yield from lakes.on_disk(context, _start(context), layouts).compare(layouts, SPLITS)


def record(context: Context) -> None:
    """Save Spark's plans of the same layouts."""
    spark = _start(context)
    for name, group in _GROUPS.items():
        lake = lakes.on_sorted_disk(context, spark, group())
        recording.save(f"plans/{name}", lake, group(), SPLITS)


def _start(context: Context) -> Spark:
    avro = _AVRO_RELEASES.get(context.version, context.release)
    jars = [f"org.apache.spark:spark-avro_{context.scala}:{avro}"]
    return context.start_spark(jars, lakes.sorted_conf(context))
