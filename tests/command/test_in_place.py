"""`--overwrite` on read-only files and on links."""

import sys
from pathlib import Path

import pytest

import models
from running import QUICK, contents, listing, reports, skerry

OBJ = f"mtllib a.mtl\nusemtl paint\n{models.quads_obj()}"
MTL = "newmtl paint\nKd 1 0 0\n"


@pytest.mark.parametrize(
    ("words", "locked"), [("--overwrite", "a.obj"), ("-o b.obj", "b.obj"), ("-o b.obj", "b.mtl")]
)
def test_a_read_only_file_is_not_replaced(words, locked):
    for name, text in {"a.obj": OBJ, "a.mtl": MTL, "b.obj": "old", "b.mtl": "old"}.items():
        models.write(name, text)
    Path(locked).chmod(0o444)
    before = contents(".")
    ran = skerry("pack", "a.obj", *words.split(), *QUICK)
    assert (ran.status, contents(".")) == (1, before)
    assert ran.err[0].endswith(f"{locked} is read-only, so it was not replaced")


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_a_link_stays_and_its_target_is_written():
    beside = {"alone": "store/alone", "served": "in/served", "locked": "store/locked", "twin": "in/twin"}
    for name, folder in beside.items():
        target = models.write(f"{'in' if name == 'twin' else 'store'}/{name}/a.obj", OBJ)
        models.write(f"{folder}/a.mtl", MTL)
        Path("in", name).mkdir(parents=True, exist_ok=True)
        Path("in", name, "link.obj").symlink_to(target.absolute())
    Path("store/locked/a.obj").chmod(0o444)
    skerry("pack", "in", "--overwrite", "-j", 1, "--report", "report.json", *QUICK)

    assert {name: report["status"] for name, report in reports("report.json").items()} == {
        "alone/link.obj": "packed",
        "locked/link.obj": "failed",
        "served/link.obj": "packed",
        "twin/a.obj": "packed",
    }
    for name, folder in beside.items():
        link = Path("in", name, "link.obj")
        assert link.is_symlink()
        assert (link.read_text("utf-8") == OBJ) == (name == "locked")
        library = link.read_text("utf-8").partition("mtllib ")[2].split()[0]
        assert "Kd 1" in Path(folder, library).read_text("utf-8")
    assert not [name for name in listing(".") if ".skerry-" in name]
