"""The settings that --target-partitions and the advice recommend give the stated count in Spark."""

from collections.abc import Iterator
from typing import Any

from conformance.harness import Check, Context, same
from conformance.layouts import lakes, packing
from conformance.layouts.answers import SPLITS, Lake, Refusal, ask_spark, plan_arguments
from conformance.layouts.model import Read

_TARGETS = (1, 5, 24, 200)


def run(context: Context) -> Iterator[Check]:
    """Try every recommendation for some tables."""
    layouts = list(packing.tuning_layouts())
    lake = lakes.on_disk(context, context.start_spark(), layouts)
    advised = 0
    for layout in layouts:
        for case in layout.reads[:1] if context.sample else layout.reads:
            read, name = case.under(f"{lake.root}/{layout.name}"), f"{layout.name} {case.changes()}"
            for advice in _plan(lake, read).get("advice", []):
                if advice.get("conf"):
                    advised += 1
                    yield _try(lake, read, f"{name}: advice", advice)
            for wanted in _TARGETS:
                target = _plan(lake, read, "--target-partitions", wanted)["target"]
                yield _try(lake, read, f"{name}: target {wanted}", target)
    yield Check("some advice changes a setting", advised > 0, "no table got such advice")


def _plan(lake: Lake, read: Read, *flags: object) -> dict[str, Any]:
    return lake.scan.json(*plan_arguments(read, lake.version), "--footers", "none", *flags)


def _try(lake: Lake, read: Read, name: str, recommendation: dict[str, Any]) -> Check:
    conf = recommendation["conf"] or {}
    answer = ask_spark(lake.spark, read.with_conf(conf), SPLITS)
    count = answer if isinstance(answer, Refusal) else len(answer)
    return same(f"{name} {conf}", recommendation["partitions"], count)
