"""Hidden names, and partition discovery with its silent drops and its errors."""

import json
import random
from collections.abc import Iterator

from conformance.layouts.model import RECURSIVE, ROOT, V2, File, Layout, Read, table

LENIENT = {"ignoreInvalidPartitionPaths": "true"}
SEEDS = 40

_HIDDEN = (
    "a .b _c _d=1 .e=1 h.crc .a.crc _SUCCESS _metadata _common_metadata _metadataX _metadata=1"
    " f._COPYING_ g._COPYING_.x README"
)
_HIDDEN_DIRECTORIES = (
    "a s/b .s/c _s/d _metadata_d/e k._COPYING_/f s/_temporary/0/g s/u/h s/_common_metadata/i"
    " s/_metadata_d/j s/_x=1/k s/.x=1/l s/_u/p=1/m _p=1/_n s/_spark_metadata/o"
)
_STRUCTURES = {
    "nested-only": "s/a s/u/b",
    "nested-beside-files": "a s/b",
    "stray-root-file": "r p=1/a p=2/b",
    "folder-inside-partition": "p=1/a p=1/s/b",
    "folder-above-partitions": "s/p=1/a s/p=2/b",
    "root-file-and-folder-above": "r s/p=1/a",
    "folder-between-columns": "p=1/s/q=1/a p=1/s/q=2/b",
    "folders-between-columns": "p=1/s/q=1/a p=2/s/q=2/b",
    "column-case": "p=1/a P=2/b",
    "base-case": "s/p=1/a S/p=2/b",
    "hidden-junk": "p=1/a junk/_SUCCESS",
    "summary-junk": "p=1/a junk/_metadata",
    "junk": "p=1/a s/b",
    "empty-junk": "p=1/a s/b!",
    "two-bases": "s/p=1/a u/p=2/b",
    "uneven-depth": "p=1/a p=2/q=1/b",
    "file-above-partitions": "p=1/a p=1/q=1/b",
    "other-column": "p=1/a q=1/b",
    "swapped-columns": "p=1/q=1/a q=1/p=1/b",
    "repeated-column": "p=1/p=2/a",
    "empty-value": "p=/a",
    "empty-column": "=1/a",
    "underscore-column": "_p=1/a _p=2/b",
    "two-equals": "p=a=b/a p=c/b",
    "temporary": "p=1/a p=1/_temporary/0/b _temporary/0/p=2/c",
    "temporary-case": "p=1/a p=2/_TEMPORARY/b",
    "equals-in-file-name": "p=1 q=2",
    "folder-marker-file": "p=1/q=1/a p=1/q=1_$folder$! p=1_$folder$!",
}
_CASE_SENSITIVE = Read(conf={"spark.sql.caseSensitive": "true"})


def layouts() -> Iterator[Layout]:
    """Yield the known structures and the seeded trees."""
    for name, files in _STRUCTURES.items():
        extra = [_CASE_SENSITIVE] if name.endswith("-case") else []
        yield Layout(name, table(files), [Read(), Read(options=LENIENT), *extra])
    yield Layout(
        "lenient-conf",
        table("p=1/a p=2/b s/c u/p=3/d"),
        [
            Read(options=RECURSIVE),
            Read(conf={"spark.sql.files.ignoreInvalidPartitionPaths": "true"}),
            Read(
                conf={"spark.sql.files.ignoreInvalidPartitionPaths": "true"},
                options={"ignoreInvalidPartitionPaths": "false"},
            ),
            Read(options={"RECURSIVEFILELOOKUP": "True"}),
            Read(options={"recursiveFileLookup": "1"}),
        ],
    )
    yield from map(_seeded, range(SEEDS))


def hidden_layouts() -> Iterator[Layout]:
    """Yield the names that Spark skips, by default and under ignoredPathSegmentRegex."""
    recursive = Read(options=RECURSIVE)
    yield Layout("hidden-files", table(_HIDDEN), [Read(), recursive, Read(conf=V2)])
    yield Layout("hidden-directories", table(_HIDDEN_DIRECTORIES), [Read(), recursive])
    option = "ignoredPathSegmentRegex"
    conf = {f"spark.sql.files.{option}": ""}
    patterns = ["", "^_", r"^[._]|\.crc$", "^s$", "(?i)readme|=", "["]
    reads = [Read(options={option: pattern, **RECURSIVE}) for pattern in patterns]
    reads += [Read(conf=conf), Read(conf=conf, options={option: "^a"}), Read(["t/*"], conf=conf)]
    yield Layout("custom-hidden-files", table(_HIDDEN), [*reads, Read(["t/_c"], conf=conf)])
    yield Layout("custom-hidden-directories", table(_HIDDEN_DIRECTORIES), reads)
    yield Layout(
        "custom-hidden-partitions",
        table("p=1/a p=1/_b p=2/c p=2/_temporary/d _temporary/p=3/e tmp/f"),
        [Read(options={option: pattern}) for pattern in ("^[._]|tmp", "tmp", "tmp|=2", "")],
    )


def stream_layouts() -> Iterator[Layout]:
    """Yield the output of a streaming sink, whose log replaces the listing."""
    files = table("a b c unlogged")
    reads = [Read(), Read(["t/*"]), Read(["t/_spark_metadata"]), Read(["t", "t"])]
    reads += [Read(conf=V2), Read(options={"pathGlobFilter": "[ab]"})]
    yield Layout("stream", [*files, _batch("0", files[:2]), _batch("1", files[2:3])], reads)
    files = table("p=1/a p=2/b p=2/c p=3/stale")
    log = [_batch("8", files[3:]), _batch("9.compact", files[:2]), _batch("10", files[2:3])]
    yield Layout("compacted-stream", [*files, *log], [Read(), Read(where="p = 2")])


def _batch(name: str, files: list[File]) -> File:
    constant = {"isDir": False, "modificationTime": 0, "blockReplication": 1, "blockSize": 1}
    entries = [
        json.dumps({"path": f"{ROOT}/{file.path}", "size": file.size, **constant, "action": "add"})
        for file in files
    ]
    return File(f"t/_spark_metadata/{name}", 0, text="\n".join(["v1", *entries]))


def _seeded(seed: int) -> Layout:
    """Return a partitioned table with a few files out of place."""
    rng = random.Random(seed)
    columns = ["p", "q", "r"][: rng.randint(0, 3)]
    oddities = ["s", "u", "_h", ".h", "_x=1", "P=1", "q=9", "_temporary", "k._COPYING_"]
    names = []
    for index in range(rng.randint(2, 9)):
        segments = [f"{column}={rng.randint(1, 2)}" for column in columns]
        if rng.random() < 0.2:
            segments.insert(rng.randint(0, len(segments)), rng.choice(oddities))
        if rng.random() < 0.08:
            segments = segments[: rng.randint(0, len(segments))]
        name = rng.choices(["f#", "f#!", "_f#", ".f#", "_f=#"], weights=[12, 1, 1, 1, 1])[0]
        names.append("/".join([*segments, name.replace("#", str(index))]))
    base = {"basePath": f"{ROOT}/t"}
    others = [
        Read(options=RECURSIVE),
        Read(options=LENIENT),
        Read(["t/*"]),
        Read(["t/*"], options=base),
        Read(["t/*/*"], options=base),
        Read(["t/*", "t"]),
    ]
    return Layout(f"tree-{seed}", table(names), [Read(), *rng.sample(others, 2)])
