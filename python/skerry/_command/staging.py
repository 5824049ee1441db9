"""Writes files whole or not at all: under a hidden name first, and then by renaming."""

import contextlib
import filecmp
import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from .errors import FileError

_ANY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def write_whole(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = _hidden_beside(file)
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def require_writable(file: Path) -> None:
    """Renaming would replace a read-only file, and root may write to one."""
    if file.exists() and not (os.access(file, os.W_OK) and file.stat().st_mode & _ANY_WRITE):
        raise FileError(f"{file} is read-only, so it was not replaced")


def _hidden_beside(file: Path, run: str = "") -> Path:
    """`sweep` finds one that has its run."""
    return file.with_name(f".skerry-{run}-{uuid.uuid4().hex}")


@contextlib.contextmanager
def folder(beside: Path | None, run: str) -> Iterator[Path]:
    """A folder on the output's own disk. Blender may also write its name with a suffix, beside it."""
    if beside:
        beside.parent.mkdir(parents=True, exist_ok=True)
    stage = Path(tempfile.mkdtemp(prefix=f".skerry-{run}-", dir=beside and beside.parent))
    try:
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        if beside:
            stage.with_suffix(beside.suffix.lower()).unlink(missing_ok=True)


def sweep(outputs: Iterable[Path], run: str) -> None:
    """Removes what this run's workers left if they were killed."""
    for parent in {path.parent for output in outputs for path in (output, Path(os.path.realpath(output)))}:
        for leftover in parent.glob(f".skerry-{run}-*"):
            if leftover.is_dir():
                shutil.rmtree(leftover, ignore_errors=True)
            else:
                leftover.unlink(missing_ok=True)


def publish(moves: list[tuple[Path, Path]], kept: Iterable[Path], run: str = "") -> None:
    """Moves each staged file to its place, in order. If one fails, all is put back as it was.

    The model comes last, so that it never appears without its side files.
    A link stays, and its target is written.
    """
    moves = [(staged, Path(os.path.realpath(final))) for staged, final in moves]
    protected = {os.path.realpath(file) for file in kept}
    for staged, final in moves:
        if final.is_file() and str(final) in protected and not filecmp.cmp(staged, final, False):
            raise FileError(f"the output would overwrite {final}, which the input needs")
        if final.is_dir():
            raise FileError(f"{final} is a folder")
        require_writable(final)

    with contextlib.ExitStack() as tidy, contextlib.ExitStack() as undo:
        drafts = []
        for staged, final in moves:
            final.parent.mkdir(parents=True, exist_ok=True)
            drafts.append(draft := _hidden_beside(final, run))
            tidy.callback(draft.unlink, missing_ok=True)
            shutil.move(staged, draft)  # a copy, if this file goes to another disk
            with draft.open("r+b") as stream:
                os.fsync(stream.fileno())  # some disks say only now that they are full
            if final.exists():
                shutil.copymode(final, draft)
        for draft, (_, final) in zip(drafts[:-1], moves, strict=False):
            if final.exists():
                old = final.replace(_hidden_beside(final))
                tidy.callback(old.unlink, missing_ok=True)
                undo.callback(old.replace, final)
            draft.replace(final)
            undo.callback(final.unlink)
        drafts[-1].replace(moves[-1][1])
        undo.pop_all()
