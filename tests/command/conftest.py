"""These tests run the installed command as a user would, and make and read its files with bpy."""

import pytest

from shipping import blender_profile

blender_profile.start()


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
