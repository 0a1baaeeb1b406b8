"""Runs the scan binary."""

import json
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

_TIMEOUT_SECONDS = 300


class ScanError(Exception):
    """scan exited with a status other than 0."""

    def __init__(self, status: int, stderr: str) -> None:
        super().__init__(f"exit {status}: {stderr.strip()}")
        self.status = status
        self.stderr = stderr


@dataclass(frozen=True)
class Scan:
    """The binary, run with an empty home and none of the caller's variables or credentials."""

    binary: Path
    home: Path
    environment: Mapping[str, str] = field(default_factory=dict)

    def with_environment(self, variables: Mapping[str, str]) -> "Scan":
        """Return a runner that also sets these variables."""
        return replace(self, environment={**self.environment, **variables})

    def text(self, *arguments: object) -> str:
        """Return what scan prints, or raise ScanError."""
        clean = {"HOME": str(self.home), "TZ": "UTC", "AWS_EC2_METADATA_DISABLED": "true"}
        done = subprocess.run(
            [self.binary, *map(str, arguments)],
            env={**clean, **self.environment},
            capture_output=True,
            encoding="utf-8",
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
        if done.returncode != 0:
            raise ScanError(done.returncode, done.stderr)
        return done.stdout

    def json(self, *arguments: object) -> dict[str, Any]:
        """Return scan's JSON document, or raise ScanError."""
        document: dict[str, Any] = json.loads(self.text(*arguments, "--output", "json"))
        return document


def pairs(flag: str, values: Mapping[str, object]) -> list[str]:
    """Spell a mapping as repeated flags: --conf a=1 --conf b=2."""
    return [word for key, value in values.items() for word in (flag, f"{key}={value}")]
