"""Builds the wheels and Blender's zips for each system, and checks what was built."""
