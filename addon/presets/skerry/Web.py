import bpy

settings = bpy.context.scene.skerry

settings.stacks = "AUTO"
settings.carry_textures = True
settings.image_format = "SOURCE"
settings.texture_budget = 1.0
