"""No layout changes unless a commit means it to."""

import json
import sys

import pytest

from shipping import fingerprints
from shipping.fingerprints import CASES, HOW_TO_REWRITE


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_layout_is_the_committed_one(case):
    found = fingerprints.layout_digest(case.pack())
    assert found == fingerprints.committed().get(case.name), f"{case.name} differs. {HOW_TO_REWRITE}"


def test_each_case_has_a_digest_that_no_other_has():
    digests = fingerprints.committed()
    assert list(digests) == [case.name for case in CASES], HOW_TO_REWRITE
    alike = [name for name, digest in digests.items() if list(digests.values()).count(digest) > 1]
    assert not alike, "these cases test one path twice"


def test_a_digest_sees_one_bit_of_any_mesh_and_not_the_report():
    packed = fingerprints.Case(fingerprints.asset, 3, {"mode": "STRIP"}).pack()
    before = fingerprints.layout_digest(packed)
    packed["report"]["warnings"].append("Something new")
    assert fingerprints.layout_digest(packed) == before
    packed["uv"][-1][-4] ^= 1
    assert fingerprints.layout_digest(packed) != before


def test_the_script_names_a_changed_layout_until_it_is_rewritten(tmp_path, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fingerprints.py", *arguments])
        fingerprints.main()

    stale = tmp_path / "digests.json"
    stale.write_text(json.dumps(fingerprints.committed() | {CASES[1].name: "0"}))
    monkeypatch.setattr(fingerprints, "COMMITTED", stale)
    monkeypatch.setattr(fingerprints, "CASES", CASES[:2])
    with pytest.raises(SystemExit, match="write_digests"):
        run()
    (line,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith("DIFFERENT"))
    assert line.endswith(CASES[1].name)
    run("--rewrite")
    run()
