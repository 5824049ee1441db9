"""Builds the wheel, the zip and the source package into dist/, and makes a wheel importable."""

import contextlib
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from toolbox import ROOT

from . import extension, systems, wheels

DIST = ROOT / "dist"


class Built(NamedTuple):
    wheel: Path
    extension: Path


def build(system: systems.System | None = None) -> Built:
    """For this machine, unless another system is named."""
    system = system or systems.here()
    with _staging() as folder:
        wheel = wheels.build(system, folder)
        archive = extension.write(system, wheel)
        if system != systems.here():  # the tests can install and validate only this machine's
            extension.validate(archive)
        for earlier in [*DIST.glob(system.wheel_glob), *DIST.glob(system.zip_name("*"))]:
            earlier.unlink()
        return Built(*(file.replace(DIST / file.name) for file in (wheel, archive)))


def build_source() -> Path:
    with _staging() as folder:
        source = wheels.build_source(folder)
        return source.replace(DIST / source.name)


@contextlib.contextmanager
def importable(wheel: Path | IO[bytes] | None = None) -> Iterator[str]:
    """Unpacks a wheel, by default a fresh one, into a folder that is first on `sys.path` meanwhile."""
    # Windows cannot delete a module that is loaded.
    with tempfile.TemporaryDirectory(prefix="skerry-", ignore_cleanup_errors=True) as site:
        with zipfile.ZipFile(wheel or build().wheel) as archive:
            archive.extractall(site)
        sys.path.insert(0, site)
        try:
            yield site
        finally:
            sys.path.remove(site)


@contextlib.contextmanager
def _staging() -> Iterator[Path]:
    """So that a failed build leaves no half-written file under a final name."""
    DIST.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=DIST, prefix=".") as folder:
        yield Path(folder)
