"""glTF and OBJ files, made and read by the tests' own code, in an environment that has no Blender."""

import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
