import os
import subprocess
import sys
from pathlib import Path

import pytest

import emulate_cuda
from toolbox import ROOT

# A Blender of its own, since the driver is looked for by the paths that a process starts with.
PACK_ON_BOTH = """
import sys, pathlib
from shipping import blender_profile
blender_profile.start(pathlib.Path(sys.argv[1]))
import bpy, layouts, scenes
results = []
for device in ("CPU", "CUDA"):
    bpy.ops.wm.read_homefile(use_empty=True)
    obj = scenes.boxes()
    made = scenes.pack(device=device)
    plain = scenes.uv(obj).tobytes()
    obj = layouts.mirrored_halves()
    layouts.select_objects(obj)
    layouts.pin(obj, [0])
    options = {"stacks": "KEEP", "keep_pinned": True, "tiles": 2, "average_scale": True, "allow_flip": True}
    print("Production on", scenes.pack(device=device, grid_resolution=64, attempts=2, **options)["device"])
    results.append((plain, scenes.uv(obj).tobytes()))
    print("Packed on", made["device"], made["gpu"])
print("Same bits:", results[0] == results[1], flush=True)
"""


@pytest.mark.skipif(not emulate_cuda.CAN_RUN, reason=emulate_cuda.NEEDS)
def test_the_installed_zip_packs_on_the_emulated_gpu(extension_zip):
    emulate = (sys.executable, ROOT / "scripts" / "emulate_cuda.py")
    paths = os.pathsep.join([str(ROOT / "scripts"), str(Path(__file__).parent)])
    printed = subprocess.check_output(
        [*emulate, sys.executable, "-c", PACK_ON_BOTH, extension_zip],
        env={**os.environ, "PYTHONPATH": paths},
        text=True,
    )
    assert "Packed on CPU None\n" in printed
    assert "Packed on CUDA Emulated GPU\n" in printed
    assert "Production on CUDA\n" in printed
    assert "Same bits: True\n" in printed
