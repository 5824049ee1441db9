"""Small meshes for tests. A mesh is a pair of `uv` and `triangles`."""

import numpy as np


def fan(points):
    """A polygon that its first point sees all of."""
    return np.array(points, float), np.array([[0, at, at + 1] for at in range(1, len(points) - 1)])


def rectangle(width=1.0, height=1.0):
    return fan([(0, 0), (width, 0), (width, height), (0, height)])


def cells(*rows):
    """The unit cells marked `#`, on shared corners."""
    width = len(rows[0]) + 1
    uv = np.array([(x, y) for y in range(len(rows) + 1) for x in range(width)], float)
    filled = [y * width + x for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "#"]
    return uv, (np.array(filled)[:, None] + [0, 1, width + 1, 0, width + 1, width]).reshape(-1, 3)


def moved(mesh, by=(0, 0), scale=1.0, degrees=0.0):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return (mesh[0] * scale) @ [[cos, sin], [-sin, cos]] + by, mesh[1]


def join(*meshes):
    """One mesh in which the given ones share no corner."""
    starts = np.cumsum([0, *(len(uv) for uv, _ in meshes[:-1])])
    triangles = [mesh[1] + start for mesh, start in zip(meshes, starts, strict=True)]
    return np.vstack([uv for uv, _ in meshes]), np.vstack(triangles)


def spread(*meshes):
    """The meshes in a row, clear of each other and of the unit square."""
    step = 1.5 * max(np.ptp(uv[:, 0]) for uv, _ in meshes)
    return join(*(moved(mesh, (at * step - mesh[0][:, 0].min(), -2)) for at, mesh in enumerate(meshes)))


def blobs(count, seed=0):
    """Irregular polygons of mixed sizes, some concave."""
    random = np.random.default_rng(seed)

    def blob():
        sides = random.integers(4, 10)
        angles = (np.arange(sides) + random.uniform(0, 0.8, sides)) * 2 * np.pi / sides
        radii = random.uniform(0.5, 1, sides) * random.uniform(0.04, 0.15)
        rim = np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None]
        triangles = [[sides, at, (at + 1) % sides] for at in range(sides)]
        return np.vstack([rim, [0, 0]]), np.array(triangles)

    return [blob() for _ in range(count)]


def native(mesh, name="mesh", **arrays):
    """A mesh as `_native.pack_meshes` takes it."""
    types = {"positions": np.float32, "selected": bool}
    more = {key: np.array(values, types.get(key, np.int32)) for key, values in arrays.items()}
    return {"name": name, "uv": np.float32(mesh[0]), "triangles": np.int32(mesh[1]), **more}
