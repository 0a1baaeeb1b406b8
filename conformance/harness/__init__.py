"""What every suite needs: Spark, the scan binary and a way to report a comparison."""

from conformance.harness.check import Check, same
from conformance.harness.context import Context
from conformance.harness.scan import Scan, ScanError, pairs
from conformance.harness.spark import Spark, Split
from conformance.harness.tools import RELEASES, python_packages

__all__ = [
    "RELEASES",
    "Check",
    "Context",
    "Scan",
    "ScanError",
    "Spark",
    "Split",
    "pairs",
    "python_packages",
    "same",
]
