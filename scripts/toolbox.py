"""The virtual environments that the other scripts run their tools in.

They are made on first use and kept in the user's cache folder, since Blender is too large to
download again for each checkout. Deleting that folder is always safe.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "skerry"

# Each bpy release runs on one version of Python only.
PYTHON_OF_BLENDER = {"4.2": "3.11", "4.5": "3.11", "5.0": "3.11", "5.2": "3.13"}
OLDEST_BLENDER, *_, NEWEST_BLENDER = PYTHON_OF_BLENDER


def run(*command: str | Path, env: Mapping[str, str] | None = None) -> None:
    """Run a command in the repository's root, and exit if it fails."""
    words = [str(word) for word in command]
    if shutil.which(words[0]) is None:
        sys.exit(f"{words[0]} is not installed")
    if status := subprocess.run(words, cwd=ROOT, env={**os.environ, **(env or {})}).returncode:
        sys.exit(f"Failed with status {status}: {' '.join(words)}")


def build_python() -> Path:
    return _environment("build", ["maturin==1.16.*", "ziglang==0.17.*"])


def check_python() -> Path:
    """Has the linters, and what the tests outside Blender need."""
    linters = ["ruff==0.17.*", "mypy==2.5.*"]
    tests = ["pytest", "numpy", "shapely", "matplotlib", "nvidia-cuda-nvrtc-cu11==11.8.89"]
    return _environment("check", linters + tests)


def blender_python(version: str) -> Path:
    """Has Blender as a module, and what its tests and the benchmarks need."""
    packages = [f"bpy=={version}.*", "pytest", "scipy", "shapely", "matplotlib", "xatlas"]
    if version.startswith("4."):
        packages.append("numpy<2")  # as Blender 4 ships
    return _environment(f"bpy-{version}", packages, PYTHON_OF_BLENDER[version])


def continue_in(python: Path) -> None:
    """Start the running script again under `python`, unless that already runs it."""
    if Path(sys.prefix) != python.parent.parent:
        sys.stdout.flush()
        os.execv(python, [str(python), *sys.argv])


def _environment(name: str, packages: Sequence[str], python_version: str | None = None) -> Path:
    folder = CACHE / name
    python = folder / "bin" / "python"
    stamp, wanted = folder / "installed.txt", "\n".join(packages)
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # other checkouts share the folder
        if not (python.exists() and stamp.exists() and stamp.read_text() == wanted):
            print(f"Installing {', '.join(packages)} into {folder}", flush=True)
            if not (python.exists() and (folder / "bin" / "pip").exists()):
                base = _find_python(python_version) if python_version else sys.executable
                run(base, "-m", "venv", "--clear", folder)
            run(python, "-m", "pip", "install", "--quiet", *packages)
            stamp.write_text(wanted)
    return python


def _find_python(version: str) -> str | Path:
    if sys.version.startswith(f"{version}."):
        return sys.executable
    # A version manager may leave a shim on the PATH that does not run.
    on_path = shutil.which(f"python{version}")
    if on_path and subprocess.run([on_path, "--version"], capture_output=True).returncode == 0:
        return on_path
    prefix = CACHE / f"python-{version}"
    python = prefix / "bin" / "python"
    if not python.exists():
        if shutil.which("micromamba") is None:
            sys.exit(f"This Blender needs Python {version}: install python{version} or micromamba")
        run("micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", f"python={version}")
    return python
