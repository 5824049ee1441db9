import bpy

settings = bpy.context.scene.skerry

settings.scale_mode = "KEEP"
settings.snap_to_pixels = True
settings.rotation = "NONE"
settings.stacks = "KEEP"
settings.margin_px = 1.0
settings.border_px = 0.0
