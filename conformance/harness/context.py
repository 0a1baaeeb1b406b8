"""What the runner hands to a suite."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from conformance.harness.scan import Scan
from conformance.harness.spark import Spark
from conformance.harness.tools import RELEASES, REPOSITORY

TESTDATA = REPOSITORY / "conformance" / "testdata"


@dataclass(frozen=True)
class Context:
    """One suite's run on one Spark version, in a process of its own."""

    version: str
    """The Spark version as --spark-version takes it, such as "4.1"."""
    sample: bool
    """Run only a few cases: the whole sample has to fit in a CI run."""
    scratch: Path
    """An empty folder, removed afterwards."""
    scan: Scan
    cleanup: ExitStack
    """Unwound when the suite ends."""

    @property
    def release(self) -> str:
        """The pinned release of this version, such as "4.1.4"."""
        return RELEASES[self.version]

    @property
    def scala(self) -> str:
        """The Scala version in the names of this Spark's Maven artifacts."""
        return "2.13" if self.at_least("4.0") else "2.12"

    def at_least(self, version: str) -> bool:
        """Tell whether this run's Spark is that version or a newer one."""
        order = list(RELEASES)
        return order.index(self.version) >= order.index(version)

    def start_spark(self, jars: Sequence[str] = (), conf: Mapping[str, str] | None = None) -> Spark:
        """Start the session, with extra jars given as "group:artifact:version"."""
        spark = Spark(self.version, self.scratch, jars, conf or {})
        self.cleanup.callback(spark.stop)
        return spark
