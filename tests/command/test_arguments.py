"""Flags, presets, and requests that are refused before Blender starts."""

import itertools
import os
from pathlib import Path

import pytest

import models
from running import contents
from skerry import PackError, _native
from skerry._command import arguments, presets
from skerry._command.main import main


def options(*words):
    return arguments.parse(["pack", *words, "in.obj"]).options


@pytest.mark.parametrize("option", _native.options(), ids=lambda option: option["name"])
def test_every_option_is_a_flag(option):
    name, kind, value = option["name"], option["kind"], option["default"]
    flag = "--" + name.replace("_", "-")
    if kind == "bool":
        assert (options(flag)[name], options(f"--no-{flag[2:]}")[name]) == (True, False)
    elif kind == "enum":
        for identifier, *_ in option["items"]:
            assert (
                options(flag, identifier.lower()) == options(flag.upper(), identifier) == {name: identifier}
            )
    elif kind in {"size", "box"}:
        assert options(flag, *map(str, value)) == {name: list(value)}
    else:
        assert options(flag, str(value)) == {name: value}


@pytest.mark.parametrize("words", [["512x256"], ["512X256"], ["512,256"], ["512", "256"]])
def test_a_size_is_written_in_any_usual_way(words):
    assert options("--texture-size", *words) == {"texture_size": [512, 256]}


def test_one_number_is_a_square():
    assert options("--texture-size", "512") == {"texture_size": [512, 512]}


@pytest.mark.parametrize(
    "words",
    [["--margin-px", "-1"], ["--margin-px", "nan"], ["--seed", "1.5"], ["--texture-size", "99999"],
     ["--texture-size", "1x2x3"], ["--effort", "quick"], ["--workers", "0"]],
    ids=" ".join,
)  # fmt: skip
def test_a_wrong_value_is_named(words, capsys):
    with pytest.raises(SystemExit, match="2"):
        options(*words)
    assert all(word in capsys.readouterr().err.splitlines()[-1] for word in words[1:])


def test_a_flag_that_would_do_nothing_is_named():
    (sentence,) = arguments.parse(["pack", "a", "--rotation-step", "15", "--margin-px", "2"]).idle
    assert sentence.startswith("--rotation-step applies only with --rotation any")


def test_the_examples_in_the_help_are_valid(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--help"])
    examples = [
        line.split()[1:] for line in capsys.readouterr().out.splitlines() if line.startswith("  skerry ")
    ]
    assert {arguments.parse(words).verb for words in examples} == {"pack", "check"}


def test_a_saved_preset_is_read_but_not_run(monkeypatch):
    monkeypatch.setenv("BLENDER_USER_SCRIPTS", "scripts")
    models.write(
        "scripts/presets/skerry/My_Props.py",
        "import bpy\nopen('ran', 'w')\nsettings = bpy.context.scene.skerry\n"
        "settings.margin_px = 3.0\nsettings.rotation = 'ANY'\nsettings.rotation_step = 15.0\n",
    )
    assert options("--preset", "my props") == {"margin_px": 3, "rotation": "ANY", "rotation_step": 15}
    assert options("--rotation", "none", "--preset", "MY-PROPS") == {"margin_px": 3, "rotation": "NONE"}
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "line", ["margin_px = -3", "rotation = 'SOME'", "texture_size = (1, 2, 3)", "allow_flip = 'no'"]
)
def test_a_wrong_value_in_a_preset_is_named(line, capsys):
    models.write("mine.py", f"settings.{line}")
    assert main(["pack", "a.obj", "-o", "b.obj", "--preset", "mine.py"]) == 2
    assert f"mine.py has a wrong {line.split()[0]}: " in capsys.readouterr().err


def test_a_check_judges_the_map_that_its_preset_packs_to():
    models.write("mine.py", "settings.source_uv_map = ''\nsettings.target_uv_map = 'Light'")
    words = ["check", "a", "--preset", "mine.py"]
    assert arguments.parse(words).options == {"source_uv_map": "Light"}
    assert arguments.parse([*words, "--source-uv-map", "Other"]).options == {"source_uv_map": "Other"}


def test_a_check_judges_apart_the_sets_that_a_budget_makes():
    assert arguments.parse(["check", "a", "--preset", "web"]).options["group_layout"] == "TEXTURE_SETS"


def test_the_help_starts_with_the_main_settings_and_ends_its_sentences(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["pack", "--help"])
    text = " ".join(capsys.readouterr().out.split())
    assert text.index("--texture-size") < text.index("--mode")
    assert text.count("Default:") == text.count(". Default:")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("in/a.obj", "-o OUT"),
        ("in/a.obj -o in/../in/a.obj", "--overwrite"),
        ("in/a.obj -o in", "--overwrite"),
        ("in/a.obj -o twin.obj", "--overwrite"),
        ("in -o in", "--overwrite"),
        ("in -o . --overwrite", "would overwrite the input"),
        ("in -o one.glb", "is a folder"),
        ("in/a.obj -o b.stl", "must be a folder, or end in"),
        ("in/a.obj -o b.obj --report in/a.obj", "a file of its own"),
        ("in/a.obj -o b.obj --picture b.doc", ".png or .svg"),
        ("in/a.obj -o b.obj --preset absent", "no preset"),
        ("in/a.obj -o b.fbx --blender absent", "not a program"),
        ("none -o out", "holds no file"),
    ],
)
def test_a_request_is_refused_and_nothing_is_written(words, cause, capsys):
    os.link(models.write("in/a.obj", models.quads_obj()), "twin.obj")
    models.write("in/in/a.obj", models.quads_obj())
    Path("none").mkdir()
    before = contents(".")
    assert main(["pack", *words.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert contents(".") == before


@pytest.mark.parametrize("name", ["game-asset", "lightmap", "pixel-art", "sprite-sheet", "udim"])
def test_a_built_in_preset_serves_both_verbs(name):
    packing, checking = options("--preset", name), arguments.parse(["check", "a", "--preset", name]).options
    assert packing
    assert checking == {key: value for key, value in packing.items() if key in _native.check_options()}


@pytest.mark.parametrize(
    ("words", "gone"),
    [
        ("udim --group-by tile", "tiles"),
        ("udim --scale-mode density", "average_scale"),
        ("pixel-art --scale-mode fit", "snap_to_pixels"),
        ("mine.py --stacks separate", "stack_offset"),
        ("mine.py --group-by tile", "first_tile"),
    ],
)
def test_a_presets_value_that_no_longer_applies_is_dropped(words, gone):
    models.write("mine.py", "settings.stacks = 'KEEP'\nsettings.stack_offset = 1\nsettings.first_tile = 1002")
    parsed = arguments.parse(["pack", "a", "--preset", *words.split()])
    assert gone in options("--preset", words.split()[0])
    assert gone not in parsed.options and not parsed.idle


def test_a_presets_value_gives_way_to_a_flag_that_it_contradicts():
    parsed = arguments.parse(["pack", "a", "--preset", "pixel-art", "--rotation", "any"])
    assert (parsed.options["rotation"], parsed.options.get("snap_to_pixels")) == ("ANY", None)
    assert parsed.idle == ["the preset's --snap-to-pixels gives way to --rotation"]
    models.write("mine.py", "settings.scale_mode = 'KEEP'\nsettings.tiles = 0")
    assert options("--preset", "mine.py", "--scale-mode", "fit") == {"scale_mode": "FIT"}


def is_consistent(*words):
    library = {option["name"] for option in _native.options() if option["library"]}
    try:
        _native.require_consistent(
            {name: value for name, value in options(*words).items() if name in library}
        )
    except PackError:
        return False
    return True


@pytest.mark.parametrize("preset", presets.built_in_names())
def test_no_preset_makes_an_error_of_flags_that_are_right_alone(preset):
    flags = [
        "",
        "--group-by tile",
        "--scale-mode keep",
        "--scale-mode fit",
        "--snap-to-pixels",
        "--orient auto",
    ]
    flags += ["--rotation any", "--average-scale", "--tiles 0", "--stacks separate", "--first-tile 1002"]
    for pair in itertools.combinations(flags, 2):
        words = " ".join(pair).split()
        assert is_consistent("--preset", preset, *words) or not is_consistent(*words), words


def test_flags_that_contradict_each_other_are_not_dropped():
    parsed = arguments.parse(["pack", "a", "--preset", "udim", "--group-by", "tile", "--tiles", "2"])
    assert parsed.options["tiles"] == 2
    assert parsed.idle == ["--tiles does not apply with --group-by tile and --group-layout tiles"]
