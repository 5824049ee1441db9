"""Warnings, faults and refusals as data."""

import json
import pickle
import typing

import numpy as np
import pytest

import skerry
from shapes import cells, fan, join, moved, native, rectangle, spread
from skerry import PackError, _messages, _native

OPTIONS = {option["name"]: option for option in _native.options()}
QUICK = {"effort": "FAST", "texture_size": (128, 128)}
SQUARE = rectangle(0.3, 0.3)
FEW, MANY = spread(*[SQUARE] * 4), spread(*[SQUARE] * 100)
STACK = join(SQUARE, SQUARE, moved(SQUARE, (0.5, 0.5)))
TWO = join(moved(SQUARE, (0.1, 0.1)), moved(SQUARE, (0.6, 0.6)))
BESIDE_A_FULL_TILE = join(rectangle(), moved(SQUARE, (2, 0)))
LINE = fan([(0, 0), (0.1, 0), (0.2, 0)])


def in_metres(mesh):
    return {"positions": np.pad(mesh[0], ((0, 0), (0, 1)))}


# A kind, and a mesh and arguments that provoke it.
PROVOKED = [
    ("conflict", FEW, {"tiles": 0} | in_metres(FEW) | {"texel_density": 64}),
    ("conflict", FEW, {"tiles": 3, "first_tile": 1005, "group_by": "TILE"}),
    ("conflict", FEW, {"stack_offset": 1}),
    ("conflict", FEW, {"snap_to_pixels": True, "orient": "AUTO", "rotation": "ANY"}),
    ("conflict", FEW, {"tiles": 3, "first_tile": 2000}),
    ("conflict", STACK, {"tiles": 2, "stacks": "KEEP", "stack_offset": 1}),
    ("lacks", FEW, {"scale_mode": "DENSITY", "tiles": 0, "average_scale": True}),
    ("lacks", FEW, {"group_by": "MATERIAL"}),
    ("no_room", MANY, {"margin_px": 20}),
    ("no_room", MANY, {"margin_px": 30, "tiles": 2}),
    ("no_room", FEW, {"border_px": 70}),
    ("no_room", MANY, {"mip_levels": 4}),
    ("does_not_fit", MANY, {"scale_mode": "KEEP", "snap_to_pixels": True, "margin_px": 2}),
    ("does_not_fit", rectangle(2, 2), {"scale_mode": "KEEP", "tiles": 0}),
    ("does_not_fit", FEW, {"scale_mode": "DENSITY", "texel_density": 300} | in_metres(FEW)),
    ("does_not_fit", BESIDE_A_FULL_TILE, {"selected": [False] * 2 + [True] * 2, "avoid": "ALL"}),
    ("crowded", MANY, {"margin_px": 12}),
    ("stacks_separated", STACK, {}),
    ("stacks_separated", join(SQUARE, moved(SQUARE, (0.1, 0.1))), {"stacks": "KEEP"}),
    ("all_pinned", TWO, {"keep_pinned": True, "pinned": [True] * 8}),
    ("pinned_overlap", STACK, {"keep_pinned": True, "pinned": [True] * 8 + [False] * 4}),
    ("covers_unselected", TWO, {"selected": [True, True, False, False]}),
    ("more_groups_than_tiles", FEW, {"tiles": 2, "groups": np.arange(8) // 2}),
    ("search_restricted", MANY, {"grid_resolution": 32, "alignment": 16, "margin_px": 1}),
]  # fmt: skip


def messages(mesh, arguments):
    try:
        report = skerry.pack(*mesh, **QUICK | arguments).report
    except PackError as error:
        assert error.details["text"] == str(error) and error.details["is_fault"]
        return [error.details]
    assert [message["text"] for message in report["messages"]] == report["warnings"]
    return report["messages"]


def allows(name, value):
    option = OPTIONS[name]
    if option["kind"] == "enum":
        return value in [item[0] for item in option["items"]]
    if option["kind"] == "bool":
        return isinstance(value, bool)
    numbers = value if option["kind"] == "size" else [value]
    return all(option["min"] <= each <= option["max"] or (option["or_zero"] and not each) for each in numbers)


@pytest.mark.parametrize(("kind", "mesh", "arguments"), PROVOKED, ids=[case[0] for case in PROVOKED])
def test_each_remedy_is_allowed_and_mends_it(kind, mesh, arguments):
    (message,) = (each for each in messages(mesh, arguments) if each["kind"] == kind)
    assert json.loads(json.dumps(message)) == message
    assert message.keys() == typing.get_type_hints(_messages.Message).keys()
    assert "".join(part["text"] for part in message["parts"]) == message["text"]
    for part in (part for part in message["parts"] if part["option"]):
        assert part["option"] in OPTIONS
        assert part["form"] == "name" or allows(part["option"], part["value"])
    assert message["remedies"]
    for remedy in message["remedies"]:
        assert all(allows(name, value) and value != arguments.get(name) for name, value in remedy.items())
        after = messages(mesh, arguments | remedy)
        assert not [each["text"] for each in after if each["is_fault"] or each["kind"] == kind], remedy


def test_a_warning_lists_all_its_islands_and_names_the_first():
    packed = skerry.pack(*spread(SQUARE, LINE, SQUARE, LINE), **QUICK)
    (message,) = packed.report["messages"]
    assert np.flatnonzero(np.isin(packed.islands, message["islands"])).tolist() == [2, 5]
    assert (message["kind"], message["figures"]) == ("zero_area", {"count": 2})
    assert message["places"] == [{"object": "mesh", "face": 2}]


def test_a_checks_islands_map_to_faces_past_a_mesh_that_is_no_layout():
    broken = native((np.full((4, 2), np.nan), SQUARE[1]), "broken")
    checked = _native.check_meshes([broken, native(moved(STACK, (0.1, 0.1)), "good")], {})
    report = checked["report"]
    assert [message["text"] for message in report["messages"]] == report["faults"] + report["warnings"]
    not_finite, overlap = report["messages"]
    assert not_finite["places"] == [{"object": "broken", "face": 0}]
    culprits = [np.isin(np.frombuffer(each, np.int32), overlap["islands"]) for each in checked["islands"]]
    assert [each.tolist() for each in culprits] == [[False] * 2, [True] * 4 + [False] * 2]
    assert overlap["remedies"] == [{"stacks": "KEEP"}]


@pytest.mark.parametrize("name", ["margin_px", "{x}", "{0} %s", "scale_mode='FIT'", 'a": face 1 of "b. KEEP'])
def test_a_name_stays_text(name):
    with pytest.raises(PackError) as refused:
        _native.pack_meshes([native(SQUARE, name)], {"average_scale": True})
    message = refused.value.details
    assert message["places"] == [{"object": name, "face": None}]
    assert _messages.worded(message, lambda _: "IT") == str(refused.value).replace("average_scale", "IT", 1)
    assert f'"{name}"' in str(refused.value)


def refuse_in_the_background():
    search = _native.Search([native(MANY)], QUICK | {"margin_px": 20})
    assert search.wait(60)
    search.best()


@pytest.mark.parametrize(
    ("kind", "refuse"),
    [
        ("no_room", refuse_in_the_background),
        ("invalid_option", lambda: skerry.pack(*FEW, seed=-1)),
        ("invalid_mesh", lambda: skerry.pack([[0, 0], [1]], [])),
        ("wider_than_strip", lambda: skerry.pack_strip([(5, 1)], 4)),
        ("invalid_texture", lambda: skerry.carry_texture(np.zeros(4), FEW[0], *FEW)),
    ],
)
def test_a_refusal_keeps_its_data_through_pickling(kind, refuse):
    with pytest.raises(ValueError) as refused:
        refuse()
    copy = pickle.loads(pickle.dumps(refused.value))
    assert type(copy) is PackError and copy.args == (copy.details["text"],)
    assert copy.details == refused.value.details and copy.details["kind"] == kind


def test_the_table_says_which_options_have_an_effect():
    assert _native.option_uses({"group_by": "TILE", "tiles": 4})["tiles"] == "unused"
    assert _native.option_uses({"group_by": "TILE", "group_layout": "REGIONS"})["tiles"] == "active"
    assert _native.option_uses({"tiles": 1})["tiles_per_row"] == "idle"
    assert _native.option_uses({"tiles": -5})["tiles_per_row"] == "active"
    assert _native.option_uses({"carry_textures": True})["merge_materials"] == "active"


def test_every_condition_names_an_option_and_a_value_of_it():
    for option in OPTIONS.values():
        for name, texts in (option["only_with"] | option["not_with"] | option["idle_with"]).items():
            values = [True if text == "True" else int(text) if text.isdecimal() else text for text in texts]
            assert name == "all_selected" or all(allows(name, value) for value in values)


@pytest.mark.parametrize(
    "staying", [{"selected": [1, 1, 0, 0], "avoid": "ALL"}, {"pinned": [0] * 4 + [1] * 4}]
)
def test_covering_a_face_in_another_repeat_is_a_warning(staying):
    arguments = {name: value if name == "avoid" else np.array(value, bool) for name, value in staying.items()}
    mesh = join(SQUARE, moved(SQUARE, (-1.7, 3.3)))
    (warning,) = messages(mesh, arguments | {"keep_pinned": True})
    assert (warning["kind"], warning["places"][0]["face"]) == ("covers_used_texels", 2)


def test_an_island_across_tiles_is_named_when_grouped_by_tile():
    across = moved(cells("##"), (0.7, 0.2), 0.3)
    (warning,) = messages(join(moved(SQUARE, (0.1, 0.6)), across), {"group_by": "TILE"})
    assert (warning["kind"], warning["islands"], warning["remedies"]) == ("across_udim_tiles", [1], [])
