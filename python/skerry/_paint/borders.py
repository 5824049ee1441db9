"""Deals with islands whose faces have different sources. The library measures an island in just one."""

from typing import Any

import numpy as np

from skerry import _native

from .model import Array


def islands(mesh: dict[str, Any]) -> Array:
    """The island of each triangle, from 0, or -1 if it is not selected."""
    geometry = {key: value for key, value in mesh.items() if key != "sources"}
    return np.frombuffer(_native.find_islands([geometry])[0], np.int32)


def take_densest(mesh: dict[str, Any], densities: Array) -> None:
    """Gives each island the source of its densest triangle, so that no part of it loses detail."""
    if not np.ptp(mesh["sources"]):
        return
    found = islands(mesh)
    densest = np.zeros(found.max() + 2, np.uint32)  # the last is for those that are not selected
    order = np.lexsort((-densities, found))
    numbers, firsts = np.unique(found[order], return_index=True)
    densest[numbers] = mesh["sources"][order[firsts]]
    mesh["sources"] = np.where(found < 0, mesh["sources"], densest[found])


def cut(mesh: dict[str, Any], labels: Array) -> None:
    """Parts islands where the triangles' labels change. Those that differ must share no corner."""
    if not np.ptp(labels):
        return
    corners = mesh["triangles"].reshape(-1, 3)
    # What one face says of its island holds for every part.
    found = islands(mesh)
    if "selected" in mesh:
        mesh["selected"] = found >= 0
    if "pinned" in mesh:
        pinned = found[mesh["pinned"][corners].any(axis=1) & (found >= 0)]
        mesh["pinned"] = mesh["pinned"].copy()
        mesh["pinned"][corners[np.isin(found, pinned)]] = True

    ranks = np.zeros(len(mesh["vertices"]), np.int64)
    ranks[corners] = np.unique(labels, return_inverse=True)[1][:, None]
    count = ranks.max() + 1
    pairs, vertices = np.unique(mesh["vertices"] * count + ranks, return_inverse=True)
    # The library joins vertices at one position, so each label's copies differ in their last bits.
    bits = mesh["positions"].view(np.int32).reshape(-1, 3)[pairs // count]
    bits[:, 0] += (pairs % count).astype(np.int32)
    mesh["vertices"], mesh["positions"] = vertices.astype(np.int32), bits.view(np.float32).ravel()
