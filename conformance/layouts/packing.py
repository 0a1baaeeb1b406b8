"""Split size, cutting and packing."""

import random
from collections.abc import Iterator

from conformance.layouts.model import (
    MAX_BYTES,
    MAX_PARTITIONS,
    MIN_PARTITIONS,
    NUMBER,
    OPEN_COST,
    V2,
    File,
    Layout,
    Read,
)

MIB = 1 << 20
LEAF_PARALLELISM = "spark.sql.leafNodeDefaultParallelism"
SEEDS = 40


def layouts() -> Iterator[Layout]:
    """Yield the headline cases, the edges and the seeded layouts."""
    yield Layout("many-small-files", [File(f"t/part-{NUMBER}.parquet", 7777)], copies=41_300)
    yield Layout("one-large-csv", [File("t/a.csv", 2_647_733_632)], [Read(format="csv")])
    yield from _edges()
    yield _single_task()
    yield from map(_seeded, range(SEEDS))


def tuning_layouts() -> Iterator[Layout]:
    """Yield tables with too many and too few partitions, for lakescan to recommend settings."""
    rng = random.Random(0)
    reads = [Read(), Read(cores=64), Read(cores=4, conf={MAX_BYTES: "16m", MAX_PARTITIONS: 300})]
    yield Layout("tiny", [File(f"t/f{NUMBER}", 7777)], reads, copies=1500)
    yield Layout("large", _sized(9000 * MIB, 700 * MIB), [*reads, Read(conf={MAX_BYTES: "4g"})])
    mixed = [File(f"t/p={index % 6}/f{index}", _size(rng, 40 * MIB)) for index in range(60)]
    yield Layout("mixed", mixed, [*reads, Read(conf=V2), Read(where="p < 2")])
    zipped = [File(f"t/f{index}.csv.gz", _size(rng, 90 * MIB)) for index in range(12)]
    yield Layout("unsplittable", zipped, [Read(format="csv")])


def _sized(*sizes: int) -> list[File]:
    return [File(f"t/f{index}", size) for index, size in enumerate(sizes)]


def _edges() -> Iterator[Layout]:
    tight = {MAX_BYTES: 1000, OPEN_COST: 100}
    yield Layout("one-byte-tail", _sized(2001, 1000, 999), [Read(cores=1, conf=tight)])
    yield Layout("exact-fit", _sized(500, 400, 450, 451), [Read(cores=1, conf=tight)])
    yield Layout("only-empty-files", _sized(0, 0))
    yield Layout(
        "repacking",
        _sized(*range(300, 1500, 70)),
        [Read(conf={**tight, MAX_PARTITIONS: limit}) for limit in (1, 2, 5, 9, 17, 1000)],
    )
    confs: list[dict[str, object]] = [
        {MIN_PARTITIONS: 3, LEAF_PARALLELISM: 50},
        {LEAF_PARALLELISM: 50},
        {OPEN_COST: "1g", MAX_BYTES: "64m"},
        {OPEN_COST: 0},
        {MAX_BYTES: 0},
        {MIN_PARTITIONS: 0},
        {MAX_PARTITIONS: 0},
        {LEAF_PARALLELISM: 0},
    ]
    spellings = "16m,16MB,16384k,16777216b, 16m ,1t,1.5g,16 m,16MiB,1gi,1bi,+1".split(",")
    confs += [{MAX_BYTES: spelling} for spelling in spellings]
    yield Layout("conf-values", _sized(300 * MIB, 70 * MIB, 5), [Read(conf=c) for c in confs])
    yield Layout("fewer-bytes-than-cores", _sized(3), [Read(conf={OPEN_COST: 0})])


def _single_task() -> Layout:
    key = "spark.sql.optimizer.singleTaskExecution."
    on = {key + "enabled": "true"}
    several = {**on, key + "maxNumFiles": 3}
    confs: list[dict[str, object]] = [
        {**on},
        several,
        {**several, **V2},
        {**several, LEAF_PARALLELISM: 8},
        {**several, MIN_PARTITIONS: 8},
        {**several, MAX_BYTES: 60 * MIB},
        {**several, MAX_BYTES: 60 * MIB - 1},
        {**several, key + "minNumFiles": 2},
        {**several, key + "minNumBytes": 31 * MIB},
    ]
    reads = [Read([path], conf=conf) for path in ("t", "t/f0") for conf in confs]
    return Layout("single-task", _sized(30 * MIB, 20 * MIB, 0, 10 * MIB), reads)


def _seeded(seed: int) -> Layout:
    rng = random.Random(seed)
    directories = [f"p={value}/" for value in range(rng.randint(2, 6))] if seed % 3 == 0 else [""]
    typical = rng.choice([MIB // 8, 3 * MIB, 40 * MIB, 128 * MIB])
    files = [
        File(f"t/{rng.choice(directories)}f{index}", _size(rng, typical))
        for index in range(rng.randint(1, 24))
    ]
    reads = [_read(rng) for _ in range(2)]
    reads.append(Read(cores=reads[0].cores, conf={**reads[0].conf, **V2}))
    return Layout(f"packing-{seed}", files, reads)


def _size(rng: random.Random, typical: int) -> int:
    near_a_limit = rng.choice([4, 32, 124, 128, 256]) * MIB + rng.randint(-1, 1)
    sizes = [0, typical, near_a_limit, rng.randint(1, 3 * typical)]
    return rng.choices(sizes, weights=[1, 3, 2, 10])[0]


def _read(rng: random.Random) -> Read:
    choices: dict[str, list[object]] = {
        MAX_BYTES: ["32m", "64m", "1g", 50_000_001],
        OPEN_COST: [0, 1, "1m", "16m", "200m"],
        MIN_PARTITIONS: [1, 5, 37],
        MAX_PARTITIONS: [1, 3, 7, 12],
    }
    conf = {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.35}
    return Read(cores=rng.choice([1, 2, 3, 8, 16, 64]), conf=conf)
