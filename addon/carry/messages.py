"""What the artist should know about the materials that a carry leaves."""

from collections.abc import Iterator

from skerry._messages import Message, listed, order, warning

from .layout import Sorted
from .slots import Made, Material


def of_materials(packed: Sorted, made: Made, staying: set[Material]) -> Iterator[Message]:
    if split := sorted(
        {look.material.name for look, _ in made if look.material and look.material in staying}
    ):
        can_join = all(mesh.could_all_join for mesh in packed.meshes)
        advice = " ", order("avoid", "ALL", "Set Avoid to All"), " to have them join the new images."
        yield warning(
            "materials_split",
            f"The faces that stayed keep {listed(split)} and the old images, and the packed ones "
            "got a new material.",
            *(advice if can_join else ()),
            remedies=[{"avoid": "ALL"}] if can_join else [],
        )
    if idle := sorted({image.name for look, _ in made for image in look.idle}):
        sentence = f"Images that are not connected were not carried: {listed(idle)}."
        yield warning("images_not_connected", sentence)
