"""The part of the command that runs in Blender, and so may use only what Blender ships."""

REPLY_MARK = "skerry reply: "  # Blender and its launchers print to the same pipe before we can stop them
