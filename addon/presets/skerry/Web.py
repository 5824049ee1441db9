import bpy

settings = bpy.context.scene.skerry

settings.stacks = "AUTO"
settings.carry_textures = True
settings.image_format = "SOURCE"
settings.texture_budget = 1.0
settings.margin_px = 4.0
settings.border_px = 2.0
