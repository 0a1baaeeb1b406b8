"""Installs pinned engines and jars on demand, outside the checkout."""

import fcntl
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("LAKESCAN_TOOLS") or Path.home() / ".cache" / "lakescan")

RELEASES = {
    "3.3": "3.3.4",
    "3.4": "3.4.4",
    "3.5": "3.5.10",
    "4.0": "4.0.5",
    "4.1": "4.1.4",
    "4.2": "4.2.1",
    "4.3": "4.3.0",
}

_PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def install_once(target: Path, build: Callable[[Path], Path]) -> Path:
    """Return target, first moving there what build makes in a scratch folder.

    A lock keeps concurrent runs from doing the work twice, and the rename keeps an interrupted
    install from looking finished.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.with_name(f".{target.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not target.exists():
            print(f"installing {target}", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                build(Path(scratch)).rename(target)
    return target


def spark_home(version: str) -> Path:
    """Return a SPARK_HOME for a version such as "4.1"."""
    release = RELEASES[version]

    def unpack(scratch: Path) -> Path:
        # The source archive holds a whole distribution; building its wheel would only zip the jars.
        download = ["download", "--no-deps", "--no-binary=pyspark", f"--dest={scratch}"]
        subprocess.run([*_PIP, *download, f"pyspark=={release}"], check=True)
        with tarfile.open(scratch / f"pyspark-{release}.tar.gz") as archive:
            archive.extractall(scratch, filter="data")
        source = scratch / f"pyspark-{release}"
        home = source / "deps"
        (home / "python").mkdir()
        for name in ("pyspark", "lib"):
            shutil.move(source / name, home / "python" / name)
        for script in (home / "bin").iterdir():
            script.chmod(0o755)
        return home

    return install_once(TOOLS / "spark" / release, unpack)


def jar(coordinate: str) -> Path:
    """Return the Maven artifact "group:artifact:version", without its dependencies."""
    _, artifact, version = coordinate.split(":")
    name = f"{artifact}-{version}.jar"

    def copy(scratch: Path) -> Path:
        goal = ["dependency:copy", f"-Dartifact={coordinate}", f"-DoutputDirectory={scratch}"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", *goal], cwd=scratch, check=True)
        return scratch / name

    return install_once(TOOLS / "jars" / name, copy)


def python_packages(*requirements: str) -> Path:
    """Install pinned requirements such as "pyarrow==21.0.0" together, and make them importable."""

    def install(scratch: Path) -> Path:
        site = scratch / "site"
        apart = ["--root-user-action=ignore", "--no-warn-conflicts", f"--target={site}"]
        subprocess.run([*_PIP, "install", *apart, *requirements], check=True)
        return site

    name = "+".join(requirements).replace("==", "-")
    site = install_once(TOOLS / "python" / sys.implementation.cache_tag / name, install)
    sys.path.insert(0, str(site))
    return site
