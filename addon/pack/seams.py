"""Marks the edges that a pack has cut as seams, in a mesh whose islands had theirs marked."""

from typing import Any

import numpy as np

from ..mesh import attributes
from ..mesh.attributes import Array
from ..mesh.reading import Source


def to_mark(source: Source, mesh: dict[str, Any], islands: Array) -> Array:
    """The numbers of those edges. `mesh` has the UVs from before, and `islands` are the triangles' now."""
    readable = source.access.readable
    edges = attributes.read_values(readable, ".corner_edge", np.int32, len(readable.loops))
    starts = attributes.read_collection(readable.polygons, "loop_start", np.int32)
    following = np.arange(1, len(edges) + 1)
    following[np.append(starts[1:], len(edges)) - 1] = starts
    of_corner = np.full(len(edges), -1)
    of_corner[mesh["triangles"].reshape(-1, 3)] = islands[:, None]

    # Each face's side of an edge, as the UVs of its lower vertex and of its higher.
    uv, vertices = mesh["uv"].reshape(-1, 2), mesh["vertices"]
    sides = np.stack([uv, uv[following]], axis=1)
    sides = np.where((vertices < vertices[following])[:, None, None], sides, sides[:, ::-1])
    order = np.argsort(edges, kind="stable")
    is_pair = edges[order[1:]] == edges[order[:-1]]
    one, other = order[:-1][is_pair], order[1:][is_pair]
    was_joined = (sides[one] == sides[other]).all(axis=(1, 2))

    marked = attributes.read_collection(readable.edges, "use_seam", np.bool_)
    old_seams = marked[edges[one[~was_joined]]]
    were_marked = old_seams.mean() >= 0.5 if len(old_seams) else marked.any()
    return np.unique(edges[one[was_joined & (of_corner[one] != of_corner[other]) & were_marked]])
