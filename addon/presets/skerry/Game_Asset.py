import bpy

settings = bpy.context.scene.skerry

settings.stacks = "KEEP"
settings.mip_levels = 2
settings.block_align = True
