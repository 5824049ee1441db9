#!/usr/bin/env python3
"""Run every check: linters, Rust tests, the wheel's tests, and the zip's tests in real Blender."""

import argparse
import functools
import time
from concurrent.futures import Future, ThreadPoolExecutor

import toolbox
from shipping import builds
from toolbox import run

BLENDERS = (toolbox.OLDEST_BLENDER, toolbox.NEWEST_BLENDER)
# Each process holds a Blender, so more would only cost memory.
PYTEST = ("-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal")

_background = ThreadPoolExecutor()


@functools.cache
def building() -> Future[builds.Built]:
    return _background.submit(builds.build)


def lint() -> None:
    python = toolbox.check_python()
    run("cargo", "fmt", "--check")
    run(python, "-m", "ruff", "check")
    run(python, "-m", "ruff", "format", "--check")
    run(python, "-m", "mypy")
    for features in ("--all-features", "--no-default-features"):
        run("cargo", "clippy", "--locked", "--all-targets", features, "--", "-D", "warnings")


def rust() -> None:
    run("cargo", "test", "--locked", "--lib")
    # The examples need a second build of the crate, and are too small to gain from optimising it.
    run("cargo", "test", "--locked", "--doc", "--config", "profile.dev.package.skerry.opt-level=0")


def wheel() -> None:
    # Unpacked beside the shared environment, not into it, so that checkouts cannot mix.
    with builds.importable(building().result().wheel) as site:
        tests = ("tests", "--ignore=tests/blender", "--ignore=tests/command")
        run(toolbox.check_python(), *PYTEST, *tests, env={"PYTHONPATH": site})


def blender() -> None:
    building().result()
    for version in BLENDERS:
        print(f"Blender {version}", flush=True)
        run(toolbox.blender_python(version), *PYTEST, "tests/blender")


def command() -> None:
    """The newest Blender runs it all. The oldest runs the tests of what its importers do differently."""
    runs = {
        toolbox.NEWEST_BLENDER: ["tests/command"],
        toolbox.OLDEST_BLENDER: [
            f"tests/command/test_{name}.py" for name in ("round_trip", "formats", "patching", "odd_files")
        ],
    }
    with builds.importable(building().result().wheel) as site:
        for version, tests in runs.items():
            run(toolbox.blender_python(version), *PYTEST, *tests, env={"PYTHONPATH": site})


STAGES = {stage.__name__: stage for stage in (lint, rust, wheel, blender, command)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", help=f"any of {', '.join(STAGES)} (default: all)")
    names = parser.parse_args().stages or list(STAGES)
    if unknown := set(names) - set(STAGES):
        parser.error(f"no such stage: {', '.join(sorted(unknown))}")
    # The release build and the downloads each keep only one core busy, so they start at once.
    if {"wheel", "blender", "command"} & set(names):
        building()
    if {"blender", "command"} & set(names):
        _background.map(toolbox.blender_python, BLENDERS)
    for name in names:
        print(f"== {name}", flush=True)
        start = time.monotonic()
        STAGES[name]()
        print(f"== {name} passed in {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
