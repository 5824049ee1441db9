"""The zip that Blender installs: the add-on, its manifest, the licences and one system's wheel."""

import io
import sys
import tomllib
import zipfile
from pathlib import Path

import toolbox
from toolbox import ROOT

from .systems import System

ADDON = ROOT / "addon"
MANIFEST = ROOT / "blender_manifest.toml"
LICENCES = [ROOT / "LICENSE", ROOT / "THIRD-PARTY-LICENSES"]
VERSION: str = tomllib.loads(MANIFEST.read_text(encoding="utf-8"))["version"]


def write(system: System, wheel: Path) -> Path:
    """Writes the zip beside the wheel."""
    if wheel.name.split("-")[1] != VERSION:
        sys.exit(f"{MANIFEST.name} says version {VERSION}, but Cargo built {wheel.name}")
    # These come first, since after a table's heading they would be keys of that table.
    manifest = f'platforms = ["{system.name}"]\nwheels = ["./wheels/{wheel.name}"]\n'
    manifest += MANIFEST.read_text(encoding="utf-8")

    path = wheel.with_name(system.zip_name(VERSION))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST.name, manifest)
        for licence in LICENCES:
            archive.write(licence, licence.name)
        archive.write(wheel, f"wheels/{wheel.name}")
        for source in sorted(ADDON.rglob("*")):
            name = source.relative_to(ADDON)
            litter = any(part.startswith(".") or part == "__pycache__" for part in name.parts)
            if source.is_file() and not litter:
                archive.write(source, name)
    return path


def validate(extension: Path) -> None:
    """Exits unless the oldest Blender's own validator accepts the zip."""
    python = toolbox.blender_python(toolbox.OLDEST_BLENDER)
    validator = next(python.parent.parent.rglob("bl_pkg/cli/blender_ext.py"))
    toolbox.run(python, validator, "validate", extension)


def wheel_in(extension: Path) -> io.BytesIO:
    with zipfile.ZipFile(extension) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".whl"))
        return io.BytesIO(archive.read(name))
