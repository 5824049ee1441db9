"""Finds or installs the real Blender program, and runs a script in it on a virtual screen."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from toolbox import CACHE, run

HERE = Path(__file__).parent
DEBIAN = CACHE / "debian-13"
PACKAGES = ["blender", "python3-numpy", "python3-requests", "libgl1-mesa-dri", "xvfb", "xauth"]
SCREEN = (1440, 900)
SIGNS_OF_ERROR = ("Traceback (most recent", "rna_uiItem", "panicked at")


def debian_root():
    """Debian 13 has Blender 4.3. It is installed into a folder, so the system stays as it is."""
    if os.geteuid():
        sys.exit("Give --blender PATH, or run as root, which installs Debian 13's Blender into a folder")
    stamp = DEBIAN / "installed.txt"
    if not stamp.exists():
        print(f"Installing Debian 13 and its Blender into {DEBIAN}", flush=True)
        if shutil.which("debootstrap") is None:
            run("apt-get", "update", "-q")
            run("apt-get", "install", "-qy", "debootstrap")
        run("debootstrap", "--variant=minbase", "trixie", DEBIAN)
        run("chroot", DEBIAN, "apt-get", "install", "-qy", "--no-install-recommends", *PACKAGES)
        run("chroot", DEBIAN, "apt-get", "clean")
        stamp.write_text("\n".join(PACKAGES))
    return DEBIAN


class Program:
    """Blender at `path`, or else Debian's, with a profile that is thrown away after each run."""

    def __init__(self, path, extension):
        self.path, self.extension = path, extension
        self.root = None if path else debian_root()

    def run(self, script, *arguments, background=False, pictures=None, seconds=600):
        """Runs one of this folder's scripts. Whether Blender quit by itself, and without an error."""
        with tempfile.TemporaryDirectory(prefix="skerry-", dir=self.root and self.root / "tmp") as folder:
            work = Path(folder)
            inside = Path("/tmp", work.name) if self.root else work
            shutil.copytree(HERE, work, dirs_exist_ok=True)
            shutil.copy(self.extension, work / "skerry.zip")
            (work / "profile").mkdir()
            screen = "-screen 0 {}x{}x24 -nocursor -fbdir {}".format(*SCREEN, inside)
            command = [
                *(["chroot", self.root, "env", "MESA_SHADER_CACHE_DIR=/var/cache"] if self.root else []),
                *("env", f"HOME={inside}", f"BLENDER_USER_RESOURCES={inside}/profile", "WAYLAND_DISPLAY="),
                *([] if background else ["xvfb-run", "-a", "-f", inside / "Xauthority", "-s", screen]),
                *("timeout", "-s", "KILL", seconds, self.path or "blender", "--factory-startup", "-noaudio"),
                *(["--background"] if background else ["--enable-event-simulate", "-p", 0, 0, *SCREEN]),
                *("--python-exit-code", 1, "--python-expr"),
                f"import runpy, sys; sys.path.append({str(inside)!r}); runpy.run_module({script!r})",
                *("--", *arguments),
            ]
            passed = _relay([str(word) for word in command])
            for picture in work.glob("*.npy") if pictures else ():
                whole = Image.fromarray(np.load(picture))  # this method keeps colours that few pixels have
                few_colours = whole.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
                few_colours.save(pictures / f"{picture.stem}.png", optimize=True)
            return passed


def _relay(command):
    """Blender prints an error in a panel or a timer, and goes on. That is a failure too."""
    erred = False
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as blender:
        for line in blender.stdout:
            erred |= any(sign in line for sign in SIGNS_OF_ERROR)
            print(line, end="", flush=True)
    return blender.returncode == 0 and not erred
