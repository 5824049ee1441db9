"""Judges a production pack against its options, with shapely and nothing of the library's."""

import numpy as np
import shapely

import skerry
from judge import TURN_DEGREES, island_shapes, least_gap


def flat(mesh, metres=1.0):
    """Positions that give every island one texel density."""
    return np.column_stack([mesh[0], np.zeros(len(mesh[0]))]) * metres


def by_island(meshes, values):
    """One value for each triangle of the joined meshes."""
    return np.repeat(values, [len(triangles) for _, triangles in meshes])


def corners_of(meshes, values):
    return np.repeat(values, [len(uv) for uv, _ in meshes])


def tile_numbers(shapes):
    centres = np.floor(shapely.bounds(shapes).reshape(-1, 2, 2).mean(axis=1)).astype(int)
    return 1001 + centres @ [1, 10]


class Result:
    """A pack of separate `meshes`, one island each, that has passed every check that its options allow."""

    def __init__(self, meshes, stacks_of=None, **arguments):
        starts = np.cumsum([0, *(len(uv) for uv, _ in meshes[:-1])])
        self.old = np.float32(np.vstack([uv for uv, _ in meshes]))
        self.triangles = np.vstack([mesh[1] + start for mesh, start in zip(meshes, starts, strict=True)])
        self.corners = [
            slice(start, start + len(mesh[0])) for mesh, start in zip(meshes, starts, strict=True)
        ]
        self.options = {
            "effort": "FAST",
            "texture_size": (256, 256),
            "margin_px": 3,
            "border_px": 2,
            **arguments,
        }
        for name in ("selected", "groups", "weights", "locked"):
            if name in arguments:
                self.options[name] = by_island(meshes, arguments[name])
        if "pinned" in arguments:
            self.options |= {"pinned": corners_of(meshes, arguments["pinned"]), "keep_pinned": True}
        self.packed = skerry.pack(self.old, self.triangles, **self.options)
        self.uv, self.report = self.packed.uv, self.packed.report
        self.shapes = island_shapes(
            self.uv.astype(float), self.triangles, by_island(meshes, range(len(meshes)))
        )
        self.tiles = tile_numbers(self.shapes)

        self.meshes = [
            (self.uv[corners], mesh[1]) for corners, mesh in zip(self.corners, meshes, strict=True)
        ]

        everything = np.ones(len(meshes), bool)
        selected = (
            everything if arguments.get("keep_layout") else np.array(arguments.get("selected", everything))
        )
        self.moved = selected & ~np.array(arguments.get("pinned", ~everything))
        self.groups = np.array(arguments.get("groups", everything))
        sizes = {group["name"]: group["texture_size"] for group in self.report["groups"]}
        self.are_sets = arguments.get("group_layout") == "TEXTURE_SETS" and "groups" in arguments
        self.sizes = np.array([sizes.get(str(group), self.report["texture_size"]) for group in self.groups])
        self._check_motions(np.array(arguments.get("locked", ~everything)))
        in_the_way = selected | (arguments.get("avoid", "NONE") != "NONE")
        self._check_margins(in_the_way, np.arange(len(meshes)) if stacks_of is None else np.array(stacks_of))

    def _check_motions(self, locked):
        """Sets `scales`, `degrees` and `mirrored`."""
        found = []
        for corners, moved, size in zip(self.corners, self.moved, self.sizes, strict=True):
            assert moved or self.uv[corners].tobytes() == self.old[corners].tobytes()
            before, after = (uv[corners].astype(float) * size @ [1, 1j] for uv in (self.old, self.uv))
            before, after = before - before.mean(), after - after.mean()
            fits = []
            for mirrored in (False, True):
                points = -before.conj() if mirrored else before
                factor = np.vdot(points, after) / np.vdot(points, points)
                fits.append(
                    (np.abs(after - factor * points).max(), abs(factor), np.angle(factor, deg=True), mirrored)
                )
            error, *motion = min(fits)
            assert error < 2e-5 * max(size)
            found.append(motion)
        self.scales, self.degrees, self.mirrored = np.array(found).T
        step = TURN_DEGREES.get(self.options.get("rotation", "QUARTER"))
        if step and self.options.get("orient", "NONE") == "NONE":
            assert np.abs((self.degrees + step / 2) % step - step / 2).max() < 0.1
        assert np.abs(self.degrees[locked]).max(initial=0) < 0.1
        assert not self.mirrored[locked | (not self.options.get("allow_flip"))].any()

    def _check_margins(self, in_the_way, stacks):
        margin, border = self.options["margin_px"], self.options["border_px"]
        slack = 1e-3 if self.options.get("snap_to_pixels") else 0
        box = np.reshape(self.options.get("target_box", (0, 0, 1, 1)), (2, 2))
        textures = self.groups if self.are_sets else np.zeros(len(stacks))
        for island in np.flatnonzero(self.moved):
            size, tile = self.sizes[island], self.tiles[island] - 1001
            bounds = np.reshape(self.shapes[island].bounds, (2, 2)) - [tile % 10, tile // 10]
            assert ((bounds - box) * size * [[1], [-1]]).min() >= border - slack
            near = (self.tiles == self.tiles[island]) | ~self.moved
            others = self.shapes[
                in_the_way & near & (textures == textures[island]) & (stacks != stacks[island])
            ]
            own, *others = shapely.transform([self.shapes[island], *others], lambda uv, size=size: uv * size)
            assert shapely.distance(own, others).min(initial=np.inf) >= margin - slack
            assert shapely.area(shapely.intersection(own, others)).max(initial=0) <= 100 * slack

    def gap_px(self):
        return least_gap(self.shapes) * self.report["texture_size"][0]
