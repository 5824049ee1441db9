#!/usr/bin/env python3
"""Check that Skerry gives the same bits on different systems, over generated layouts and options.

With no arguments, on Linux, it builds for Linux and for Windows, and runs the Windows module under
wine. To compare real machines, run it with --record on each, and then give it all the records.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from shipping import builds, systems, wine

_FINGERPRINTS = Path(__file__).resolve().with_name("fingerprints.py")


def record_here(record: Path) -> None:
    with builds.importable() as site:
        toolbox.run(
            toolbox.check_python(), _FINGERPRINTS, "--record", record.resolve(), env={"PYTHONPATH": site}
        )


def record_under_wine(record: Path) -> None:
    with builds.importable(builds.build(systems.WINDOWS).wheel) as site:
        packages = [Path(site), wine.install("windows-numpy", "numpy")]
        wine.run_python(wine.path(_FINGERPRINTS), "--record", wine.path(record), packages=packages)


def compare(paths: list[Path]) -> int:
    """Prints each case that is not the same in all the records, and returns how many there are."""
    records = [_read(path) for path in paths]
    cases = dict.fromkeys(case for _, digests in records for case in digests)
    differing = [case for case in cases if len({digests.get(case) for _, digests in records}) > 1]
    for case in differing:
        print(f"DIFFERENT: {case}")
        for system, digests in records:
            print(f"    {digests.get(case, 'not run'):18}{system}")
    names = ", ".join(system for system, _ in records)
    print(f"{len(cases) - len(differing)} of {len(cases)} cases give the same bits on {names}")
    return len(differing)


def _read(path: Path) -> tuple[str, dict[str, str]]:
    try:
        record = json.loads(path.read_bytes())
        system, digests = str(record["system"]), dict(record["digests"])
    except OSError as error:
        sys.exit(f"Cannot read {path}: {error.strerror}")
    except (ValueError, KeyError, TypeError):
        sys.exit(f"{path} was not written by --record")
    if not digests:
        sys.exit(f"{path} holds no case")
    return system, digests


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path, nargs="*", metavar="RECORD", help="two or more, to compare")
    parser.add_argument("--record", type=Path, metavar="FILE", help="only write this machine's record")
    asked = parser.parse_args()
    if asked.records and (asked.record or len(asked.records) < 2):
        parser.error("give either --record, or two or more records")
    if asked.record:
        record_here(asked.record)
        return 0
    if asked.records:
        return bool(compare(asked.records))
    if systems.here() != systems.LINUX or not shutil.which("wine"):
        sys.exit("This needs Linux and wine. Elsewhere, use --record")
    with tempfile.TemporaryDirectory() as folder:
        linux, windows = Path(folder, "linux.json"), Path(folder, "windows.json")
        record_here(linux)
        record_under_wine(windows)
        return bool(compare([linux, windows]))


if __name__ == "__main__":
    sys.exit(main())
