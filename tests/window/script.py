"""A script under `blender --background`: either way of calling Pack waits for the result."""

import bpy

import models
import user

user.install()
for call in ("EXEC_DEFAULT", "INVOKE_DEFAULT"):
    models.monkey()
    before = user.uv("Suzanne")
    assert bpy.ops.uv.skerry_pack(call, effort="FAST") == {"FINISHED"}
    assert (user.uv("Suzanne") != before).any() and user.report()["least_gap_px"] >= 8
    print(f"ok: {call} blocks with no window")
