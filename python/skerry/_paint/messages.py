"""What the artist should know about paint. Each advises only settings that would mend it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

from skerry import PackError, _native
from skerry._messages import Message, Part, listed, named, order, setting, warning
from skerry._refusal import refusal

from .model import Options

_SEPARATE = {"stacks": "SEPARATE", "stack_offset": 0}


class _Drawn(Protocol):
    name: str
    densities: dict[str, float]
    clashes: bool


def outside_tiles(image: str, options: Options) -> PackError:
    """A stack also keeps the offset that it came with."""
    lower = ", or lower the ", named("stack_offset", "stack offset")
    return refusal(
        "outside_udim_tiles",
        f'Some stacked islands would lie outside the UDIM tiles of "{image}". ',
        order("stacks", "SEPARATE", "Set Stacks to Separate"),
        *(lower if options["stack_offset"] else ()),
        ".",
        remedies=[_SEPARATE],
    )


def stale_textures(images: list[str], can_carry: bool) -> Message:
    carry = ", or pack the old layout with ", setting("carry_textures", True, "Carry Textures")
    return warning(
        "stale_textures",
        f"The new UVs no longer match the textures {listed(images)}. Bake them again",
        *(carry if can_carry else ()),
        ".",
        remedies=[{"carry_textures": True}] if can_carry else [],
    )


def of_drawing(
    pictures: Sequence[_Drawn], options: Options, report: Mapping[str, Any], draws_unselected: bool
) -> Iterator[Message]:
    if fallen := [pair for picture in pictures for pair in picture.densities.items()]:
        names = sorted({name for name, _ in fallen})
        yield _density_fell(names, min(share for _, share in fallen), options, report["texture_size"])
    if clashing := sorted({picture.name for picture in pictures if picture.clashes}):
        yield _paint_clashes(clashing, report, draws_unselected)
    if not (pictures or options["merge_materials"] or options["texture_budget"]):
        sentence = "No textures were carried: no material reads an image through the packed UV map."
        yield warning("nothing_carried", sentence, remedies=[{"carry_textures": False}])


def _density_fell(images: list[str], kept: float, options: Options, size: list[int]) -> Message:
    mode, fell = (
        options["scale_mode"],
        f"Texel density fell to {kept:.0%} of what it was in {listed(images)}.",
    )
    if options["texture_budget"]:
        advice = " A larger ", named("texture_budget", "texture budget"), " would keep more detail."
        return warning("density_fell", fell, *advice, figures={"share": kept})
    factor = 2 ** math.ceil(-math.log2(max(kept, 2**-16)))
    steps: list[list[str | Part]] = []
    remedy: dict[str, Any] = {}
    # At a kept scale, only islands that stay in their place grow with the texture.
    if mode != "KEEP" or options["keep_pinned"] or options["avoid"] != "NONE":
        steps.append(["a larger ", named("texture_size", "texture size")])
        remedy["texture_size"] = [side * factor for side in size]
    if mode == "DENSITY":
        steps.append(["a higher ", named("texel_density", "texel density")])
        remedy["texel_density"] = options["texel_density"] * factor
    if mode == "KEEP" and options["average_scale"]:
        steps.append(["no ", named("average_scale", "average scale")])
        remedy["average_scale"] = False
    first, *rest = _joined(steps) or [""]
    is_possible = max(remedy.get("texture_size", size)) <= _native.limits()["texture_px"]
    return warning(
        "density_fell",
        fell,
        *([f" {str(first).capitalize()}", *rest, " would keep more detail."] if steps else []),
        figures={"share": kept},
        remedies=[remedy] if remedy and is_possible else [],
    )


def _paint_clashes(images: list[str], report: Mapping[str, Any], draws_unselected: bool) -> Message:
    """Names each thing that left faces on each other."""
    causes = (
        (report["stacks"], order("stacks", "SEPARATE", "set Stacks to Separate")),
        (report["pinned_islands"] > 1, order("keep_pinned", False, "turn Keep Pinned off")),
        (draws_unselected, order("avoid", "NONE", "set Avoid to None")),
    )
    orders = [part for holds, part in causes if holds]
    remedy = {str(it["option"]): it["value"] for it in orders} | (_SEPARATE if report["stacks"] else {})
    steps: list[list[str | Part]] = [[it] for it in orders]
    folds = report["folded_islands"] or not orders
    return warning(
        "paint_clashes",
        f"Faces that need different paint overlap, and {listed(images)} can hold that of only one. "
        "To keep it all, ",
        *_joined(steps + [["unfold each island that lies on itself"]] * bool(folds)),
        ".",
        remedies=[] if folds else [remedy],
    )


def _joined(steps: list[list[str | Part]]) -> list[str | Part]:
    return [part for step in steps for part in (" and ", *step)][1:]
