"""The part of the command that needs no Blender: it patches glTF and OBJ files, in a process of its own."""
