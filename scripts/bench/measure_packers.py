#!/usr/bin/env python3
"""Set Skerry beside Blender's packer and xatlas, on any meshes.

A FILE is .blend, glTF, FBX, OBJ, PLY, Alembic or USD; an .npz with the arrays `positions`,
`face_sizes`, `corner_verts` and `uv`; a folder of those; or the --json of an earlier run, whose
results are used as they are. All the meshes of one file go into one square texture.

Each pack runs in a fresh process. Coverage and the least gap are measured on the resulting UVs
with exact polygon geometry. Peak memory is beyond what the process held before the call. `lead`
is in points of coverage over `blender`, and `speed` is its time over the row's.

Skerry
  The installed zip's operator, in Edit Mode with everything selected.
blender
  Pack Islands, called the same way, with concave shapes and the quick margin method, Add. That
  margin is applied before scaling, so trial packs calibrate it to the same gap in pixels, and
  only one is timed. It keeps its coverage even where its least gap falls short.
blender-fraction
  The same with the exact margin method, which is about ten times slower.
xatlas, xatlas-brute
  Its default placement, and its slow exhaustive one, with the same islands as charts and the
  same gap. It would choose its own atlas shape, so its texel density is bisected until one atlas
  of the texture's size holds every chart unshrunk. Only that last pack is timed, with no time
  in Blender. It stretches each chart to whole pixels, which enlarges tiny ones a lot; only the
  charts' true area at that density counts as coverage. Its quarter turn is a mirror image, and
  it leaves out faces of no area. Neither is held against it.
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from bench import cli

_MESH_SUFFIXES = {".abc", ".blend", ".fbx", ".glb", ".gltf", ".npz", ".obj", ".ply"}
_MESH_SUFFIXES |= {".usd", ".usda", ".usdc", ".usdz"}


def parse_args() -> argparse.Namespace:
    parser = cli.parser(__doc__)
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE")
    add(
        "--peers", nargs="*", choices=cli.PEERS, default=["blender", "xatlas"], help="default: blender xatlas"
    )
    add("--texture-px", type=cli.positive, default=2048, help="default: 2048")
    add("--pictures", type=Path, metavar="DIR", help="draw each file's results side by side")
    add("--chart", type=Path, metavar="FILE", help="draw mean coverage against time (.png or .svg)")
    args = parser.parse_args()
    args.files = [file for path in args.files for file in _files_at(path, parser)]
    return args


def _files_at(path: Path, parser: argparse.ArgumentParser) -> list[Path]:
    if path.is_file():
        return [path]
    found = sorted(file for file in path.glob("*") if file.suffix.lower() in _MESH_SUFFIXES)
    return found or parser.error(f"{path} is neither a file nor a folder with mesh files")


def main() -> int:
    args = parse_args()
    toolbox.continue_in(toolbox.blender_python(args.blender))
    from bench import compare, figures, results
    from bench.contract import Task

    saved = [path for path in args.files if path.suffix.lower() == ".json"]
    rows = [row for path in saved for row in results.load(path)]
    failed = False
    if meshes := [path for path in args.files if path not in saved]:
        packers = compare.packers(args.peers, args.effort, cli.extension(args))
        comparison = compare.Comparison(packers, exact=True)
        for path in meshes:
            if layout := comparison.load(path):
                if sum(other.stem == path.stem for other in meshes) > 1:
                    layout.name += f"-{meshes.index(path) + 1}"
                for rotation in args.rotation:
                    comparison.run(layout, Task(args.texture_px, args.gap_px, rotation), args.pictures)
        rows, failed = rows + comparison.rows, comparison.failed
    print(f"\n{results.summary(rows)}")
    if args.json:
        results.save(rows, args.json)
    if args.chart:
        figures.draw_chart(rows, args.chart)
    return failed


if __name__ == "__main__":
    sys.exit(main())
