#!/usr/bin/env python3
"""Build the Blender extension, dist/skerry-VERSION-SYSTEM.zip, and the wheel inside it.

With no arguments it builds for this machine. On Linux it can also build for the other systems,
with tools that it fetches through micromamba.
"""

import argparse
import contextlib
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from shipping import extension, systems, wheels
from toolbox import ROOT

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", metavar="SYSTEM", help=f"{', '.join(systems.ALL)}, or all")
    parser.add_argument("--source", action="store_true", help="also write the source package for pip")
    asked = parser.parse_args()
    names = asked.systems or [systems.here().name]
    if unknown := set(names) - {*systems.ALL, "all"}:
        parser.error(f"no such system: {', '.join(sorted(unknown))}. Choose from {', '.join(systems.ALL)}")
    chosen = [system for name, system in systems.ALL.items() if name in names or "all" in names]
    if systems.here() != systems.LINUX and chosen != [systems.here()]:
        parser.error("only Linux can build for other systems")
    for system in chosen:
        print(build(system).extension)
    if asked.source:
        print(build_source())


if __name__ == "__main__":
    main()
