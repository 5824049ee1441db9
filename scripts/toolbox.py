"""The tools that the other scripts run, in virtual environments and from conda-forge.

They are made on first use and kept in the user's cache folder, since Blender is too large to
download again for each checkout. Deleting that folder is always safe.
"""

import ast
import contextlib
import errno
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "skerry"

# Each bpy release runs on one version of Python only.
PYTHON_OF_BLENDER = {"4.2": "3.11", "4.5": "3.11", "5.0": "3.11", "5.2": "3.13", "5.3": "3.13"}
if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
    # Blender 5 is not made for Intel Macs.
    PYTHON_OF_BLENDER = {blender: python for blender, python in PYTHON_OF_BLENDER.items() if blender < "5"}
OLDEST_BLENDER, *_, NEWEST_BLENDER = PYTHON_OF_BLENDER
_OF_COMMAND = ["tqdm", "meshopt", "DracoPy"]  # with Pillow, which matplotlib brings


def run(*command: str | Path, env: Mapping[str, str] | None = None, cwd: Path = ROOT) -> None:
    """Run a command, by default in the repository's root, and exit if it fails."""
    _run(command, env, cwd, stdout=None)


def output(*command: str | Path, env: Mapping[str, str] | None = None, cwd: Path = ROOT) -> str:
    """As `run`, but returns what the command printed."""
    return _run(command, env, cwd, stdout=subprocess.PIPE).decode()


def _run(
    command: Sequence[str | Path], env: Mapping[str, str] | None, cwd: Path, stdout: int | None
) -> bytes:
    words = [str(word) for word in command]
    sys.stdout.flush()
    try:
        done = subprocess.run(words, cwd=cwd, env={**os.environ, **(env or {})}, stdout=stdout)
    except FileNotFoundError:
        sys.exit(f"{words[0]} is not installed")
    if done.returncode:
        sys.exit(f"Failed with status {done.returncode}: {' '.join(words)}")
    return done.stdout


def build_python() -> Path:
    linker = ["ziglang==0.17.*"] if sys.platform == "linux" else []
    return _environment("build", ["maturin==1.16.*", *linker])


def check_python() -> Path:
    """Has the linters, and what the tests outside Blender need."""
    linters = ["ruff==0.17.*", "mypy==2.5.*"]
    tests = ["pytest", "pytest-xdist", "numpy", "shapely", "matplotlib", "types-tqdm", *_OF_COMMAND]
    if sys.platform == "linux":
        tests.append("nvidia-cuda-nvrtc-cu11==11.8.89")
    return _environment("check", linters + tests)


def blender_python(version: str) -> Path:
    """Has Blender as a module, and what its tests and the benchmarks need."""
    packages = [f"bpy=={version}.*", "pytest", "pytest-xdist", "scipy", "shapely", "matplotlib", "xatlas"]
    packages += [*_OF_COMMAND, "distributed"]
    if version.startswith("4."):
        packages.append("numpy<2")  # as Blender 4 ships
    return _environment(f"bpy-{version}", packages, PYTHON_OF_BLENDER[version])


def conda(name: str, *packages: str, subdir: str | None = None) -> Path:
    """A folder of programs from conda-forge. `subdir` is conda's name for another system."""
    folder = CACHE / name
    with filling(name, packages) as stale:
        if stale:
            shutil.rmtree(folder, ignore_errors=True)
            system = ("--platform", subdir) if subdir else ()
            run("micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", *system, *packages)
    return folder


def program(environment: Path, name: str) -> Path:
    """Where a virtual environment keeps a program."""
    return environment / "Scripts" / f"{name}.exe" if sys.platform == "win32" else environment / "bin" / name


def continue_in(python: Path) -> None:
    """Start the running script again under `python`, unless that already runs it."""
    if Path(sys.prefix).resolve() != python.parent.parent.resolve():
        sys.stdout.flush()
        if sys.platform == "win32":  # whose exec returns to the shell at once, and loses the status
            sys.exit(subprocess.call([python, *sys.argv]))
        os.execv(python, [str(python), *sys.argv])


def _environment(name: str, packages: Sequence[str], python_version: str | None = None) -> Path:
    folder = CACHE / name
    python = program(folder, "python")
    with filling(name, packages, needs=python) as stale:
        if stale:
            if not (python.exists() and program(folder, "pip").exists()):
                base = _find_python(python_version) if python_version else sys.executable
                run(base, "-m", "venv", "--clear", folder)
            run(python, "-m", "pip", "install", "--quiet", *packages)
    return python


@contextlib.contextmanager
def filling(name: str, packages: Sequence[str], needs: Path = ROOT) -> Iterator[bool]:
    """Says whether a folder of the cache must be filled, and keeps other checkouts out meanwhile."""
    stamp, wanted = CACHE / name / "installed.txt", "\n".join(packages)
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        _wait_for(lock.fileno())
        stale = not (needs.exists() and stamp.exists() and stamp.read_text() == wanted)
        if stale:
            print(f"Installing {', '.join(packages)} into {stamp.parent}", flush=True)
        yield stale
        if stale:
            stamp.write_text(wanted)


def _wait_for(lock: int) -> None:
    """Locks a file until it is closed."""
    if sys.platform == "win32":
        import msvcrt

        while True:
            try:
                msvcrt.locking(lock, msvcrt.LK_LOCK, 1)
                break
            except OSError as error:
                if error.errno != errno.EDEADLOCK:  # which only means that ten seconds have passed
                    raise
    else:
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX)


def _find_python(version: str) -> str | Path:
    if sys.version.startswith(f"{version}."):
        return sys.executable
    # On Windows each version is a `python` in a folder of its own, or is known only to `py`.
    names = [(name, folder) for folder in os.get_exec_path() for name in (f"python{version}", "python", "py")]
    for name, folder in names:
        if found := shutil.which(name, path=folder):
            which = [f"-{version}"] if name == "py" else []
            # Each is asked, since a version manager may leave a shim that does not run.
            asked = "import sys; print(ascii((sys.version, sys.executable)))"
            answer = subprocess.run([found, *which, "-c", asked], capture_output=True, text=True).stdout
            if answer.startswith(f"('{version}."):
                return Path(ast.literal_eval(answer)[1])
    if shutil.which("micromamba") is None:
        sys.exit(f"This Blender needs Python {version}: install that, or micromamba")
    prefix = conda(f"conda-python-{version}", f"python={version}")
    return prefix / ("python.exe" if sys.platform == "win32" else "bin/python")
