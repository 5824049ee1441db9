"""The work of a pack, and its longest chain of dependent work, from the library's log of its parts."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

_TRACE = 5
# The library must see this when it is loaded.
ENVIRONMENT = {"SKERRY_LOG_PARTS": "1", "RAYON_NUM_THREADS": "1"}


@dataclass
class _Level:
    """One fork. Seconds are those of its longest part so far, and of the chain in the present one."""

    longest: float = 0.0
    present: float = 0.0


class _Chain(logging.Handler):
    """On one thread, parts nest. Work that is not marked as parts counts as serial."""

    def __init__(self) -> None:
        super().__init__()
        self.levels, self.work = [_Level()], 0.0
        self.since = 0.0  # the pack's one thread is new

    def emit(self, record: logging.LogRecord) -> None:
        spent = time.thread_time() - self.since
        self.work += spent
        level = self.levels[-1]
        level.present += spent
        if record.msg == "fork":
            self.levels.append(_Level())
        elif record.msg == "part":
            level.longest, level.present = max(level.longest, level.present), 0.0
        else:
            self.levels.pop()
            self.levels[-1].present += level.longest + level.present
        self.since = time.thread_time()


def work_and_chain(pack: Callable[[], object]) -> tuple[float, float]:
    """Both in CPU seconds."""
    logger, chain = logging.getLogger("skerry.parts"), _Chain()
    logger.addHandler(chain)
    logger.setLevel(_TRACE)
    start = time.process_time()
    try:
        pack()
    finally:
        logger.removeHandler(chain)
    work = time.process_time() - start
    return work, chain.levels[0].present + work - chain.work
