"""Does a worker's part of the command in this process, which is many times as quick as starting one."""

import tempfile
from dataclasses import asdict
from pathlib import Path

from skerry._command import arguments, jobs, staging
from skerry._command.direct import request
from skerry._command.errors import FileError

RULES = ["--margin-px", "2", "--border-px", "1"]


def call(*words):
    """The report, in which `faults` has the cause of a failure."""
    (job,) = jobs.plan(arguments.parse([*map(str, words)]))
    assert not job.needs_blender
    with tempfile.TemporaryDirectory(dir=".") as stage:
        try:
            reply = request.answer(asdict(job) | {"stage": Path(stage).absolute(), "layout": None}, len)
        except FileError as error:
            return {"faults": [str(error)]}
        if reply["written"]:
            staging.publish(reply["written"], reply["side_files"])
    return reply["report"]


def attempt(source, output, *words):
    return call("pack", source, "-o", output, "--effort", "fast", *RULES, *words)


def pack(source, output, *words):
    report = attempt(source, output, *words)
    assert report["faults"] == []
    return report


def kinds(report):
    return {message["kind"] for message in report["messages"]}
