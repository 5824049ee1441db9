"""Strip packing instances in the JSON form of the sparrow nesting solver, for it and for Skerry."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

_LONGER_SIDE_PX = 4096
_ROTATIONS = {(0,): "NONE", (0, 180): "HALF", (0, 90, 180, 270): "QUARTER"}


def instance_of(path: Path, density: float) -> dict[str, Any]:
    """The arguments of `skerry.pack` for a texture of the strip's shape at `density` per cent."""
    import numpy as np
    import shapely

    instance = json.loads(path.read_bytes())
    turns = {tuple(sorted(item["allowed_orientations"])) for item in instance["items"]}
    if len(turns) > 1 or not turns <= _ROTATIONS.keys():
        sys.exit(f"{path}: the items' turns are not all one of {list(_ROTATIONS)}")
    shapes = [
        shapely.Polygon(item["shape"]["data"]) for item in instance["items"] for _ in range(item["demand"])
    ]
    height = instance["strip_height"]
    strip = np.array([sum(shape.area for shape in shapes) / (height * density / 100), height])
    size = np.round(strip / strip.max() * _LONGER_SIDE_PX)

    points: list[Any] = []
    triangles = []
    for shape in shapes:
        rings = shapely.get_coordinates(shapely.constrained_delaunay_triangles(shape)).reshape(-1, 4, 2)
        unique, corners = np.unique(rings[:, :3].reshape(-1, 2), axis=0, return_inverse=True)
        triangles.append(corners.reshape(-1, 3) + len(points))
        points.extend(unique)
    return {
        "uv": np.array(points) / size,
        "triangles": np.concatenate(triangles),
        "texture_size": tuple(size.astype(int)),
        "rotation": _ROTATIONS[turns.pop()],
    }


def sparrow_density(program: Path, path: Path, seconds: float) -> float:
    """In per cent."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["--input", path.resolve(), "--global-time", str(round(seconds)), "--rng-seed", "0"]
        subprocess.run([program.resolve(), *map(str, arguments)], cwd=folder, check=True, capture_output=True)
        (output,) = Path(folder).glob("output/final_*.json")
        return 100 * float(json.loads(output.read_bytes())["solution"]["density"])
