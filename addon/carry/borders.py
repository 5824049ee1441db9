"""Deals with islands whose faces have different sources. The library measures an island in just one."""

from typing import Any

import numpy as np

from ..mesh import reading
from ..mesh.attributes import Array


def take_densest(mesh: dict[str, Any], densities: Array) -> None:
    """Gives each island the source of its densest triangle, so that no part of it loses detail."""
    if not np.ptp(mesh["sources"]):
        return
    (islands,) = reading.islands([_geometry(mesh)])
    densest = np.zeros(islands.max() + 2, np.uint32)  # the last is for those that are not selected
    order = np.lexsort((-densities, islands))
    numbers, firsts = np.unique(islands[order], return_index=True)
    densest[numbers] = mesh["sources"][order[firsts]]
    mesh["sources"] = np.where(islands < 0, mesh["sources"], densest[islands])


def cut(mesh: dict[str, Any]) -> None:
    """Parts islands where the source changes. In one image, the two sides would blend along that edge."""
    if not np.ptp(mesh["sources"]):
        return
    corners = mesh["triangles"].reshape(-1, 3)
    # What one face says of its island holds for every part.
    (islands,) = reading.islands([_geometry(mesh)])
    if "selected" in mesh:
        mesh["selected"] = islands >= 0
    if "pinned" in mesh:
        pinned = islands[mesh["pinned"][corners].any(axis=1) & (islands >= 0)]
        mesh["pinned"] = mesh["pinned"].copy()
        mesh["pinned"][corners[np.isin(islands, pinned)]] = True

    ranks = np.zeros(len(mesh["vertices"]), np.int64)
    ranks[corners] = np.unique(mesh["sources"], return_inverse=True)[1][:, None]
    count = ranks.max() + 1
    pairs, vertices = np.unique(mesh["vertices"] * count + ranks, return_inverse=True)
    # The library joins vertices at one position, so each source's copies differ in their last bits.
    bits = mesh["positions"].view(np.int32).reshape(-1, 3)[pairs // count]
    bits[:, 0] += (pairs % count).astype(np.int32)
    mesh["vertices"], mesh["positions"] = vertices.astype(np.int32), bits.view(np.float32).ravel()


def _geometry(mesh: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mesh.items() if key != "sources"}
