"""Filters over typed partition values."""

from collections.abc import Iterator

from conformance.layouts.model import MAX_BYTES, OPEN_COST, RECURSIVE, V2, File, Layout, Read, table

NULL = "__HIVE_DEFAULT_PARTITION__"

# The values of column p, and the filters to try on them.
_COLUMNS = {
    "int": (
        ["1", "2", "007", "+3", "-4", "10", NULL],
        [
            "p = 7",
            "p == 3",
            "p < 10",
            "p <> 2",
            "p != 2 AND p >= 1",
            "NOT p > 2",
            "2 < P",
            "`p` = -4",
            "p = '7'",
            "p < '3'",
            "p > 1.5",
            "p IN (1, 10)",
            "p IN ('1', '7')",
            "p NOT IN (1, 2)",
            "p NOT IN (1, NULL)",
            "p BETWEEN 2 AND 7",
            "p NOT BETWEEN 2 AND 7",
            "p IS NULL",
            "p IS NOT NULL",
            "p <=> NULL",
            "NOT (p <=> 1)",
            "p = NULL",
            "p = 1 OR p IS NULL",
            "p LIKE '1%'",
            "p = 99",
            "p = 'x'",
            "p = ",
        ],
    ),
    "long": (["1", "3000000000", "9007199254740993"], ["p > 2147483647", "p = 9007199254740992"]),
    "decimal": (["1", "1e3", "99999999999999999999"], ["p = 1000", "p > 1000"]),
    "double": (["1", "1.5", "2d", "NaN", "10.0"], ["p > 1.5", "p = 2", "p < 10", "p = 1.0"]),
    "long-and-double": (["3000000000", "1.5", "20"], ["p > '20'", "p < '3'"]),
    "string": (
        ["a", "B", "ab", "a b", "a%2Fb", "%C3%A9", "é", "a+b", "100%", "null", "it's", NULL],
        [
            "p = 'a'",
            "p = 'b'",
            'p = "ab"',
            "p > 'a'",
            "p = 'a b'",
            "p = 'a/b'",
            "p = 'é'",
            "p = 'Ã©'",
            "p = 'a+b'",
            "p = '100%'",
            "p = 'null'",
            r"p = 'it\'s'",
            "p IS NULL",
            "p LIKE 'a%'",
            "p LIKE 'a_b'",
            "p NOT LIKE '%b'",
            r"p LIKE '%\%'",
            "p IN ('a', 'B')",
        ],
    ),
    "digits-and-text": (["1", "02", "10", "x"], ["p < '2'", "p = '2'", "p = 2", "p > 1"]),
    "boolean-text": (["true", "false"], ["p = 'true'", "p = true"]),
    "date": (
        ["2023-12-31", "2024-01-05", "2024-02-29", NULL],
        [
            "p = '2024-01-05'",
            "p = '2024-1-5'",
            "p >= DATE '2024-01-01'",
            "p > '2024'",
            "p < '2024-02'",
            "p = '2024-01-05 10:00:00'",
            "p < TIMESTAMP '2024-01-05 10:00:00'",
            "p BETWEEN '2024-01-01' AND '2024-01-31'",
            "p IN ('2024-01-05', '2023-12-31')",
            "p LIKE '2024-%'",
            "p = 20240105",
        ],
    ),
    "loose-date": (["2024-1-5", "2024-01-06", "2024-02-30"], ["p > '2024-02'", "p = '2024-01-05'"]),
    "timestamp": (
        ["2024-01-05 10%3A00%3A00", "2024-01-05 23%3A59%3A59.5", "2024-01-06"],
        [
            "p > '2024-01-05 10:00:00'",
            "p = '2024-01-05T10:00:00'",
            "p = DATE '2024-01-06'",
            "p >= '2024-01-06'",
        ],
    ),
    "time": (["09%3A00%3A00", "10%3A30%3A00"], ["p > '10:00:00'", "p > '9:30:00'", "p IS NULL"]),
    "only-null": ([NULL], ["p IS NULL", "p = 1"]),
}


def layouts() -> Iterator[Layout]:
    """Yield a table for each column type, and tables where pruning changes the split size."""
    for name, (values, filters) in _COLUMNS.items():
        files = table(f"p={value}/f" for value in values)
        yield Layout(f"{name}-values", files, [Read(where=where) for where in filters])
    times = table("p=09%3A00%3A00/a p=10%3A30%3A00/b")
    timed = Read(conf={"spark.sql.timeType.enabled": "true"}, where="p > '9:30:00'")
    yield Layout("time-type", times, [Read(), Read(options=RECURSIVE), timed])
    untyped = {"spark.sql.sources.partitionColumnTypeInference.enabled": "false"}
    yield Layout(
        "untyped-values",
        table("p=1/a p=02/b p=10/c"),
        [Read(conf=untyped, where=where) for where in ("p < '2'", "p = '2'", "p = 2")],
    )
    yield Layout("typed-by-empty-file", table("p=1/a p=10/b p=x/c!"), [Read(where="p < '2'")])
    files = [
        File(f"t/y={year}/m={month:02d}/f", 400 * month + year % 10)
        for year in (2023, 2024)
        for month in (1, 2, 12)
    ]
    conf = {MAX_BYTES: 4000, OPEN_COST: 50}
    filters = [
        "y = 2024",
        "y = 2024 AND m <= 2",
        "y = 2023 OR y = 2024 AND m = 1",
        "(y = 2023 or y = 2024) and m = 1",
        "m = '01'",
        "y > m",
    ]
    reads = [Read(conf=conf, where=where) for where in filters]
    reads.append(Read(conf={**conf, **V2}, where="y = 2024 AND m = 12"))
    yield Layout("pruning-recuts", files, reads)
