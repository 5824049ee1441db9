import bpy

settings = bpy.context.scene.skerry

settings.stacks = "SEPARATE"
settings.average_scale = True
settings.margin_px = 4.0
settings.border_px = 2.0
settings.block_align = True
