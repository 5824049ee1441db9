"""One job from start to end. This runs in a thread of the command, or of a cluster's worker."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from skerry._messages import Message, report_keys

from . import blender, picture, records, staging, suffixes
from .errors import FileError, of_os_error
from .jobs import Job

Report = dict[str, Any]
OnStage = Callable[[str], object] | None


def work(job: Job, launch: blender.Launch, on_stage: OnStage = None) -> Report:
    """The operator's report, with `input`, `output` and `status`."""
    try:
        _require_readable(job)
        if report := records.earlier_report(job):
            return _labelled(job, report, "skipped")
        if job.output:
            staging.require_writable(job.output)
        return _in_blender(job, launch, on_stage)
    except FileError as error:
        return failure(job, error.details)
    except OSError as error:
        return failure(job, of_os_error(error))


def failure(job: Job, cause: Message) -> Report:
    report = {"coverage": 0.0, "islands": 0, "device": None, **report_keys([cause])}
    return _labelled(job, report, "failed")


def _labelled(job: Job, report: Report, status: str) -> Report:
    output = str(job.output) if job.output and status != "failed" else None
    return {"input": job.name, "output": output, "status": status} | report


def _require_readable(job: Job) -> None:
    """What can be told without starting Blender."""
    if job.refusal:
        raise FileError(job.refusal)
    if not job.source.is_file():
        raise FileError("there is no such file")
    if job.source.suffix.lower() not in suffixes.FORMATS:
        raise FileError(f"the format is unknown: the name must end in {suffixes.LISTED}")
    with job.source.open("rb") as stream:
        head = stream.read(64)
    if not head:
        raise FileError("the file is empty")
    if head.startswith(b"version https://git-lfs"):
        raise FileError("the file is a Git LFS pointer: run `git lfs pull`")


def _ways(job: Job) -> list[Job]:
    """A link that is packed in place is done as its target, unless the side files lie beside the link."""
    target = job.source.resolve()
    is_elsewhere = target.parent != job.source.parent and target.suffix.lower() == job.source.suffix.lower()
    if job.output == job.source and is_elsewhere:
        return [replace(job, source=target, output=target), job]
    return [job]


def _has_more_beside(link: Path, target: Path, side_files: list[str]) -> bool:
    missing = (file for file in map(Path, side_files) if link != target and not os.path.exists(file))  # noqa: PTH110 (it never raises)
    near = (file for file in missing if file.drive == target.drive)
    return any(os.path.exists(link.parent / os.path.relpath(file, target.parent)) for file in near)  # noqa: PTH110


def _in_blender(job: Job, launch: blender.Launch, on_stage: OnStage) -> Report:
    before = records.digests([job.source] if job.record else [])
    with contextlib.ExitStack() as stages:
        for way in _ways(job):
            stage = stages.enter_context(staging.folder(way.output, launch.run))
            layout = stage / "layout.npz" if job.picture else None
            with blender.pool(launch).lent() as process:
                reply = process.ask(vars(way) | {"stage": stage, "layout": layout}, on_stage)
            if "error" not in reply and not _has_more_beside(job.source, way.source, reply["side_files"]):
                break
        if "error" in reply:
            return failure(job, reply["error"])
        report: Report = reply["report"]
        if reply["refused"]:
            return _labelled(job, report, "failed")

        moves = [(Path(staged), Path(final)) for staged, final in reply["written"]]
        if job.picture and layout:
            drawn = stage / f"picture{job.picture.suffix}"
            picture.draw(layout, (job.output or job.source).name, report, drawn)
            moves.insert(0, (drawn, job.picture))
        if moves:
            staging.publish(moves, map(Path, reply["side_files"]))
    if job.record:
        written = [final for _, final in moves]
        # When a file is packed in place, what was written replaces what was read.
        records.save(job, before | records.digests([*reply["side_files"], *written]), report)
    return _labelled(job, report, "packed" if job.output else "checked")
