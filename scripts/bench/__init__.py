"""The benchmarks, which are the `measure_*` scripts and `study_strip`, and their parts.

Only `scene`, `painted` and `operators` import bpy at once.
"""
