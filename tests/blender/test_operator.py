import bpy
import numpy as np
import pytest

import skerry
from bench import scene
from scenes import assert_apart, boxes, enter, pack, quads, refused, report, uv


def test_packs_with_exact_margins_and_reports_it(mode):
    obj = boxes()
    enter(mode)
    made = pack(texture_size=(512, 256), margin_px=10, border_px=3)
    islands = quads(obj, size=(512, 256))
    assert_apart(islands, (512, 256), margin=10, border=3)
    assert made["coverage"] == pytest.approx(sum(island.area for island in islands) / 512 / 256, 1e-4)
    assert made["coverage"] > 0.4
    assert (made["islands"], made["device"], made["faults"], made["warnings"]) == (4, "CPU", [], [])
    assert obj.mode == mode
    assert list(bpy.data.meshes) == [obj.data]


def test_summary_is_one_line(addon):
    made = {"coverage": 0.7126, "islands": 1200, "seconds": 0.118, "device": "CPU"}
    made |= {"faults": [], "warnings": ["One."]}
    assert addon.pack.reports.summary(made) == "71.3% coverage, 1,200 islands, 0.12 s on CPU, 1 warning"


def test_gives_the_same_bits_as_the_library(mode):
    obj = boxes()
    layout = scene.layout_of(obj)
    enter(mode)
    pack(seed=5, weight_waste=0.1)
    expected = skerry.pack(layout.uv, layout.triangles, effort="FAST", device="CPU", seed=5, weight_waste=0.1)
    assert uv(obj).tobytes() == np.asarray(expected.uv).tobytes()


def test_is_one_undo_step(mode):
    boxes()
    bpy.ops.ed.undo_push()
    enter(mode)
    bpy.ops.ed.undo_push()
    before = uv(bpy.context.object)
    bpy.ops.uv.skerry_pack("EXEC_DEFAULT", True, effort="FAST")
    after = uv(bpy.context.object)
    assert (after != before).any()
    bpy.ops.ed.undo()
    assert bpy.context.object.mode == mode
    assert (uv(bpy.context.object) == before).all()
    bpy.ops.ed.redo()
    assert (uv(bpy.context.object) == after).all()


def test_result_is_saved_with_the_file(mode, tmp_path):
    obj = boxes()
    enter(mode)
    pack()
    after = uv(obj)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "packed.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "packed.blend"))
    assert (uv(bpy.context.object) == after).all()


def test_nan_is_refused_by_object_and_face(mode):
    boxes("Sound")
    boxes("Broken").data.uv_layers.active.uv[9].vector = (float("nan"), 0)
    enter(mode)
    message = refused()
    assert "Broken" in message and "face 2" in message.lower()


def test_mesh_that_needs_unwrapping_is_refused(mode):
    boxes().data.uv_layers.active.uv.foreach_set("vector", np.zeros(32, np.float32))
    enter(mode)
    assert "unwrap" in refused().lower()


@pytest.mark.parametrize(
    "options", [{"margin_px": -1}, {"texture_size": (10**6, 512)}, {"alignment": 0}, {"weight_area": -1.0}]
)
def test_argument_out_of_range_is_refused_not_clamped(options):
    boxes()
    assert next(iter(options)) in refused(**options)


def test_refusal_replaces_the_last_report():
    boxes()
    pack()
    refused(texture_size=(16, 16), margin_px=64)
    assert report()["islands"] == 0


def test_too_many_faces_are_refused_before_reading(addon, mode, monkeypatch):
    boxes()
    enter(mode)
    monkeypatch.setattr(skerry._native, "limits", lambda: {"triangles": 3})
    monkeypatch.delattr(addon.mesh.access, "opened")
    assert '"Boxes": 4 faces' in refused()


def test_stale_native_module_asks_for_a_restart(monkeypatch):
    boxes()
    monkeypatch.setattr(skerry._native, "__version__", "0.0.1")
    message = refused()
    assert "0.0.1" in message and "Restart Blender" in message


def test_is_unavailable_in_other_modes():
    boxes()
    enter("WEIGHT_PAINT")
    with pytest.raises(RuntimeError, match="Object Mode"):
        pack()
