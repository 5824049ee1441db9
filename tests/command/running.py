"""Runs the command."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

COMMAND = [sys.executable, "-m", "skerry"]
RULES = ["--texture-size", "256", "--margin-px", "4", "--border-px", "2"]
QUICK = ["--effort", "fast", *RULES]


@dataclass
class Ran:
    status: int
    out: list[str]
    err: list[str]


def skerry(*words, **how):
    done = subprocess.run(
        [*COMMAND, *map(str, words)],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=240,
        **how,
    )
    return Ran(done.returncode, done.stdout.splitlines(), done.stderr.splitlines())


def reports(file):
    """A batch's reports, by the input's path below its folder."""
    return {
        "/".join(Path(each["input"]).parts[1:]): each
        for each in json.loads(Path(file).read_text("utf-8"))["files"]
    }


def statuses(file):
    return {name: report["status"] for name, report in reports(file).items()}


def listing(folder):
    """Every file but the notes for resuming."""
    names = (file.relative_to(folder).as_posix() for file in Path(folder).rglob("*") if file.is_file())
    return sorted(name for name in names if not name.startswith(".skerry/"))


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in listing(folder)}


def wait_for(condition, command=None):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        assert command is None or command.poll() is None
        time.sleep(0.02)
