"""Whatever Pack makes passes Check with the same options, also once a file has rounded it."""

import numpy as np
import pytest

from skerry import _native
from test_check import SIZE, mesh_of, star


def asset(rng):
    """Lone islands, nudged and mirrored stacks, copies a tile away, turned copies, and overlaps."""
    outlines = []
    for number in range(12):
        shape, centre = star(rng, rng.uniform(8, 40)), np.array([number % 4, number // 4]) * 200 + 100.0
        outlines.append(shape + centre)
        for _ in range(rng.integers(0, 4)):
            copy = [
                shape + rng.uniform(-0.15, 0.15, shape.shape),
                shape[::-1],
                shape + np.array([SIZE, 0]),
                shape @ [[0, 1], [-1, 0]] * rng.uniform(0.99, 1.01) + (90, 0),
                star(rng, 10) + shape[0] / 2,
            ][rng.integers(5)]
            outlines.append(copy + centre)
    mesh = mesh_of(outlines)
    mesh["positions"] = np.column_stack([mesh["uv"], np.zeros(len(mesh["uv"]))]).astype(np.float32)
    mesh["groups"] = (mesh["uv"][mesh["triangles"][:, 0], 1] * SIZE // 400).astype(np.uint32)
    return mesh | {"group_table": [{"name": "a"}, {"name": "b"}]}


@pytest.mark.parametrize("seed", range(40))
def test_a_packed_layout_has_no_fault(seed):
    rng = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    stacks = ["SEPARATE", "KEEP", "OVERLAPPING", "SIMILAR"][seed % 4]
    options = {
        "texture_size": one_of((SIZE, SIZE), (2048, 512)),
        "margin_px": one_of(0, 2.5, 8),
        "border_px": one_of(0, 4),
        "mip_levels": one_of(0, 0, 2),
        "stacks": stacks,
        "similar_tolerance": one_of(0.02, 0.25),
        "rotation": one_of("QUARTER", "ANY"),
        "allow_flip": one_of(False, True),
        "mode": one_of("SHAPE", "STRIP", "STRIP"),
        "strip_method": "FFDH",
        "effort": "FAST",
        "device": "CPU",
    } | one_of(
        {},
        {"stack_offset": int(stacks != "SEPARATE")},
        {"tiles": 2},
        {"tiles": 3, "tiles_per_row": 1, "stack_offset": int(stacks != "SEPARATE")},
        {"scale_mode": "KEEP", "snap_to_pixels": True, "rotation": "QUARTER"},
        {"group_by": "MATERIAL", "group_layout": one_of("TILES", "TEXTURE_SETS", "REGIONS")},
    )
    mesh = asset(rng)
    packed = _native.pack_meshes([mesh], options)
    uv = np.frombuffer(packed["uv"][0], np.float32).reshape(-1, 2)
    for stored in (uv, uv.astype(float).round(6).astype(np.float32)):
        report = _native.check_meshes([mesh | {"uv": stored}], options)["report"]
        assert report["faults"] == [], options
    if stacks == "SEPARATE":
        for key in ("coverage", "islands", "tiles", "texel_density"):
            assert report[key] == pytest.approx(packed["report"][key], rel=1e-3)
