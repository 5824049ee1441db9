"""The scripts that package Skerry. The installed zip is tested in tests/blender."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

import toolbox
from shipping import check_install, extension, fingerprints, systems, write_licences
from skerry import _native


def script(name, *arguments):
    command = [sys.executable, toolbox.ROOT / "scripts" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.skipif(shutil.which("cargo") is None, reason="Cargo is not installed, as under wine")
def test_the_licences_name_every_crate_that_is_linked():
    which = ("--locked", "--features", "python", "--edges", "normal", "--target", "all")
    tree = toolbox.output("cargo", "tree", *which, "--prefix", "none", "--color", "never")
    linked = set(re.findall(r"^(?!skerry )\S+ v\S+", tree, re.M))
    named = set(re.findall(r"^(\S+ v\S+) \(", write_licences.NOTICES.read_text(encoding="utf-8"), re.M))
    assert any(crate.startswith("pyo3 ") for crate in linked)
    assert not linked - named, "run scripts/shipping/write_licences.py"


def test_the_zip_holds_every_file_of_the_add_on_but_litter(tmp_path, monkeypatch):
    shipped = {"__init__.py", "presets/Game asset.json"}
    for name in (*shipped, ".DS_Store", "presets/__pycache__/old.pyc"):
        (tmp_path / "addon" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "addon" / name).touch()
    monkeypatch.setattr(extension, "ADDON", tmp_path / "addon")
    wheel = tmp_path / f"skerry-{extension.VERSION}-cp311-abi3-win_amd64.whl"
    wheel.touch()
    with zipfile.ZipFile(extension.write(systems.WINDOWS, wheel)) as archive:
        names = set(archive.namelist())
    assert names - {"blender_manifest.toml", "LICENSE", "THIRD-PARTY-LICENSES"} == {
        *shipped,
        f"wheels/{wheel.name}",
    }


def test_an_unknown_system_is_refused_before_anything_is_built():
    done = script("package.py", "linux-x64", "amiga")
    assert done.returncode == 2 and "no such system: amiga" in done.stderr


def test_the_manuals_example_packs():
    names = {}
    exec(check_install.example(), names)
    assert names["packed"].report["islands"] == 6 and names["packed"].report["coverage"] > 0.6


def test_the_fingerprints_try_every_option_and_every_choice():
    cases = [fingerprints.USUAL, *(case.options for case in fingerprints.CASES)]
    for option in _native.options():
        # The clock and the GPU belong to the machine.
        if option["library"] and option["name"] not in ("time_limit", "device"):
            tried = [case[option["name"]] for case in cases if option["name"] in case]
            assert any(value != option["default"] for value in tried), option["name"]
            assert all(choice in tried for choice, *_ in option.get("items", [])), option["name"]


def test_a_fingerprint_sees_one_bit_and_not_the_time():
    packed = _native.pack_meshes([fingerprints.stars(3)], {"mode": "STRIP"})
    before = fingerprints.digest(packed)
    packed["report"]["seconds"] += 1
    assert fingerprints.digest(packed) == before
    packed["uv"] = [bytearray(packed["uv"][0])]
    packed["uv"][0][0] ^= 1
    assert fingerprints.digest(packed) != before


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ({"a": "1", "b": "2"}, "2 of 2 cases"),
        ({"a": "1", "b": "3"}, "DIFFERENT: b"),
        ({"a": "1"}, "not run"),
        ({}, "holds no case"),
        (None, "was not written by --record"),
    ],
)
def test_records_must_agree_in_every_case(tmp_path, other, said):
    paths = [tmp_path / "one.json", tmp_path / "other.json"]
    for path, digests in zip(paths, ({"a": "1", "b": "2"}, other), strict=True):
        path.write_text(json.dumps({"system": path.stem, "digests": digests}))
    done = script("shipping/compare_systems.py", *paths)
    assert said in done.stdout + done.stderr
    assert done.returncode == (0 if said == "2 of 2 cases" else 1)
