"""`skerry check`, and the report, picture and progress bar that both verbs have."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import models
from running import COMMAND, QUICK, RULES, contents, reports, skerry

ODD_NAME = '<b>&"é/../x'


def square_obj(*corners):
    uv = "".join(f"vt {u} {v}\n" for u, v in corners)
    return f"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n{uv}f 1/1 2/2 3/3 4/4\n"


def test_a_fault_fails_the_check_and_nothing_changes():
    models.write("in/overlapping.obj", models.quads_obj())
    models.write("in/clean.obj", square_obj((0.25, 0.25), (0.75, 0.25), (0.75, 0.5), (0.25, 0.5)))
    before = contents("in")
    ran = skerry("check", "in", "-j", 1, "--report", "report.json", "--picture", "pictures", *RULES)

    assert ran.status == 1
    assert contents("in") == before
    assert {line.partition(": ")[0] for line in ran.err if ": fault: " in line} == {
        str(Path("in/overlapping.obj"))
    }
    clean = reports("report.json")["clean.obj"]
    assert (clean["coverage"], clean["islands"], clean["faults"]) == (pytest.approx(0.125), 1, [])

    pixels = np.asarray(Image.open("pictures/clean.obj.png")).astype(int)
    tile = pixels[-1036:-12, 12:1036]
    rows, columns = np.nonzero(tile[..., 1] > 128)
    assert [columns.min(), columns.max(), rows.min(), rows.max()] == pytest.approx(
        [256, 768, 512, 768], abs=1
    )


def test_a_warning_fails_only_a_strict_check():
    models.write("mirrored.obj", square_obj((0.75, 0.25), (0.25, 0.25), (0.25, 0.75), (0.75, 0.75)))
    lenient, strict = (skerry("check", "mirrored.obj", *more) for more in ([], ["--strict"]))
    assert (lenient.status, strict.status) == (0, 1)
    assert ": warning: " in strict.err[0]


def test_each_texture_set_has_a_sheet_and_names_stay_text():
    models.empty_scene()
    for name in (ODD_NAME, "Plain", "Left out"):
        models.cube(name)
    models.save("a.blend")
    sets = [
        "--group-by",
        "object",
        "--group-layout",
        "texture-sets",
        "--objects",
        "P*",
        "--objects",
        ODD_NAME,
    ]
    ran = skerry(
        "pack", "a.blend", "-o", "b.blend", "--picture", "b.svg", "--report", "b.json", *QUICK, *sets
    )

    assert ran.status == 0, ran.err
    report = json.loads(Path("b.json").read_text("utf-8"))
    assert (report["status"], report["output"], report["islands"]) == (
        "packed",
        str(Path("b.blend").resolve()),
        2,
    )
    picture = ElementTree.parse("b.svg")
    assert [text.text for text in picture.iterfind(".//{*}text")][1:] == [ODD_NAME, "Plain"]
    assert len(picture.findall(".//{*}polygon")) == 2 * (12 + 1)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX terminal")
def test_a_terminal_shows_a_progress_bar():
    import termios

    for name in "ab":
        models.write(f"in/{name}.obj", "")
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run([*COMMAND, "check", "in"], stderr=terminal, timeout=60)
    shown = os.read(screen, 4096).decode()
    os.close(terminal)
    os.close(screen)
    assert "| 0/2 [" in shown
