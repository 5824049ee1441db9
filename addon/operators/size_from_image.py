"""The operator that takes the texture size from the open image."""

import bpy


def _open_image(context: bpy.types.Context) -> bpy.types.Image | None:
    image = getattr(context.space_data, "image", None)
    return image if image and all(image.size) else None


class UV_OT_skerry_size_from_image(bpy.types.Operator):
    """Take the texture size from the image that is open in this editor"""

    bl_idname = "uv.skerry_size_from_image"
    bl_label = "Size from Image"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012 (Blender requires a set)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Open an image in this editor first")
        return _open_image(context) is not None

    def execute(self, context: bpy.types.Context) -> set[str]:
        image, stored = context.space_data.image, context.scene.skerry
        most = stored.bl_rna.properties["texture_size"].hard_max
        if max(image.size) > most:
            self.report({"ERROR"}, f'"{image.name}" is larger than the {most:,} px that Skerry packs for')
            return {"CANCELLED"}
        stored.texture_size = image.size
        return {"FINISHED"}
