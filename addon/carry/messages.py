"""What the artist should know about a carry. Each advises only settings that would mend it."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from skerry import PackError, _native
from skerry._messages import Message, Part, named, order, warning
from skerry._refusal import refusal

from ..mesh import targets
from .drawing import Studio
from .layout import STAYS, Sorted
from .slots import Made, Material

_SEPARATE = {"stacks": "SEPARATE", "stack_offset": 0}


def outside_tiles(image: str, options: dict[str, Any]) -> PackError:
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


def of_drawing(
    studio: Studio, packed: Sorted, options: dict[str, Any], report: Mapping[str, Any]
) -> Iterator[Message]:
    if studio.densities:
        yield _density_fell(studio.densities, options, report["texture_size"])
    if studio.clashing:
        yield _paint_clashes(sorted({picture.name for picture in studio.clashing}), packed, report)
    if not studio.pictures and not packed.merges:
        sentence = "No textures were carried: no material reads an image through the packed UV map."
        yield warning("nothing_carried", sentence, remedies=[{"carry_textures": False}])


def _density_fell(shares: dict[str, float], options: dict[str, Any], size: list[int]) -> Message:
    kept, mode = min(shares.values()), options["scale_mode"]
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
    first, *advice = _joined(steps) or [""]
    is_possible = max(remedy.get("texture_size", size)) <= _native.limits()["texture_px"]
    return warning(
        "density_fell",
        f"Texel density fell to {kept:.0%} of what it was in {targets.listed(sorted(shares))}.",
        *([f" {str(first).capitalize()}", *advice, " would keep more detail."] if steps else []),
        figures={"share": kept},
        remedies=[remedy] if remedy and is_possible else [],
    )


def _paint_clashes(images: list[str], packed: Sorted, report: Mapping[str, Any]) -> Message:
    """Names each thing that left faces on each other."""
    unselected = (mesh.sheets[mesh.library_mesh["faces"][mesh.islands < 0]] for mesh in packed.meshes)
    causes = (
        (report["stacks"], order("stacks", "SEPARATE", "set Stacks to Separate")),
        (report["pinned_islands"] > 1, order("keep_pinned", False, "turn Keep Pinned off")),
        (any((it != STAYS).any() for it in unselected), order("avoid", "NONE", "set Avoid to None")),
    )
    orders = [part for holds, part in causes if holds]
    remedy = {str(it["option"]): it["value"] for it in orders} | (_SEPARATE if report["stacks"] else {})
    steps: list[list[str | Part]] = [[it] for it in orders]
    folds = report["folded_islands"] or not orders
    return warning(
        "paint_clashes",
        f"Faces that need different paint overlap, and {targets.listed(images)} can hold that of only one. "
        "To keep it all, ",
        *_joined(steps + [["unfold each island that lies on itself"]] * bool(folds)),
        ".",
        remedies=[] if folds else [remedy],
    )


def _joined(steps: list[list[str | Part]]) -> list[str | Part]:
    return [part for step in steps for part in (" and ", *step)][1:]


def of_materials(packed: Sorted, made: Made, staying: set[Material]) -> Iterator[Message]:
    if split := sorted(
        {look.material.name for look, _ in made if look.material and look.material in staying}
    ):
        can_join = all(mesh.could_all_join for mesh in packed.meshes)
        advice = " ", order("avoid", "ALL", "Set Avoid to All"), " to have them join the new images."
        yield warning(
            "materials_split",
            f"The faces that stayed keep {targets.listed(split)} and the old images, and the packed ones "
            "got a new material.",
            *(advice if can_join else ()),
            remedies=[{"avoid": "ALL"}] if can_join else [],
        )
    if idle := sorted({image.name for look, _ in made for image in look.idle}):
        sentence = f"Images that are not connected were not carried: {targets.listed(idle)}."
        yield warning("images_not_connected", sentence)
