"""`skerry.carry_texture`, against pictures whose right answer is known."""

import os
import subprocess
import sys

import numpy as np
import pytest

import skerry

SIDE = 64
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
QUAD = np.array([(0, 1, 2), (0, 2, 3)])
TWO_QUADS = np.concatenate([QUAD, QUAD + 4])
FLAT = {"positions": np.c_[SQUARE, np.zeros(4)]}


def box(left, bottom, width, height):
    return (SQUARE * (width, height) + (left, bottom)) / SIDE


def turn(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([(cos, sin), (-sin, cos)])


def turned(uv, degrees, scale=1.0):
    return (uv - uv.mean(axis=0)) @ turn(degrees) * scale + 0.5


def centres(side=SIDE):
    return np.stack(np.meshgrid(*[(np.arange(side) + 0.5) / side] * 2), axis=2)


def waves(uv):
    return 0.5 + 0.2 * np.sin(uv[..., 0] * 8 * np.pi) + 0.2 * np.cos(uv[..., 1] * 6 * np.pi)


def noise(dtype, channels=4):
    values = np.random.default_rng(1).random((SIDE, SIDE, channels))
    return (values * (9 if dtype == np.float32 else np.iinfo(dtype).max)).astype(dtype)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("interpolation", ["LINEAR", "CLOSEST"])
def test_a_quarter_turn_on_whole_pixels_is_an_exact_copy(dtype, channels, interpolation):
    image, new_uv = noise(dtype, channels), np.roll(box(30, 7, 10, 20), -1, axis=0)
    new = skerry.carry_texture(image, box(3, 5, 20, 10), new_uv, QUAD, interpolation=interpolation)
    assert (new.dtype, new.shape) == (image.dtype, image.shape)
    assert np.array_equal(new[7:27, 30:40], np.rot90(image[5:15, 3:23], -1))


def test_closest_makes_no_new_value():
    image, old = noise(np.uint16, 1)[..., 0], box(3, 5, 20, 30)
    new = skerry.carry_texture(image, old, turned(old, 31, 1.3), QUAD, interpolation="CLOSEST")
    assert set(new.flat) <= set(image[5:35, 3:23].flat)


@pytest.mark.parametrize(("degrees", "scale"), [(0.5, 1), (31, 1), (77, 1.4), (140, 0.7)])
def test_a_smooth_picture_survives_any_angle(degrees, scale):
    old = box(-9.3, 11.6, 30, 30)  # over the edge of a picture that repeats
    new = skerry.carry_texture(waves(centres()), old, turned(old, degrees, scale), QUAD)
    from_middle = (centres() - 0.5) @ turn(-degrees) / scale
    inside = np.abs(from_middle).max(axis=2) < 15 / SIDE
    error = (new - waves(from_middle + old.mean(axis=0)))[inside]
    assert np.sqrt(np.mean(error**2)) < 0.003


def test_a_bent_island_follows_each_triangle():
    old, ramp = box(8, 8, 48, 48), centres()[..., 0]
    new_uv = old - [(0, 0), (16 / SIDE, 0), (0, 0), (0, 0)]
    new = skerry.carry_texture(ramp, old, new_uv, QUAD)
    assert new[40, 20] == pytest.approx(20.5 / SIDE, abs=1e-4)
    assert new[16, 30] == pytest.approx((30.5 + 14 / 2) / SIDE, abs=1e-4)


@pytest.mark.parametrize("scale", [0.2, 1, 1.2])
def test_neither_a_neighbour_nor_the_background_leaks_in(scale):
    old = np.concatenate([box(4.2, 4.2, 20, 20), box(SIDE + 24.2, 4.2, 20, 20)])
    new_uv = np.concatenate([turned(old[:4], 20, scale) - 0.22, turned(old[4:], 65, scale) + 0.22])
    image, repainted = noise(np.uint8), noise(np.uint8)
    repainted[4:24, 24:44] = 255
    first, second = (skerry.carry_texture(each, old, new_uv, TWO_QUADS) for each in (image, repainted))
    nearer = centres().sum(axis=2) < 0.85
    assert np.array_equal(first[nearer], second[nearer])
    assert (second[nearer[::-1, ::-1]] == 255).all()


@pytest.mark.parametrize(("content", "grey"), [("COLOR", 188), ("DATA", 128)])
@pytest.mark.parametrize("repeats", [1, 40])
def test_shrinking_averages_colour_in_linear_light_and_data_as_it_is(content, grey, repeats):
    checks = (np.indices((SIDE, SIDE)).sum(axis=0) % 2 * 255).astype(np.uint8)
    new = skerry.carry_texture(checks, SQUARE * repeats, turned(SQUARE, 10, 0.3), QUAD, content=content)
    assert np.abs(new[28:36, 28:36].astype(int) - grey).max() <= 1


def test_a_sharp_edge_does_not_ring():
    step = np.where(centres()[..., 0] < 0.5, 1.0, 50.0)
    for scale in (0.4, 1):
        new = skerry.carry_texture(step, box(12, 12, 40, 40), turned(box(12, 12, 40, 40), 33, scale), QUAD)
        assert (new.min(), new.max()) == pytest.approx((1, 50))


def test_straight_alpha_hides_the_colour_under_it_and_packed_alpha_does_not():
    image = np.where(centres()[..., :1] < 0.5, (255, 0, 0, 255), (0, 255, 0, 0)).astype(np.uint8)
    old = box(12, 12, 40, 40)
    straight = skerry.carry_texture(image, old, turned(old, 33), QUAD)
    packed = skerry.carry_texture(image, old, turned(old, 33), QUAD, alpha="CHANNEL_PACKED")
    edge = (straight[..., 3] > 8) & (straight[..., 3] < 200)
    assert edge.sum() > 20
    assert straight[edge, 1].max() <= 2 < 100 < packed[edge, 1].min()
    assert straight[40, 44].tolist() == [0, 255, 0, 0]


@pytest.mark.parametrize(
    ("extension", "shown"),
    [("REPEAT", [3, 4, 1, 2]), ("MIRROR", [2, 1, 1, 2]), ("EXTEND", [1, 1, 1, 2]), ("CLIP", [0, 0, 1, 2])],
)
def test_extensions(extension, shown):
    image = np.tile(np.uint8([1, 2, 3, 4]), (4, 1))
    new = skerry.carry_texture(image, SQUARE - (0.5, 0), SQUARE + (3, 1), QUAD, extension=extension)
    assert new.tolist() == [shown] * 4


def test_a_point_and_a_line_keep_their_colour():
    old = np.array([(10.5, 20.5)] * 3 + [(30.5, 40.5), (34.5, 40.5), (38.5, 40.5)]) / SIDE
    new_uv = np.array([(50.2, 50.9)] * 3 + [(5.5, 5.5), (5.5, 9.5), (5.5, 13.5)]) / SIDE
    image = noise(np.uint8, 3)
    new = skerry.carry_texture(image, old, new_uv, [(0, 1, 2), (3, 4, 5)])
    assert (new[45:55, 45:55] == image[20, 10]).all()
    assert np.array_equal(new[5:14, 5], image[40, 30:39])


def carried_vector(vector, old, new, **options):
    image = np.tile(np.array(vector) / 2 + 0.5, (SIDE, SIDE, 1))
    return skerry.carry_texture(image, old, new, QUAD, content="NORMAL", **FLAT | options)[32, 32] * 2 - 1


def test_normals_turn_and_mirror_with_their_island():
    old, vector = box(16, 16, 32, 32), (0.36, 0.48, 0.8)
    assert carried_vector(vector, old, turned(old, 90)) == pytest.approx((-0.48, 0.36, 0.8), abs=1e-5)
    directx = carried_vector(vector, old, turned(old, 90), normal_format="DIRECTX")
    assert directx == pytest.approx((0.48, -0.36, 0.8), abs=1e-5)
    mirrored = old * (-1, 1) + (1, 0)
    assert carried_vector(vector, old, mirrored) == pytest.approx((-0.36, 0.48, 0.8), abs=1e-5)
    assert carried_vector(vector, mirrored, turned(mirrored, 90)) == pytest.approx(
        (-0.48, 0.36, 0.8), abs=1e-5
    )


def test_on_a_stretched_face_normals_turn_by_another_angle_than_the_island():
    old = box(16, 16, 32, 32)
    # The new U runs along (1, -1) in the old UVs, which is (4, -3) on this face.
    found = carried_vector((0.6, 0, 0.8), old, turned(old, 45), positions=FLAT["positions"] * (4, 3, 1))
    assert found == pytest.approx((0.6 * 0.8, 0.6 * 0.6, 0.8), abs=1e-5)


def test_a_new_seam_does_not_change_the_old_tangents():
    # The directions of U in these two triangles are 45 degrees apart, so they share one between.
    old, positions = box(16, 16, 32, 32)[QUAD.ravel()], np.c_[SQUARE, np.zeros(4)][QUAD.ravel()]
    positions[5, 1] = 2
    image = np.tile((1.0, 0.5, 0.5), (SIDE, SIDE, 1))
    parted = old + np.repeat([(0.1, -0.1), (-0.1, 0.1)], 3, axis=0)
    new = skerry.carry_texture(image, old, parted, np.arange(6), content="NORMAL", positions=positions)
    # Near its first corner, where the triangles' angles are equal.
    x, y, _ = new[10, 23] * 2 - 1
    assert np.degrees(np.arctan2(y, x)) == pytest.approx(-22.5, abs=1.5)


def test_any_number_of_threads_gives_the_same_bits():
    script = """
import hashlib, numpy as np, skerry
random = np.random.default_rng(0)
old, new = random.random((2, 60, 2))
image = skerry.carry_texture(random.random((300, 300, 4)), old, new, np.arange(60))
print(hashlib.sha1(image).hexdigest())
"""
    command = [sys.executable, "-c", script]
    digests = {subprocess.check_output(command, env=os.environ | {"RAYON_NUM_THREADS": n}) for n in "15"}
    assert len(digests) == 1


def test_wild_triangles_stay_within_the_pictures_values():
    random = np.random.default_rng(2)
    for _ in range(40):
        old, new = random.normal(size=(2, 6, 2)) * 10.0 ** random.integers(-7, 4, (2, 1, 2))
        size = random.integers(1, 24, 2).tolist()
        image = np.full((*random.integers(1, 24, 2), 3), 77, np.uint8)
        found = skerry.carry_texture(image, old, new, random.integers(0, 6, (4, 3)), texture_size=size)
        assert found.shape == (size[1], size[0], 3)
        assert (found == 77).all()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"image": np.zeros((4, 4, 5), np.uint8)}, "1 to 4 channels"),
        ({"image": np.zeros((0, 4), np.uint8)}, "its shape is"),
        ({"new_uv": SQUARE[:3]}, "new_uv has 3 rows"),
        ({"old_uv": SQUARE * np.nan}, "triangle 0 has a UV that is NaN"),
        ({"triangles": [(0, 1, -1)]}, "triangle 0 uses a corner outside"),
        ({"triangles": [(0, 1)]}, "rows of 3"),
        ({"texture_size": (10**6, 4)}, "texture_size must"),
        ({"content": "NORMAL"}, "needs positions"),
        ({"extension": "WRAP"}, "extension must be one of"),
    ],
)
def test_bad_input_is_refused_by_name(changes, words):
    arguments = {"image": noise(np.uint8), "old_uv": SQUARE, "new_uv": SQUARE, "triangles": QUAD}
    with pytest.raises(skerry.PackError, match=words):
        skerry.carry_texture(**arguments | changes)
