"""Starts Blender as a module in a throwaway profile, so that the user's own is never touched."""

import atexit
import os
import shutil
import sys
import tempfile
from pathlib import Path


def start(extension: Path | None = None) -> None:
    """Import bpy, and install the zip as a user would."""
    if "bpy" in sys.modules:
        raise RuntimeError("Too late: Blender chose its profile when bpy was imported")
    profile = tempfile.mkdtemp(prefix="skerry-")
    atexit.register(shutil.rmtree, profile, ignore_errors=True)
    os.environ["BLENDER_USER_RESOURCES"] = profile

    import bpy

    if extension:
        bpy.ops.extensions.package_install_files(
            filepath=str(extension.resolve()), repo="user_default", enable_on_install=True
        )
        if "skerry_pack" not in dir(bpy.ops.uv):
            raise RuntimeError(f"Blender could not install and enable {extension}")
