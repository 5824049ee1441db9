import bpy

settings = bpy.context.scene.skerry

settings.tiles = 4
settings.average_scale = True
settings.rotation = "ANY"
settings.margin_px = 16.0
settings.border_px = 8.0
