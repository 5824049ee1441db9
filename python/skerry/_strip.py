"""Strip packing of plain boxes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skerry import _native, _types


@dataclass(frozen=True, eq=False)
class StripPacking:
    """The result of `pack_strip`."""

    positions: NDArray[np.int64]
    """A row for each box, in input order: the (x, y) of its corner with the least of both."""
    height: int
    """The top of the highest box, or 0 if there are none."""


def pack_strip(sizes: ArrayLike, width: int, method: _types.StripMethod = "BEST") -> StripPacking:
    """Pack boxes into a strip of fixed width, as low as the method can. No box is turned.

    Args:
        sizes: A list or array of whole (w, h).
        width: The strip's width.
        method: "BEST" is never taller than any other, and "FFDH" gives level rows.

    Raises:
        PackError: A size is not a whole number from 1 to 2**31 - 1, or a box is wider than the
            strip. The text names its index.
        TypeError: A size is not a pair of numbers.
    """
    positions, height = _native.pack_strip(sizes, width, method)
    return StripPacking(np.frombuffer(positions, np.int64).reshape(-1, 2), height)
