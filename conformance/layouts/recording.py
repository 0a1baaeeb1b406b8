"""Saves Spark's answers for the Go tests. docs/conformance.md describes the files."""

import fcntl
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from conformance.harness import RELEASES, Split
from conformance.harness.context import TESTDATA
from conformance.layouts.answers import Lake, Partitions, Question, Refusal, Rows, ask_spark
from conformance.layouts.model import Layout

# By the line of a layout and then by a read of it, the answer of each Spark version.
Recording = dict[str, dict[str, dict[str, str]]]

# By path, a file's number in its layout and its size.
Numbered = dict[str, tuple[int, int]]


def save(name: str, lake: Lake, layouts: Iterable[Layout], question: Question) -> None:
    """Add the answers that testdata/NAME.jsonl lacks for one version, and drop those of no use."""
    path = TESTDATA / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # Other versions may record at the same time.
        file.seek(0)
        saved = _parse(file)
        lines = [line for layout in layouts for line in _lines(layout, saved, lake, question)]
        file.truncate(0)
        file.writelines(f"{line}\n" for line in lines)


def _lines(layout: Layout, saved: Recording, lake: Lake, question: Question) -> Iterator[str]:
    root = f"{lake.root}/{layout.name}"
    files = {f"{root}/{file.path}": (n, file.size) for n, file in enumerate(layout.all_files())}
    header = _header(layout, root)
    yield header
    for read in layout.reads:
        answers = saved.get(header, {}).get(_json(read.changes()), {})
        if lake.version not in answers:
            answers[lake.version] = _spell(ask_spark(lake.spark, read.under(root), question), files)
        yield _json({"read": read.changes(), "spark": _by_answer(answers)})


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _header(layout: Layout, root: str) -> str:
    header: dict[str, Any] = {
        "root": root,
        "files": [f"{file.size} {file.path}" for file in layout.files],
        "copies": layout.copies if layout.copies > 1 else 0,
        "modified": {file.path: file.modified for file in layout.files if file.modified},
        "text": {file.path: file.text for file in layout.files if file.text},
        "copy_of": {file.path: file.copy_of for file in layout.files if file.copy_of},
    }
    return _json({key: value for key, value in header.items() if value})


def _parse(lines: Iterable[str]) -> Recording:
    recording: Recording = {}
    for line in map(json.loads, lines):
        if "root" in line:
            reads = recording.setdefault(_json(line), {})
        else:
            reads[_json(line["read"])] = {
                version: answer
                for versions, answer in line["spark"].items()
                for version in versions.split()
            }
    return recording


def _by_answer(answers: dict[str, str]) -> dict[str, str]:
    versions: dict[str, list[str]] = {}
    for version in sorted(answers, key=list(RELEASES).index):
        versions.setdefault(answers[version], []).append(version)
    return {" ".join(group): answer for answer, group in versions.items()}


def _spell(answer: Partitions | Refusal, files: Numbered) -> str:
    if isinstance(answer, Refusal):
        return f"refused: {answer.cause}"
    return "|".join(" ".join(_words(partition, files)) for partition in answer)


def _words(partition: Sequence[Split | Rows], files: Numbered) -> list[str]:
    words: list[str] = []
    previous_whole_file = None
    for piece in partition:
        number, size = files[piece.path]
        whole = isinstance(piece, Split) and piece.length == size
        if isinstance(piece, Rows):
            words.append(f"{number}:{piece.rows}")
        elif not whole:
            words.append(f"{number}@{piece.start}+{piece.length}")
        elif previous_whole_file == number - 1:
            words[-1] = f"{words[-1].partition('..')[0]}..{number}"
        else:
            words.append(str(number))
        previous_whole_file = number if whole else None
    return words
