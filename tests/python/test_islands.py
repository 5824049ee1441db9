"""Which faces make one island, and which islands move."""

import numpy as np
import pytest

from judge import judge, pack_valid
from shapes import blobs, cells, fan, join, moved, native, rectangle, spread
from skerry import PackError, _native

PATCH = cells("###", "#.#", "###")


def pack_meshes(*meshes):
    packed = _native.pack_meshes(list(meshes), {"effort": "FAST"})
    packed["uv"] = [np.frombuffer(uv, np.float32).reshape(-1, 2) for uv in packed["uv"]]
    packed["islands"] = [np.frombuffer(islands, np.int32) for islands in packed["islands"]]
    return packed


def count_islands(mesh, **arrays):
    return pack_meshes(native(mesh, **arrays))["report"]["islands"]


def soup(mesh):
    """The mesh with corners of its own for each triangle."""
    uv, triangles = mesh
    return uv[triangles.ravel()], np.arange(triangles.size).reshape(-1, 3)


def flat_positions(uv):
    return np.column_stack([uv, np.zeros(len(uv))])


def test_faces_join_across_an_edge_with_the_same_vertices_and_uvs():
    assert count_islands(soup(PATCH), vertices=PATCH[1].ravel()) == 1
    assert count_islands(soup(PATCH)) == 16


def test_the_least_difference_in_uv_is_a_seam_but_the_sign_of_zero_is_not():
    uv, triangles = soup(rectangle())
    vertices = rectangle()[1].ravel()
    uv[3] = -0.0
    assert count_islands((uv, triangles), vertices=vertices) == 1
    uv[4, 0] = np.nextafter(np.float32(1), np.float32(0))
    assert count_islands((uv, triangles), vertices=vertices) == 2


def test_faces_that_meet_at_a_vertex_alone_are_two_islands():
    bow_tie = cells("#.", ".#")
    assert count_islands(soup(bow_tie), vertices=bow_tie[1].ravel()) == 2


def test_a_vertex_may_have_many_uvs():
    # The apex of a cone, where each pair of faces is an island.
    pairs = [soup(moved(rectangle(), (2 * at, 0))) for at in range(50)]
    vertices = [[0, 1 + 3 * at, 2 + 3 * at, 0, 2 + 3 * at, 3 + 3 * at] for at in range(50)]
    assert count_islands(join(*pairs), vertices=np.ravel(vertices)) == 50


def test_split_vertices_stay_one_island_given_their_positions():
    uv, triangles = soup(PATCH)
    packed, _ = pack_valid(uv, triangles, positions=flat_positions(uv))
    assert (packed.report["islands"], packed.report["folded_islands"]) == (1, 0)


def test_a_split_face_with_a_flipped_normal_stays_in_its_island():
    uv, triangles = soup(PATCH)
    triangles[4] = triangles[4, ::-1]
    assert count_islands((uv, triangles), positions=flat_positions(uv)) == 1


def test_a_split_face_with_no_uv_area_stays_in_its_island():
    uv, triangles = soup(cells("###"))
    positions = flat_positions(uv)
    uv[uv[:, 0] == 2, 0] = 1
    assert count_islands((uv, triangles), positions=positions) == 1


@pytest.mark.parametrize(("fold", "scale", "islands"), [(1e-5, 1, 1), (0.01, 1e-4, 1), (0.01, 1, 3)])
def test_a_split_sliver_that_rounding_turned_over_stays_in_its_island(fold, scale, islands):
    uv, triangles = soup(cells("###"))
    positions = flat_positions(uv)
    uv = np.where(uv[:, :1] == 2, uv - (1 + fold, 0), uv)
    assert count_islands((uv * scale + 4, triangles), positions=positions) == islands


def test_mirrored_halves_that_meet_in_slivers_are_two_islands():
    uv, triangles = soup(cells("##"))
    positions = flat_positions(uv)
    uv = np.where(uv[:, :1] == 1, uv - (1 - 1e-5, 0), uv)
    halves = join((uv, triangles), (uv, triangles[:, ::-1]))
    assert count_islands(halves, positions=np.vstack([positions, positions * (-1, 1, 1)])) == 2


def test_neighbours_in_uv_alone_are_two_islands():
    uv, triangles = join(rectangle(), moved(rectangle(), (1, 0)))
    positions = flat_positions(uv)
    positions[4:, 2] = 1
    assert count_islands((uv, triangles), positions=positions) == 2


def test_split_faces_on_one_side_of_their_edge_are_two_islands():
    uv, triangles = join(rectangle(), moved(rectangle(), scale=(0.5, 1)))
    positions = flat_positions(uv) * np.repeat([1, -1], 4)[:, None] ** [1, 0, 0]
    assert count_islands((uv, triangles), positions=positions) == 2


@pytest.mark.parametrize("seed", range(4))
def test_a_double_sided_copy_is_another_island_in_any_order(seed):
    front = soup(PATCH)
    uv, triangles = join(front, (front[0], front[1][:, ::-1]))
    order = np.random.default_rng(seed).permutation(32)
    packed, _ = pack_valid(uv, triangles[order], positions=flat_positions(uv))
    assert (packed.islands == ((order < 16) != (order[0] < 16))).all()


def test_several_meshes_share_one_atlas_and_never_an_island():
    parts = [spread(*blobs(5)), spread(*blobs(5)), spread(*blobs(3, seed=1))]
    empty = np.zeros((0, 2)), np.zeros((0, 3))
    packed = pack_meshes(*(native(part, positions=flat_positions(part[0])) for part in [*parts, empty]))
    uv, triangles = join(*parts)
    verdict = judge(uv, np.vstack(packed["uv"]), triangles, np.concatenate(packed["islands"]))
    assert packed["report"]["islands"] == len(verdict.shapes) == 13
    assert verdict.gap_px >= 8
    assert verdict.warp_px < 0.01


def test_a_partly_selected_island_moves_whole_and_the_others_keep_their_bits():
    mesh = native(spread(rectangle(), rectangle(), rectangle()), selected=[0, 1, 0, 0, 1, 1])
    packed = pack_meshes(mesh)
    assert packed["islands"][0].tolist() == [0, 0, -1, -1, 1, 1]
    assert list(packed["moved"][0]) == [1] * 4 + [0] * 4 + [1] * 4
    assert (packed["uv"][0] != mesh["uv"]).any(axis=1).tolist() == [True] * 4 + [False] * 4 + [True] * 4
    assert [message["kind"] for message in packed["report"]["messages"]] == ["covers_used_texels"]


@pytest.mark.parametrize(
    ("place", "material", "warned"), [((0.4, 0.4), 7, True), ((0.4, 0.4), 8, False), ((1.4, 0.4), 8, False)]
)
def test_covering_an_unselected_island_of_the_same_material_is_reported(place, material, warned):
    packed = pack_meshes(
        native(moved(rectangle(), (5, 5)), materials=[7, 7]),
        native(
            moved(rectangle(), place, 0.01), "rest", selected=[0, 0], materials=[material] * 2, faces=[9, 9]
        ),
    )
    warning = 'Packed islands overlap unselected ones of the same material, as at face 9 of "rest"'
    assert packed["report"]["warnings"] == [warning] * warned


def test_nothing_selected_is_refused():
    for meshes in [[], [native(rectangle(), selected=[0, 0])]]:
        with pytest.raises(PackError, match="nothing to pack"):
            pack_meshes(*meshes)


def test_a_refusal_names_the_object_and_the_face():
    name = '<b>&"é/../x{}%s'
    good = native(rectangle())
    with pytest.raises(PackError) as refusal:
        pack_meshes(good, native(fan([(0, 0), (1, 0), (1, 1), (np.nan, 1)]), name, faces=[4, 5]))
    assert str(refusal.value).startswith(f'Face 5 of "{name}"')
    with pytest.raises(PackError, match='"Cube" needs unwrapping'):
        pack_meshes(good, native(fan([(0.5, 0.5)] * 4), "Cube"))
