"""Puts one question about a read to both Spark and lakescan."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

from conformance.harness import Check, Scan, ScanError, Spark, Split, pairs, same
from conformance.harness.spark import DataFrame, plain_path
from conformance.layouts.model import Layout, Read

_SCHEMAS = {
    "text": "value string",
    "binaryFile": "path string, modificationTime timestamp, length long, content binary",
}


class Rows(NamedTuple):
    """The rows that one partition takes from one file."""

    path: str
    rows: int


Partitions = list[list[Split]] | list[list[Rows]]


@dataclass(frozen=True)
class Refusal:
    """A read that cannot be planned."""

    cause: str


@dataclass(frozen=True)
class Question:
    """How to get the same thing from a DataFrame and from the tasks of `scan plan`."""

    of_frame: Callable[[Spark, DataFrame], Partitions]
    of_tasks: Callable[[list[dict[str, Any]]], Partitions]
    footers: str


def _splits_of_tasks(tasks: list[dict[str, Any]]) -> Partitions:
    return [[Split(s["path"], s["start"], s["length"]) for s in task["splits"]] for task in tasks]


def _rows_of_tasks(tasks: list[dict[str, Any]]) -> Partitions:
    partitions = []
    for task in tasks:
        rows: dict[str, int] = {}
        for split in task["splits"]:
            rows[split["path"]] = rows.get(split["path"], 0) + split["rows"]
        if task["rows"] != sum(rows.values()):
            raise ValueError(f"the rows of a task are not those of its splits: {task}")
        partitions.append(sorted(Rows(*item) for item in rows.items() if item[1]))
    return partitions


def _rows_of_frame(spark: Spark, frame: DataFrame) -> Partitions:
    partitions: list[list[Rows]] = [[] for _ in spark.splits(frame)]
    sources = frame.selectExpr("spark_partition_id() AS id", "input_file_name() AS file")
    for index, uri, rows in sources.groupBy("id", "file").count().collect():
        partitions[index].append(Rows(plain_path(uri), rows))
    return [sorted(rows) for rows in partitions]


SPLITS = Question(Spark.splits, _splits_of_tasks, footers="none")
"""The file, start and length of every split. Spark plans the read and does not run it."""

ROWS = Question(_rows_of_frame, _rows_of_tasks, footers="all")
"""The rows that each partition takes from each file. Spark runs the read."""


def ask_spark(spark: Spark, read: Read, question: Question) -> Partitions | Refusal:
    """Return Spark's answer. The reader is given a schema, so that planning opens no file."""
    try:
        with spark.settings(read.conf, read.cores):
            reader = spark.session.read.format(read.format).options(**read.options)
            frame = reader.schema(_SCHEMAS.get(read.format, "c string")).load(list(read.paths))
            return question.of_frame(spark, frame.where(read.where) if read.where else frame)
    except spark.errors as error:
        return Refusal(spark.cause(error))


def plan_arguments(read: Read, version: str) -> list[object]:
    """Return the scan command that plans a read."""
    return [
        *("plan", *read.paths, "--spark-version", version, "--format", read.format),
        *("--cores", read.cores, *pairs("--conf", read.conf), *pairs("--option", read.options)),
        *(("--where", read.where) if read.where else ()),
    ]


def ask_scan(scan: Scan, version: str, read: Read, question: Question) -> Partitions | Refusal:
    """Return lakescan's answer."""
    try:
        plan = scan.json(*plan_arguments(read, version), "--tasks", "--footers", question.footers)
    except ScanError as error:
        # A Go panic exits with 2 as well.
        if error.status not in (1, 2) or "goroutine " in error.stderr:
            raise
        return Refusal(error.stderr.strip())
    return question.of_tasks(plan["tasks"])


@dataclass(frozen=True)
class Lake:
    """A place that holds layouts, each under its name, and the two parties that read it."""

    root: str
    spark: Spark
    scan: Scan
    version: str

    def compare(self, layouts: Iterable[Layout], question: Question) -> Iterator[Check]:
        """Check that both give the same answer for every read, or that both refuse it."""
        cases = [(layout, read) for layout in layouts for read in layout.reads]
        reads = [read.under(f"{self.root}/{layout.name}") for layout, read in cases]
        refused = 0
        with ThreadPoolExecutor(1) as beside_spark:
            ours = beside_spark.map(lambda r: ask_scan(self.scan, self.version, r, question), reads)
            for (layout, case), read, got in zip(cases, reads, ours, strict=True):
                name = f"{self.root}/{layout.name} {case.changes()}"
                want = ask_spark(self.spark, read, question)
                if isinstance(got, Refusal) and isinstance(want, Refusal):
                    refused += 1
                    yield Check(name, passed=True)
                else:
                    yield same(name, got, want)
        if refused > len(reads) // 2:
            raise RuntimeError(f"both refused most reads: is {self.root} readable?")
