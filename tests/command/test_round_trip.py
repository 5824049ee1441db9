"""One rigged, animated and textured model in every format: only its UVs may change."""

import numpy as np
import pytest
import shapely

import models
import snapshots
from running import QUICK, RULES, contents, listing, reports, skerry

FILES = ["a.blend", "a.glb", "a.gltf", "a.fbx", "a.obj", "a.usda", "a.usdz"]
REBUILT = ["carried/a.fbx", "carried/a.usda"]  # new textures take these through the exporter
ASPECTS = [
    "names",
    "hierarchy",
    "materials",
    "normals",
    "skinning",
    "shape keys",
    "animation",
    "actions",
    "uv maps",
]


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    """The output lies deeper than the input, so a relative path that was only copied breaks."""
    root = tmp_path_factory.mktemp("round trip é")
    for name in FILES:
        models.character(root / "in/maps/skin.png")
        models.save(root / "in" / name)
    inputs = contents(root / "in")
    ran = skerry("pack", "in", "-o", "far/out", "-j", 1, "--report", "report.json", *QUICK, cwd=root)
    assert ran.status == 0, ran.err
    ran = skerry("pack", "in", "-o", "carried", "-j", 1, "--carry-textures", *QUICK, cwd=root)
    assert ran.status == 0, ran.err
    assert contents(root / "in") == inputs
    return root.rename(root.with_name(f"moved {root.name}"))  # and so does an absolute one


@pytest.fixture(scope="module", params=[*(f"far/out/{name}" for name in FILES), *REBUILT])
def pair(request, packed):
    output = packed / request.param
    return output.name, snapshots.take(packed / "in" / output.name), snapshots.take(output)


@pytest.mark.parametrize("aspect", ASPECTS)
def test_it_survives(pair, aspect):
    _, before, after = pair
    snapshots.assert_same(before[aspect], after[aspect])


def test_the_input_has_what_is_compared(pair):
    name, before, _ = pair
    body, hat, _prop = sorted(before["materials"])
    assert ("Skin", [(256, 256)]) in [material for _, material in before["materials"][body]]
    if name != "a.obj":
        assert before["skinning"][body][:, 3:].max() == pytest.approx(0.75, abs=0.01)
        assert (body, "Smile") in before["shape keys"]
        for obj in (body, hat):
            assert np.ptp(before["animation"][obj, 10] - before["animation"][obj, 0]) > 0.1


def test_the_stored_uvs_keep_the_margins(pair):
    name, _, after = pair
    corners = 3 if ".gl" in name else 4
    shapes = [
        shapely.union_all(shapely.polygons(uv.reshape(-1, corners, 2) * 256)) for uv in after["uvs"].values()
    ]
    assert len(shapes) == 3
    assert min(a.distance(b) for a in shapes for b in shapes if a is not b) > 3.999
    assert shapely.box(1.999, 1.999, 254.001, 254.001).contains(shapely.union_all(shapes))


def test_stale_textures_are_named(packed):
    for name, report in reports(packed / "report.json").items():
        assert any("no longer match" in line and "skin" in line for line in report["warnings"]), name


def test_only_models_and_their_side_files_are_written(packed):
    assert listing(packed / "far/out") == sorted([*FILES, "a.bin", "a.mtl", "a_gltf_textures/skin.png"])


def test_check_passes_the_output(packed):
    ran = skerry("check", "far/out", "-j", 1, *RULES, cwd=packed)
    assert ran.status == 0, ran.err
    assert ran.out[-1].startswith(f"{len(FILES)} files: {len(FILES)} checked")
