"""A layout is some files under a root, with the reads to try on them."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import NamedTuple

from conformance.harness.context import TESTDATA

PARQUET = TESTDATA / "parquet"

MAX_BYTES = "spark.sql.files.maxPartitionBytes"
OPEN_COST = "spark.sql.files.openCostInBytes"
MIN_PARTITIONS = "spark.sql.files.minPartitionNum"
MAX_PARTITIONS = "spark.sql.files.maxPartitionNum"
V1_SOURCES = "spark.sql.sources.useV1SourceList"

V2 = {V1_SOURCES: ""}
RECURSIVE = {"recursiveFileLookup": "true"}

ROOT = "$ROOT"
"""Stands for the layout's root in option values and file contents."""

NUMBER = "$N"
"""Stands for the five-digit number of a copy in a file's path."""


class File(NamedTuple):
    """A file of zeros, unless it has a text or is a copy."""

    path: str
    size: int
    modified: int = 0
    """Unix seconds, or 0 for the time of writing."""
    text: str = ""
    copy_of: str = ""
    """The name of a file in testdata/parquet."""

    def content(self, root: str) -> bytes:
        """Return the bytes that come before the zeros."""
        if self.copy_of:
            return (PARQUET / self.copy_of).read_bytes()
        return self.text.replace(ROOT, root).encode()


@dataclass(frozen=True)
class Read:
    """One spark.read.load(paths), with the paths relative to the layout's root."""

    paths: Sequence[str] = ("t",)
    format: str = "parquet"
    cores: int = 8
    conf: Mapping[str, object] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    where: str = ""

    def changes(self) -> dict[str, object]:
        """Return what differs from the default read."""
        default = Read()
        changed = {
            item.name: getattr(self, item.name)
            for item in fields(self)
            if getattr(self, item.name) != getattr(default, item.name)
        }
        if self.conf:
            changed["conf"] = {key: str(value) for key, value in self.conf.items()}
        return changed

    def with_conf(self, conf: Mapping[str, object]) -> "Read":
        """Return this read with more settings."""
        return replace(self, conf={**self.conf, **conf})

    def under(self, root: str) -> "Read":
        """Return this read with its paths made absolute."""
        return replace(
            self,
            paths=[f"{root}/{path}" for path in self.paths],
            options={key: value.replace(ROOT, root) for key, value in self.options.items()},
        )


@dataclass(frozen=True)
class Layout:
    """Files and their reads. The name is also the last segment of the root."""

    name: str
    files: Sequence[File]
    reads: Sequence[Read] = (Read(),)
    copies: int = 1

    def all_files(self) -> Iterator[File]:
        """Yield every copy of every file."""
        for file, number in itertools.product(self.files, range(self.copies)):
            yield file._replace(path=file.path.replace(NUMBER, f"{number:05d}"))

    def write(self, folder: Path, root: str) -> None:
        """Create the files in a folder that readers will know as root. They take no space."""
        for file in self.all_files():
            path = folder / file.path
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.write_bytes(file.content(root)) < file.size:
                os.truncate(path, file.size)
            if file.modified:
                os.utime(path, (file.modified, file.modified))


def table(names: str | Iterable[str]) -> list[File]:
    """Return files under t/, each of its own size so that a length tells which one was read.

    A string is split at blanks. A name that ends in "!" is an empty file.
    """
    return [
        File(f"t/{name.removesuffix('!')}", 0 if name.endswith("!") else 101 + index)
        for index, name in enumerate(names.split() if isinstance(names, str) else names)
    ]


def sample(layouts: Iterable[Layout]) -> list[Layout]:
    """Return every layout with a quarter of its reads, the first among them."""
    return [replace(layout, reads=layout.reads[::4]) for layout in layouts]
