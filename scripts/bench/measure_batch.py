#!/usr/bin/env python3
"""Run the skerry command on a folder of small assets: Blender's starts, its memory, and two workers' gain."""

import argparse
import contextlib
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from shipping import blender_profile, builds

SUFFIXES = (".glb", ".fbx", ".obj", ".usdc", ".blend")
SAMPLE_SECONDS = 0.1  # far shorter than a start of Blender, so that none is missed
MIB = 2**20


@dataclass
class Run:
    seconds: float = 0.0
    blenders: set[int] = field(default_factory=set)
    memory: list[tuple[int, int]] = field(default_factory=list)  # files done, and bytes in all Blenders

    def memory_mib(self, first: int, last: int) -> float:
        sizes = [size for done, size in self.memory if first <= done < last]
        return statistics.median(sizes or [math.nan]) / MIB  # few files may all end between two samples


def make_assets(folder: Path, count: int) -> None:
    """Props of three bent primitives each, unwrapped into a few dozen islands. No two are alike."""
    blender_profile.start()
    import bpy

    mesh, wm = bpy.ops.mesh, bpy.ops.wm
    savers = (
        bpy.ops.export_scene.gltf,
        bpy.ops.export_scene.fbx,
        wm.obj_export,
        wm.usd_export,
        wm.save_mainfile,
    )
    for number in range(count):
        wm.read_homefile(use_empty=True)
        mesh.primitive_monkey_add()
        mesh.primitive_cylinder_add(vertices=8 + number % 23, location=(3, 0, 0))
        mesh.primitive_cube_add(location=(-3, 0, 0), scale=(1, 0.5 + number / count, 0.4))
        bpy.ops.object.select_all(action="SELECT")
        bpy.ops.object.mode_set(mode="EDIT")
        mesh.select_all(action="SELECT")
        bpy.ops.transform.vertex_random(offset=0.02, seed=number)
        bpy.ops.uv.smart_project()
        bpy.ops.object.mode_set(mode="OBJECT")
        kind = number % len(SUFFIXES)
        savers[kind](filepath=str(folder / f"prop{number:03}{SUFFIXES[kind]}"))


def measure(assets: Path, output: Path, site: str | Path, *flags: str) -> Run:
    import psutil

    run, started = Run(), time.perf_counter()
    words = [sys.executable, "-m", "skerry", "pack", str(assets), "-o", str(output), *flags]
    quiet = subprocess.DEVNULL
    command = psutil.Popen(words, env=os.environ | {"PYTHONPATH": str(site)}, stdout=quiet, stderr=quiet)
    while command.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            blenders = command.children()
            run.blenders |= {blender.pid for blender in blenders}
            done = len(list(output.glob(".skerry/*.json")))
            run.memory.append((done, sum(blender.memory_info().rss for blender in blenders)))
        time.sleep(SAMPLE_SECONDS)
    run.seconds = time.perf_counter() - started
    if command.returncode:
        sys.exit(f"The command failed: {' '.join(words)}")
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assets", type=int, default=200)
    parser.add_argument("--effort", default="FAST")
    parser.add_argument("--wheel", type=Path, help="a built wheel (default: build one)")
    parser.add_argument("--make", type=Path, metavar="FOLDER", help="only write the assets there")
    asked = parser.parse_args()
    toolbox.continue_in(toolbox.blender_python(toolbox.NEWEST_BLENDER))
    count = asked.assets
    if asked.make:
        asked.make.mkdir(parents=True, exist_ok=True)
        make_assets(asked.make.resolve(), count)
        return

    with builds.importable(asked.wheel) as site, tempfile.TemporaryDirectory() as scratch:
        assets = Path(scratch, "assets")
        maker = [sys.executable, __file__, "--assets", str(count), "--make", str(assets)]
        subprocess.run(maker, check=True, capture_output=True)
        flags = ("--effort", asked.effort, "--threads", "1")
        runs = {
            n: measure(assets, Path(scratch, f"out{n}"), site, "--workers", str(n), *flags) for n in (1, 2)
        }
        again = measure(assets, Path(scratch, "out2"), site, *flags)

    fifth = count // 5
    print(f"{count} assets at {asked.effort}, with one thread for each worker\n")
    print("| Workers | Seconds | Speed | Blender starts | MiB, second fifth of the files | MiB, last fifth |")
    print("|---|---|---|---|---|---|")
    for workers, run in runs.items():
        print(
            f"| {workers} | {run.seconds:.1f} | {runs[1].seconds / run.seconds:.2f}x | {len(run.blenders)} "
            f"| {run.memory_mib(fifth, 2 * fifth):.0f} | {run.memory_mib(count - fifth, count):.0f} |"
        )
    print(f"\nA second run took {again.seconds:.1f} s, and started {len(again.blenders)} Blenders.")


if __name__ == "__main__":
    main()
