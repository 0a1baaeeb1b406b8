"""Which formats and codecs Spark cuts."""

from collections.abc import Iterator

from conformance.layouts.model import MAX_BYTES, V2, File, Layout, Read

SUFFIXES = (
    ".parquet .csv .gz .GZ .Gz .gzip .zst .ZST .zstd .snappy .lz4 .deflate .bz2 .BZ2 .lzo .xz .br"
    " .gz.txt .csv.gz .snappy.parquet .parquet.gz .bz2.gz .gz.bz2 gz .passthrough .zip .tar .tgz"
    " .tar.gz .7z .ZIP"
).split()

_ARCHIVES = {"spark.sql.files.archive.reader.enabled": "true"}

_OPTIONS = [
    ("csv", {"multiLine": "true"}),
    ("csv", {"MULTILINE": "TRUE"}),
    ("csv", {"multiLine": "false"}),
    ("csv", {"multiLine": "yes"}),
    ("csv", {"lineSep": ";", "encoding": "UTF-16"}),
    ("csv", {"wholetext": "true"}),
    ("csv", {"compression": "gzip"}),
    ("json", {"multiLine": "true"}),
    ("json", {"lineSep": ";"}),
    ("text", {"wholetext": "true"}),
    ("text", {"multiLine": "true"}),
    ("xml", {"rowTag": "r"}),
    ("xml", {"rowTag": "r", "multiLine": "false"}),
    ("avro", {"ignoreExtension": "false"}),
    ("parquet", {"multiLine": "true"}),
]


def layouts() -> Iterator[Layout]:
    """Yield one file for each suffix, read in every format."""
    conf = {MAX_BYTES: 1000}
    files = [File(f"t/f{index}{suffix}", 1001 + index) for index, suffix in enumerate(SUFFIXES)]
    splittable = ("parquet", "orc", "avro", "csv", "json", "text")
    yield Layout(
        "suffixes",
        files,
        [
            *(Read(format=name, conf=conf) for name in (*splittable, "binaryFile", "CSV")),
            *(Read(format=name, conf={**conf, **V2}) for name in (*splittable, "binaryFile")),
            *(Read(format=name, conf=conf, options=options) for name, options in _OPTIONS),
            Read(format="json", conf={**conf, **V2}, options={"multiLine": "true"}),
            *(Read(format=name, conf={**conf, **_ARCHIVES}) for name in splittable),
            *(Read(format=name, conf={**conf, **_ARCHIVES, **V2}) for name in splittable),
        ],
    )
