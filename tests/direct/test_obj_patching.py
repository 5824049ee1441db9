"""A pack changes only an OBJ file's `vt` lines, their indices, and the name of its library."""

from pathlib import Path

import numpy as np
import pytest
import shapely

from calling import RULES, call, kinds, pack

POINTS = "v 0 0 0\nv 4.000000001 0 0\nv 4 4 0\nv 0 4 0 0.5 0.5 0.5\nv 0 0 1\nv 1 0 1\nv 0 1 1\nvn 0 0 1\n"
SHARING = f"""# Made by hand
{POINTS}vt 0 0 0.25 # first
vt 0.5 0
vt 0.5 0.5
vt 0 0.5
o Left Arm
s 1
f 1/1/1 2/2/1 \\
  3/3/1 4/4/1
o Hand
f -3/-4 -2/-3 -1/-1 # 1/1
l 1/2 2/4
vp 0.5
"""


def faces(file):
    """The UVs of each face and polyline."""
    uv, found = [], []
    for words in (
        line.partition("#")[0].split() for line in Path(file).read_text().replace("\\\n", " ").splitlines()
    ):
        if words[:1] == ["vt"]:
            uv.append([float(words[1]), float(words[2])])
        elif words[:1] in (["f"], ["l"]):
            indices = [int(word.split("/")[1]) for word in words[1:]]
            found.append(np.array([uv[index - (index > 0)] for index in indices]))
    return found


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_shared_uvs_part_and_all_else_stays(line_end):
    Path("a.obj").write_bytes(SHARING.replace("\n", line_end).encode())
    assert pack("a.obj", "b.obj", "--texture-size", 64)["islands"] == 2

    def others(file):
        lines = Path(file).read_bytes().splitlines(keepends=True)
        assert all(line.endswith(line_end.encode()) for line in lines)
        return [line for line in lines if not line.startswith((b"vt ", b"f ", b"l ", b" "))]

    assert others("b.obj") == others("a.obj")
    quad, triangle, line = faces("b.obj")
    assert shapely.Polygon(quad * 64).distance(shapely.Polygon(triangle * 64)) > 1.999
    assert line.tolist() == [[0.5, 0], [0, 0.5]]
    text = Path("b.obj").read_text()
    assert (text.count(" 0.25 # first"), text.count(" # 1/1"), text.count("f -3/-")) == (2, 1, 1)
    assert call("check", "b.obj", "--texture-size", 64, *RULES)["faults"] == []


def test_objects_that_are_left_out_keep_their_uvs():
    Path("a.obj").write_text(SHARING)
    pack("a.obj", "b.obj", "--objects", "Hand")
    assert [np.array_equal(*pair) for pair in zip(faces("a.obj"), faces("b.obj"), strict=True)] == [
        True,
        False,
        True,
    ]


def test_a_concave_face_is_neither_folded_nor_filled():
    outline = np.array([(4, 0), (4, 1), (1, 1), (1, 3), (4, 3), (4, 4), (0, 4), (0, 2), (0, 0)])
    lines = [f"v {x} {y} 0\nvt {0.1 + x / 5} {0.1 + y / 5}\n" for x, y in outline]
    Path("a.obj").write_text("".join(lines) + "f " + " ".join(f"{n}/{n}" for n in range(1, 10)) + "\n")
    report = call("check", "a.obj")
    assert (report["coverage"], kinds(report)) == (pytest.approx(10 / 25, abs=1e-3), set())


def test_the_library_goes_beside_the_output_with_all_its_lines():
    Path("in").mkdir()
    Path("in/a.obj").write_text(
        SHARING.replace("o Left", "mtllib one.mtl\nmtllib two.mtl\nusemtl Skin\no Left")
    )
    Path("in/one.mtl").write_text("# Mine\nnewmtl Skin\nTf 1 1 1\nmap_Kd -clamp on skin.png\n")
    Path("in/two.mtl").write_text("newmtl Spare")
    assert "stale_textures" in kinds(pack("in/a.obj", "out/b.obj"))
    assert (
        Path("out/b.mtl").read_text()
        == "# Mine\nnewmtl Skin\nTf 1 1 1\nmap_Kd -clamp on ../in/skin.png\nnewmtl Spare\n"
    )
    assert "\nmtllib b.mtl\nusemtl Skin\n" in Path("out/b.obj").read_text()
