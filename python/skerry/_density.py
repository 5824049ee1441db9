"""Says when a pack has cost texel density."""

from collections.abc import Mapping
from typing import Any

from skerry._messages import Message, warning

_LEAST_LOSS = 0.005  # less would round to none


def warnings(report: Mapping[str, Any], kept_layout: bool) -> list[Message]:
    """An update shrinks nothing that was part of the layout."""
    before, after = report["texel_density_before"], report["texel_density"]
    if kept_layout or not (before and after) or after > before * (1 - _LEAST_LOSS):
        return []
    separated = (message for message in report["messages"] if message["kind"] == "stacks_separated")
    return [
        warning(
            "density_lost",
            f"Texel density fell by {1 - after / before:.0%}, from {figure(before)} to {figure(after)} px/m.",
            figures={"before": before, "after": after},
            remedies=next((message["remedies"][:1] for message in separated), []),
        )
    ]


def figure(density: float) -> str:
    return f"{density:,.0f}" if density >= 100 else f"{density:.3g}"
