"""Wavefront OBJ, patched: only its `vt` lines and their indices change, and the name of its library."""
