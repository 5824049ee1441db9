"""Finds, reads and writes Blender's meshes, their selection and their UV maps. It knows no settings."""
