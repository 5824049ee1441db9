"""Times Check, and with it the search for stacks, at 10,000 and 100,000 islands.

Needs the `skerry` module and numpy. A ratio near 10 is linear.
"""

import time

import numpy as np
from numpy.typing import NDArray

from skerry import _native

COUNTS = (10_000, 100_000)
TRIANGLE = np.array([(0, 0), (1, 0.2), (0.3, 1)])


def layouts(count: int) -> dict[str, NDArray[np.float64]]:
    """Each is `count` triangles, by name."""
    rng = np.random.default_rng(0)
    side = int(np.ceil(count**0.5))
    cells = np.stack(np.divmod(np.arange(count), side), axis=1)[:, None]
    noise = rng.uniform(-1, 1, (count, 3, 2))
    along = np.arange(count)[:, None, None] * np.array([0.3, 0]) / count
    return {
        "apart": (cells + 0.25 + TRIANGLE / 2 + noise / 10) / side,
        "near copies in a pile": 0.1 + TRIANGLE / 2 + noise * 5e-5,
        "unlike shapes in a pile": 0.2 + TRIANGLE / 2 + noise / 10,
        "two piles that touch": np.resize(
            [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]], (count, 3, 2)
        ),
        "slanted slivers": np.array([(0.1, 0.1), (0.1 + 0.2 / count, 0.1), (0.6, 0.9)]) + along,
    }


def seconds(triangles: NDArray[np.float64], stacks: str) -> float:
    uv = triangles.reshape(-1, 2).astype(np.float32)
    mesh = {"name": "triangles", "uv": uv, "triangles": np.arange(len(uv), dtype=np.uint32)}
    started = time.process_time()
    _native.check_meshes([mesh], {"stacks": stacks})
    return time.process_time() - started


def main() -> None:
    few, many = map(layouts, COUNTS)
    print(f"{'Layout':24} {'Stacks':12} CPU seconds at {COUNTS[0]:,} and {COUNTS[1]:,}, and their ratio")
    for name in few:
        for stacks in ("SEPARATE", "KEEP", "OVERLAPPING"):
            short, long = seconds(few[name], stacks), seconds(many[name], stacks)
            print(f"{name:24} {stacks:12} {short:6.2f} {long:6.2f} {long / short:5.1f}", flush=True)


if __name__ == "__main__":
    main()
