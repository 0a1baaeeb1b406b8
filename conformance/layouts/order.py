"""Equal-sized files, where only the order of the listing decides which partition gets which."""

from collections.abc import Iterable, Iterator

from conformance.layouts.model import (
    MAX_BYTES,
    OPEN_COST,
    RECURSIVE,
    ROOT,
    V1_SOURCES,
    V2,
    File,
    Layout,
    Read,
    table,
)

_SMALL = {MAX_BYTES: 250, OPEN_COST: 10}
_V1, _V2 = Read(conf=_SMALL), Read(conf={**_SMALL, **V2})
_RECURSIVE = Read(conf=_SMALL, options=RECURSIVE)


def _equal(names: Iterable[str], size: int = 100) -> list[File]:
    return [File(f"t/{name}", size) for name in names]


def layouts() -> Iterator[Layout]:
    """Yield flat, partitioned and nested layouts."""
    names = ["b", "a", "B", "a.1", "a-1", "a 1", "a+1", "a%201", "10", "9", "é", "~", "zz"]
    yield Layout("flat-ties", _equal(names) + _equal(["big1", "big0"], 600), [_V1, _V2])
    # Scala's maps change their representation above 4 keys; Spark lists in parallel above 32.
    for count in (2, 3, 4, 5, 12, 45):
        files = _equal(f"p={value}/f" for value in range(count))
        files += _equal((f"p={value}/g" for value in range(0, count, 2)), 160)
        pruned = Read(conf=_SMALL, where="p > 0")
        globbed = Read(["t/p=*"], conf=_SMALL, options={"basePath": f"{ROOT}/t"})
        yield Layout(f"ties-in-{count}-directories", files, [_V1, _V2, _RECURSIVE, pruned, globbed])
    lists = ["csv", "parquet", "CSV, Parquet", "orc,json"]
    reads = [Read(conf={**_SMALL, V1_SOURCES: formats}) for formats in lists]
    yield Layout(
        "v1-source-lists", _equal(["p=1/a", "p=2/a"]) + _equal(["p=1/b", "p=2/b"], 200), reads
    )
    for start in range(10, 90, 10):
        files = _equal(f"day={start + 16 * step}/f" for step in range(4))
        yield Layout(f"ties-in-small-map-{start}", files, [_V1])
    odd = ["a b", "a%3Ab", "é", "a+b", "100%", "a#b", "a%3ab", "日本"]
    yield Layout("ties-in-odd-directories", _equal(f"p={value}/f" for value in odd), [_V1])
    # "Aa" and "BB" have one hash in Java.
    twins = ["BBAa", "AaAa", "BBBB", "AaBB"]
    for values in (twins[:2], twins, [*twins, "x", "y"]):
        files = _equal(f"p={value}/f" for value in values)
        yield Layout(f"ties-in-{len(values)}-colliding-directories", files, [_V1])
    stray = ["stray", *(f"p={value}/f" for value in range(4))]
    yield Layout("ties-with-stray-file", _equal(stray), [_V1])
    for count in (3, 4, 6):
        summarised = ["_metadata", *(f"p={value}/f" for value in range(count))]
        yield Layout(f"ties-in-{count}-with-summary-file", _equal(summarised), [_V1])
    named = ["t/p=1/b", "t/p=2/a", "t/p=1/a", "t/p=1/c"]
    reads = [
        Read(paths, conf=conf, options={"basePath": f"{ROOT}/t"})
        for paths in (named, ["t/*/*"], ["t/p=1/c", "t/p=1"])
        for conf in (_SMALL, {**_SMALL, **V2})
    ]
    yield Layout("ties-among-named-files", _equal(path[2:] for path in named), reads)
    two_levels = (f"y={year}/m={month}/f" for year in (2023, 2024) for month in range(1, 7))
    yield Layout("ties-in-two-levels", _equal(two_levels), [_V1, _V2])
    nested = _equal("z a/z a/b/c a.b/c a-b/c a0 b/a m".split())
    several = [["t/b", "t/a"], ["t/a*"], ["t/b", "t/a?b"], ["t/{m,a0,b}"], ["t/z", "t/m"]]
    several += [["t/*"], ["t/z", "t/b", "t/m"], ["t/{b/a,a/z}"], ["t/*/*"]]
    yield Layout(
        "nested-ties",
        nested,
        [_RECURSIVE, Read(conf={**_SMALL, **V2}, options=RECURSIVE)]
        + [Read(paths, conf=_SMALL, options=on) for paths in several for on in ({}, RECURSIVE)],
    )


def marker_layouts() -> Iterator[Layout]:
    """Yield the layouts with keys that stand for folders."""
    reads = [Read(), Read(options=RECURSIVE), Read(["t/*"])]
    yield Layout("slash-markers", table("! p=1/! p=1/a p=2/! p=2/b junk/!"), reads)
    yield Layout("only-a-marker", [File("t/", 0)], reads)
    yield Layout("dollar-markers", table("p=1_$folder$! p=1/q=1_$folder$! p=1/q=1/a"), reads)
    yield Layout("dollar-marker-with-bytes", table("a b_$folder$"), reads)
    yield Layout("dollar-marker-folder", table("a b_$folder$/c"), reads)
    yield Layout("sibling-prefix", [*table("a"), File("t2/b", 7), File("t.csv", 9)])
