#!/usr/bin/env python3
"""Check that pip installs Skerry from the wheel, from the source package and from a git URL.

Each goes into a new virtual environment outside the checkout, which then runs the example of
docs/install.md and the `skerry` command. The git URL is this repository's last commit.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from shipping import builds, extension
from toolbox import ROOT

SOURCES: dict[str, Callable[[], str | Path]] = {
    "wheel": lambda: builds.build().wheel,
    "source": builds.build_source,
    "git": lambda: f"git+{ROOT.as_uri()}",
}
# pip's builds share a target folder, so that the dependencies are compiled once.
_TARGET = ROOT / "target" / "pip"
_LIST_FILES = "import importlib.metadata as m; print(*(file.name for file in m.files('skerry')))"


def example() -> str:
    page = (ROOT / "docs" / "install.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", page, re.S)
    return str(code)


def check(source: str | Path, folder: Path) -> None:
    python = toolbox.program(folder / "venv", "python")
    env = {"CARGO_TARGET_DIR": str(_TARGET), "PYTHONPATH": ""}
    toolbox.run(sys.executable, "-m", "venv", folder / "venv")
    toolbox.run(python, "-m", "pip", "install", "--quiet", "--no-cache-dir", source, env=env, cwd=folder)

    files = toolbox.output(python, "-c", _LIST_FILES, env=env, cwd=folder).split()
    if missing := [licence.name for licence in extension.LICENCES if licence.name not in files]:
        sys.exit(f"{source} was installed without {', '.join(missing)}")
    toolbox.run(python, "-c", example(), env=env, cwd=folder)
    toolbox.output(toolbox.program(folder / "venv", "skerry"), "pack", "--help", env=env, cwd=folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", help=f"any of {', '.join(SOURCES)} (default: all)")
    names = parser.parse_args().sources or list(SOURCES)
    if unknown := set(names) - set(SOURCES):
        parser.error(f"no such source: {', '.join(sorted(unknown))}")
    for name in names:
        print(f"== {name}")
        # Cargo goes by dates, and would take the old ones of a source package for "unchanged".
        toolbox.run("cargo", "clean", "--quiet", "--release", "--package", "skerry", "--target-dir", _TARGET)
        with tempfile.TemporaryDirectory(prefix="skerry-") as folder:
            check(SOURCES[name](), Path(folder))
        print(f"== {name} installs and works")


if __name__ == "__main__":
    main()
