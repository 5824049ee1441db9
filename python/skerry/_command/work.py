"""One job from start to end. This runs in a thread of the command, or of a cluster's worker."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from skerry._messages import Message, fault, report_keys

from . import blender, picture, records, staging, suffixes
from .errors import FileError
from .jobs import Job

Report = dict[str, Any]
OnStage = Callable[[str], object] | None


def work(job: Job, launch: blender.Launch, on_stage: OnStage = None) -> Report:
    """The operator's report, with `input`, `output` and `status`."""
    try:
        _require_readable(job)
        if report := records.earlier_report(job):
            return _labelled(job, report, "skipped")
        return _in_blender(job, launch, on_stage)
    except FileError as error:
        return failure(job, error.details)
    except OSError as error:
        cause = f"{error.strerror}: {error.filename}" if error.filename else str(error)
        return failure(job, fault("file", cause))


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


def _in_blender(job: Job, launch: blender.Launch, on_stage: OnStage) -> Report:
    before = records.digests([job.source] if job.record else [])
    with staging.folder(job.output, launch.run) as stage:
        layout = stage / "layout.npz" if job.picture else None
        with blender.pool(launch).lent() as process:
            reply = process.ask(vars(job) | {"stage": stage, "layout": layout}, on_stage)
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
