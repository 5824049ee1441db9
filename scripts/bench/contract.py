"""What a packer is asked for, and what it gives back."""

from dataclasses import dataclass
from typing import NamedTuple

from .cost import Cost
from .layout import Array


@dataclass(frozen=True)
class Task:
    """A square texture, with `gap_px` between islands and half of that to the edge."""

    texture_px: int
    gap_px: int
    rotation: str

    @property
    def border_px(self) -> int:
        return (self.gap_px + 1) // 2

    def skerry_options(self, effort: str) -> dict[str, object]:
        return {
            "texture_size": (self.texture_px, self.texture_px),
            "margin_px": self.gap_px,
            "border_px": self.border_px,
            "rotation": self.rotation,
            "effort": effort,
        }


class Packed(NamedTuple):
    uv: Array
    cost: Cost
    true_share: float = 1.0  # the part of the covered area that is not enlargement
