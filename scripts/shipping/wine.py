"""Python for Windows, run on Linux under wine."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import toolbox

_PYTHON = "3.11"
# Rust's standard library seeds its hash maps with this call, which wine 8 lacks.
_PROCESS_PRNG = """
unsigned char SystemFunction036(void *bytes, unsigned long count);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) {
    return SystemFunction036(bytes, count);
}
"""


def run_python(*arguments: str | Path, packages: Sequence[Path]) -> None:
    """Runs it in the repository's root with these folders on its path, and exits if it fails."""
    if shutil.which("wine") is None:
        sys.exit("wine is not installed")
    env = {
        "WINEPREFIX": str(toolbox.CACHE / "wine"),
        "WINEDEBUG": "-all",
        # numpy needs the real C runtime, which comes with this Python. Nothing needs .NET, a browser or
        # wine's host of device drivers, which can crash on a server. With its debugger, a crash exits with 0.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winedevice.exe,winedbg.exe=",
        "PYTHONPATH": ";".join(map(path, packages)),
    }
    # Through pipes, since Python cannot start under wine with one of its streams in a file.
    with subprocess.Popen(
        ["wine", _python(), *arguments],
        cwd=toolbox.ROOT,
        env=os.environ | env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            print(line, end="", flush=True)
    if process.returncode:
        sys.exit(f"Failed under wine with status {process.returncode}")


def path(unix: Path) -> str:
    return f"Z:{unix.resolve()}"


def install(name: str, *packages: str) -> Path:
    """A folder of packages for Windows."""
    folder = toolbox.CACHE / name
    with toolbox.filling(name, packages) as stale:
        if stale:
            shutil.rmtree(folder, ignore_errors=True)
            foreign = ("--platform", "win_amd64", "--python-version", _PYTHON, "--only-binary", ":all:")
            pip = (toolbox.build_python(), "-m", "pip", "install", "--quiet")
            toolbox.run(*pip, *foreign, "--target", folder, *packages)
    return folder


def _python() -> Path:
    folder = toolbox.conda("windows-python", f"python={_PYTHON}", subdir="win-64")
    stand_in = folder / "bcryptprimitives.dll"
    if not stand_in.exists():
        with tempfile.TemporaryDirectory(dir=folder) as name:
            staging = Path(name)
            (staging / "source.c").write_text(_PROCESS_PRNG)
            cc = (toolbox.build_python(), "-m", "ziglang", "cc", "-target", "x86_64-windows-gnu")
            toolbox.run(*cc, "-shared", "source.c", "-ladvapi32", "-o", stand_in.name, cwd=staging)
            (staging / stand_in.name).replace(stand_in)
    return folder / "python.exe"
