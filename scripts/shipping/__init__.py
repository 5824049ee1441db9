"""What scripts/package.py is made of: the systems, their wheels, and Blender's zip around a wheel."""
