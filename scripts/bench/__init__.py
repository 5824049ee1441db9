"""The parts of the benchmarks. Only `scene` and `operators` import bpy."""
