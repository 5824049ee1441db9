"""The part of the command that runs in Blender, and so may use only what Blender ships."""
