"""Keeps the new images within `texture_budget`, and leaves alone what a pack would not make smaller.

Materials that share images are a *family*, which is packed or left as a whole. One is left before the
pack if it cannot gain, and otherwise once its new size is known, or its new files are.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from skerry import _native
from skerry._messages import Message, listed, named, warning
from skerry._refusal import refusal

from . import borders, sizes
from .drawing import Picture
from .model import (
    Array,
    Coat,
    Image,
    Look,
    Options,
    Sampling,
    Sheet,
    Size,
    Uses,
    are_texture_sets,
    families,
    new_triangles,
    numbered,
    sheets_of_islands,
)

Shares = Callable[[list[Any]], Iterable[tuple[float, float]]]  # of each new image, for a sheet's looks

_REPEATS = 1.05  # an island that spans more of its image than this repeats it
_LEAST_GAIN = 0.02  # of a set's texels. Less is not worth new UVs
_SPARE_BYTES = 0.18  # the share by which a model may grow, where its images keep their format
_PALETTE_MARGINS = 4  # an image that is narrower than so many margins has no room for them
_REASONS = {
    "repeats_images": "they repeat their images",
    "no_gain": "a new layout would not make their images smaller",
    "no_images": "they read no image through the packed UV map",
}


def settled(options: Options) -> dict[str, Any]:
    """The options with what a carry makes of them. Blender lets a script give them out of range."""
    rows = {row["name"]: row for row in _native.options()}
    for name in ("image_quality", "texture_budget"):
        low, high = rows[name]["min"], rows[name]["max"]
        if not low <= options[name] <= high:
            sentence = f" must be from {low:g} to {high:g}, not {options[name]:g}"
            raise refusal("invalid_option", named(name, name), sentence)
    carries = options["carry_textures"] or options["merge_materials"]
    if not (carries and options["texture_budget"] and options["scale_mode"] == "FIT"):
        return {**options, "texture_budget": 0.0}
    if options["group_by"] != "AUTO" or options["merge_materials"]:
        return dict(options)
    return {**options, "group_by": "MATERIAL", "group_layout": "TEXTURE_SETS", "shared_scale": False}


class Budget:
    def __init__(self, coats: list[Coat], options: Options, other_texels: int = 0) -> None:
        """`other_texels` are those of the model's images that no look reads."""
        self._coats, self._options, self._other_texels = coats, options, other_texels
        self._share: float = options["texture_budget"]
        self._merges: bool = options["merge_materials"]
        slots = [looks for coat in coats for looks in coat.looks.values()]
        self._looks: list[Look] = list(dict.fromkeys(look for looks in slots for look in looks))
        self._family = families([*looks, *_images(looks)] for looks in slots)
        self._texels = other_texels + _texels(_images(self._looks))
        self._left: dict[Look, str] = {}  # with the reason
        self._undone: set[int] = set()  # sheets
        self._undone_islands: set[int] = set()
        self._may_undo = False

    def measure(
        self, meshes: list[dict[str, Any]], shares: Shares | None = None
    ) -> tuple[Size, str | None] | None:
        """As `sizes.measure`, with each size a ceiling. The faces that cannot gain are deselected."""
        options = self._options
        is_free = self._is_free_to_shrink(meshes)
        if not self._merges:
            self._leave_hopeless()
        on_sheets = self._looks_on_sheets()
        if not on_sheets or not self._texels:
            return sizes.measure(self._coats, meshes, options)
        sizes.measure(self._coats, meshes, options, with_grains=is_free)
        self._may_undo = is_free and self._share >= 1 and not self._merges
        if self._may_undo:
            ceilings = dict.fromkeys(on_sheets, (_native.limits()["texture_px"],) * 2)
        else:
            ceilings = self._ceilings(on_sheets, shares or _own_shares, is_free)
        for group in (group for mesh in meshes for group in mesh.get("group_table", [])):
            group["texture_size"] = ceilings.get(group["name"])
        return (0, 0) if are_texture_sets(options) else ceilings.get("", (0, 0)), None

    @property
    def leaves_all(self) -> bool:
        return all(look in self._left for look in self._looks)

    def _is_free_to_shrink(self, meshes: list[dict[str, Any]]) -> bool:
        """Whether each texture holds one group alone, so that the library can cut it to fit."""
        options, are_sets = self._options, are_texture_sets(self._options)
        avoids = options["avoid"] != "NONE" and not (
            are_sets and all(it.selected.all() for it in self._coats)
        )
        return (
            (are_sets or options["group_by"] in {"AUTO", "NONE"})
            and (options["tiles"], tuple(options["target_box"])) == (1, (0, 0, 1, 1))
            and not (any(options["texture_size"]) or avoids)
            and not any(np.any(mesh.get(key, False)) for mesh in meshes for key in ("pinned", "tiled"))
        )

    def _leave_hopeless(self) -> None:
        reasons: dict[int, str] = {}
        by_coat = {}
        for coat in self._coats:
            of_slot = np.full(max([coat.slots.max(initial=0), *coat.looks]) + 1, -1)
            for slot, looks in coat.looks.items():
                of_slot[slot] = self._family[looks[0]]
            by_coat[coat] = of_slot[coat.slots]
            if coat.selected.any():
                borders.cut(coat.mesh, by_coat[coat])
                reasons |= {int(of_slot[slot]): why for slot, why in _hopeless_slots(coat).items()}
        members: dict[int, list[Look]] = {}
        for look in self._looks:
            members.setdefault(self._family[look], []).append(look)
        for family, looks in members.items():
            images = _images(looks)
            for look in looks if images else []:
                look.kin = looks  # so that islands which read the same texels of one image can stay stacked
            widest = max((min(image.size) for image in images), default=0)
            is_palette = widest < _PALETTE_MARGINS * self._options["margin_px"]
            if not images:
                reasons[family] = "no_images"
            elif is_palette or (self._share <= 1 and all(image.stays for image in images)):
                reasons.setdefault(family, "no_gain")
        self._left = {look: reasons[family] for family in reasons for look in members[family]}

        joins = are_texture_sets(self._options) and self._options["group_by"] == "MATERIAL"
        firsts = (min(look.name for look in looks) for looks in members.values())
        names = dict(zip(members, numbered(firsts), strict=True))
        deselects = reasons and not self.leaves_all  # the library refuses to pack nothing
        for coat, of_triangle in by_coat.items():
            if deselects:
                coat.mesh["selected"] = coat.selected & ~np.isin(of_triangle, list(reasons))
            if joins:
                used, groups = np.unique(of_triangle, return_inverse=True)
                coat.mesh["groups"] = groups.astype(np.uint32)
                coat.mesh["group_table"] = [{"name": names.get(family, "")} for family in used.tolist()]

    def _looks_on_sheets(self) -> dict[str, list[Look]]:
        found: dict[str, list[Look]] = {}
        are_sets = are_texture_sets(self._options)
        for coat in self._coats:
            groups = coat.mesh["groups"] if are_sets else np.zeros_like(coat.slots)
            for group, slot in np.unique([groups[coat.selected], coat.slots[coat.selected]], axis=1).T:
                for look in (it for it in coat.looks.get(slot, []) if it not in self._left):
                    found.setdefault(coat.mesh["group_table"][group]["name"] if are_sets else "", []).append(
                        look
                    )
        return {name: list(dict.fromkeys(looks)) for name, looks in found.items()}

    def _staying_texels(self) -> int:
        held = {*_images(self._left), *(image for image in _images(self._looks) if image.stays)}
        return self._other_texels + _texels(held)

    def _ceilings(self, on_sheets: dict[str, list[Look]], shares: Shares, is_free: bool) -> dict[str, Size]:
        """What is left of the budget, dealt out by the texels that each sheet's images had."""
        options = self._options
        allowed = self._share * self._texels - self._staying_texels()
        weights = {name: _texels(_images(looks)) for name, looks in on_sheets.items()}
        if allowed <= 0:
            raise self._overspent(self._texels)
        groups = {group["name"] for coat in self._coats for group in coat.mesh.get("group_table", [])}
        ceilings = {}
        for name, looks in on_sheets.items():
            lead = max(_images(looks), key=lambda image: image.texels, default=None)
            if lead is None:
                continue
            tiles = max(options["tiles"], len(lead.sizes), len(groups) * (options["group_layout"] == "TILES"))
            own = allowed * weights[name] / sum(weights.values()) / tiles
            most = own / (sum(width * height for width, height in shares(looks)) or 1)
            size = np.where(options["texture_size"], options["texture_size"], lead.size)
            factor = min(math.sqrt(most / size.prod()), _native.limits()["texture_px"] / size.max())
            is_asked = any(options["texture_size"]) or (not is_free and len(looks) == 1)
            ceilings[name] = sizes.of_share(tuple(size), [min(factor, 1) if is_asked else factor] * 2, True)
        return ceilings

    def undo_too_large(self, result: Mapping[str, Any], uses: Uses) -> bool:
        """Takes back, in `result`, the sheets that gain no texels. Says whether there were any."""
        sheets, losers = Sheet.all(result["report"], self._options), set()
        if self.leaves_all:
            return self._undo(result, uses, set(range(len(sheets))))
        for by_sheet in _kindred(uses) if self._may_undo else []:
            images = _images(look for looks in by_sheet.values() for look in looks)
            freed = _texels(image for image in images if not image.stays)
            new = sum(
                math.prod(sizes.of_share(sheets[sheet].size, share, True))
                for sheet, looks in by_sheet.items()
                for share in _own_shares(looks)
            )
            if new > (1 - _LEAST_GAIN) * freed + (self._share - 1) * _texels(images):
                losers |= set(by_sheet)
        return self._undo(result, uses, losers)

    def undo_too_heavy(
        self,
        result: Mapping[str, Any],
        uses: Uses,
        pictures: Mapping[tuple[Sampling, int], Picture],
        model_bytes: int = 0,
        mesh_growth: Mapping[int, int] = {},
        copies: Mapping[int, int] = {},
    ) -> bool:
        """Likewise for those whose files would make the model much larger, where they keep their format.

        With no `model_bytes` it is only its images. `mesh_growth` has the bytes that each sheet's UVs add,
        and `copies` how many files hold its images, where several do.
        """
        if not self._may_undo or self._options["image_format"] != "SOURCE":
            return False
        old_bytes = {image: len(image.file()) for image in _images(self._looks)}
        offers = []
        for by_sheet in _kindred(uses):
            images = _images(look for looks in by_sheet.values() for look in looks)
            freed = [image for image in images if not image.stays]
            new = [picture for (_, sheet), picture in pictures.items() if sheet in by_sheet]
            growth = sum(file.stat().st_size for picture in new for file in picture.files.values())
            growth -= sum(old_bytes[image] for image in freed)
            growth *= max(copies.get(sheet) or 1 for sheet in by_sheet)
            growth += sum(mesh_growth.get(sheet, 0) for sheet in by_sheet)
            gain = _texels(freed) - sum(picture.texels for picture in new)
            if all(old_bytes[image] for image in images):  # one that was never saved has no size to keep to
                offers.append((growth / max(gain, 1), growth, set(by_sheet)))
        spare = (self._share * (1 + _SPARE_BYTES) - 1) * (model_bytes or sum(old_bytes.values()))
        losers: set[int] = set()
        for _, growth, sheets in sorted(offers, key=lambda offer: offer[0]):
            if growth > spare:
                losers |= sheets
            else:
                spare -= growth
        return self._undo(result, uses, losers)

    def _undo(self, result: Mapping[str, Any], uses: Uses, sheets: set[int]) -> bool:
        self._undone |= sheets
        self._left = {look: "no_gain" for look, sheet in uses if sheet in sheets} | self._left
        undone = np.flatnonzero(np.isin(sheets_of_islands(result, self._options), list(sheets)))
        self._undone_islands.update(undone.tolist())
        for number, coat in enumerate(self._coats):
            islands = np.frombuffer(result["islands"][number], np.int32)
            back = np.isin(islands, undone)
            corners = new_triangles(result, number, coat.mesh)[back]
            new_uv = np.frombuffer(result["uv"][number], np.float32).reshape(-1, 2)
            new_uv[corners] = coat.mesh["uv"].reshape(-1, 2)[coat.mesh["triangles"].reshape(-1, 3)[back]]
            np.frombuffer(result["moved"][number], np.uint8)[corners] = 0
            islands[back] = -1
        return bool(sheets)

    def require_kept(self, pictures: Iterable[Picture]) -> None:
        """The ceilings cannot foresee every tile that a pack fills."""
        spent = self._staying_texels() + sum(picture.texels for picture in pictures)
        if self._texels and spent > self._share * self._texels:
            raise self._overspent(spent)

    def _overspent(self, texels: int) -> Exception:
        share, staying = math.ceil(100 * texels / self._texels) / 100, self._staying_texels() / self._texels
        return refusal(
            "over_budget",
            "The ",
            named("texture_budget", "texture budget"),
            f" is too small: the images would have up to {share:.0%} of the texels. Images that repeat, "
            f"cannot be redrawn or are read through another UV map keep their size, and have {staying:.0%}.",
            figures={"share": share, "staying": staying},
            remedies=[{"texture_budget": 0.0}],
        )

    def revised(self, report: Mapping[str, Any]) -> dict[str, Any]:
        """The report's figures that change, now that some sheets were taken back."""
        if not self._undone:
            return {}
        are_sets = are_texture_sets(self._options)
        groups = [it for sheet, it in enumerate(report["groups"]) if are_sets and sheet not in self._undone]
        return {
            "groups": groups,
            "islands": sum(group["islands"] for group in groups),
            "coverage": sum(group["coverage"] for group in groups) / max(len(groups), 1),
            "texture_size": [max((it["texture_size"][side] for it in groups), default=0) for side in (0, 1)],
            "kept_input": not groups,
        }

    def messages(self, others: list[Message]) -> list[Message]:
        """The others that still hold, and one for each reason to leave some faces alone."""
        found = [
            it
            for it in others
            if it["kind"] != "capped"
            and not (it["islands"] and self._undone_islands.issuperset(it["islands"]))
        ]
        for kind, reason in _REASONS.items():
            if names := sorted({look.name for look, why in self._left.items() if why == kind}):
                sentence = f"The faces of {listed(names)} keep their UVs and images: {reason}."
                remedies = [{"texture_budget": 0.0}]
                found.append(warning(kind, sentence, figures={"materials": names}, remedies=remedies))
        return found


def _images(looks: Iterable[Look]) -> list[Image]:
    return list(dict.fromkeys(sampling.image for look in looks for sampling in look.images.values()))


def _texels(images: Iterable[Image]) -> int:
    return sum(image.texels for image in images)


def _own_shares(looks: list[Look]) -> Iterable[tuple[float, float]]:
    return sizes.shares(looks, True).values()


def _kindred(uses: Uses) -> Iterable[dict[int, list[Look]]]:
    """The looks on each sheet, for each lot of sheets that share old images."""
    family = families([sheet, *_images([look])] for look, sheet in uses)
    found: dict[int, dict[int, list[Look]]] = {}
    for look, sheet in uses:
        found.setdefault(family[sheet], {}).setdefault(sheet, []).append(look)
    return found.values()


def _hopeless_slots(coat: Coat) -> dict[int, str]:
    points: Array = coat.mesh["uv"].reshape(-1, 2)[coat.mesh["triangles"].reshape(-1, 3)]
    if (points == points[0, 0]).all():  # the library refuses such a mesh
        return dict.fromkeys(coat.looks, "no_gain")
    found, islands = {}, borders.islands(coat.mesh)
    for slot, looks in coat.looks.items():
        own = np.flatnonzero((coat.slots == slot) & (islands >= 0))
        own = own[np.argsort(islands[own], kind="stable")]
        starts = np.flatnonzero(np.diff(islands[own], prepend=-1))
        mappings = {it.mapping for look in looks for it in look.images.values() if not it.image.is_tiled}
        for mapping in mappings if len(own) else ():
            mapped = points[own] @ np.array(mapping)[:, :2].T
            low, high = (
                np.minimum.reduceat(mapped.min(axis=1), starts),
                np.maximum.reduceat(mapped.max(axis=1), starts),
            )
            if (high - low).max() > _REPEATS:
                found[slot] = "repeats_images"
    return found
