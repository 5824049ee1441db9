import bpy

settings = bpy.context.scene.skerry

settings.mode = "SPRITE"
settings.rotation = "NONE"
settings.stacks = "KEEP"
settings.margin_px = 2.0
settings.border_px = 1.0
