"""The command words settings as its flags, and its report keeps them as a script's arguments."""

import json
import shlex
from pathlib import Path

import pytest

import models
from running import QUICK, skerry
from skerry import _messages, _native
from skerry._command import arguments, flags

NAME = "scale_mode='FIT'{x}"


def test_a_refusal_names_flags_and_leaves_names_alone():
    models.write("a.obj", f"o {NAME}\nv 0 0 0\nvt 0 0\nvt 1 0\nvt 0 1\nv 1 0 0\nv 2 0 0\nf 1/1 2/2 3/3\n")
    ran = skerry("pack", "a.obj", "-o", "b.obj", "--scale-mode", "density", "--report", "report.json", *QUICK)
    rest = f'needs faces with an area both in UV and in their positions, and "{NAME}" has none'
    assert (ran.status, ran.err) == (1, [f"a.obj: error: --scale-mode density {rest}"])
    report = json.loads(Path("report.json").read_text("utf-8"))
    assert report["faults"] == [f"scale_mode='DENSITY' {rest}"]
    assert report["messages"][0]["remedies"] == [{"scale_mode": "FIT"}]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("-o b.obj --tiles 0", "--tiles 0 and --scale-mode fit contradict each other"),
        ("-o b.obj --stack-offset 1", "Use --stacks keep, or use --stack-offset 0"),
        ("-o b.obj --target-uv-map Light", "so --target-uv-map needs another format"),
    ],
)
def test_advice_names_flags(words, said):
    models.write("a.obj", models.quads_obj())
    assert said in skerry("pack", "a.obj", *words.split(), *QUICK).err[-1]


def test_the_udim_preset_packs_by_tile():
    models.write("a.obj", models.quads_obj())
    words = ["--preset", "udim", "--group-by", "tile", "--report", "report.json"]
    assert skerry("pack", "a.obj", "-o", "b.glb", *words, *QUICK).status == 0
    report = json.loads(Path("report.json").read_text("utf-8"))
    assert [message["text"] for message in report["messages"]] == report["warnings"]


@pytest.mark.parametrize("option", _native.options(), ids=lambda option: option["name"])
def test_a_setting_is_worded_as_it_would_be_typed(option):
    name, value = option["name"], option["default"]
    value = {"size": list, "box": list, "text": lambda _: "my map"}.get(option["kind"], lambda it: it)(value)
    typed = flags.in_flags(_messages.warning("test", _messages.setting(name, value, "it")))
    assert arguments.parse(["pack", "a", *shlex.split(typed)]).options[name] == value
