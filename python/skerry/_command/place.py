"""Where a model and its side files are staged, and where they end up.

Whatever lies in `Place.here` is published at the same place relative to the output, so the relative
paths that an exporter writes are still right afterwards.
"""

import itertools
import os
import re
from pathlib import Path


class Place:
    def __init__(self, stage: Path, source: Path, final: Path, images: str | None, read: set[Path]) -> None:
        self.final = final
        self.stage = stage
        self.images_chosen = images is not None
        self.image_files: dict[str, list[Path]] = {}  # by the image's name, once published
        parent = Path(images) if images else final.parent
        in_place = final.exists() and final.samefile(source)

        def is_free(stem: str) -> bool:
            """Side files that the input uses are never replaced, since other models may share them."""
            paths = [parent / _image_folder(stem, final)]
            if side_suffix := {".obj": ".mtl", ".gltf": ".bin"}.get(final.suffix.lower()):
                paths.append(final.with_name(stem + side_suffix))
            existing = [path for path in paths if path.exists()]
            return not any(in_place or any(file.is_relative_to(path) for file in read) for path in existing)

        first = final.stem.replace('"', "%22")  # readers of .mtl files take a quote for no part of a path
        stems = itertools.chain([first], (f"{first}-{number}" for number in itertools.count(2)))
        stem = next(filter(is_free, stems))
        self.images = Path(os.path.relpath(parent / _image_folder(stem, final), final.parent))
        # Deep enough that a path that climbs out of the output's folder stays in the stage.
        self.here = stage.joinpath("files", *["_"] * self.images.parts.count(".."))
        self.here.mkdir(parents=True)
        self.staged = self.here / (stem + final.suffix.lower())

    def in_stage(self, path: Path) -> Path:
        """A path that is to `here` as `path` is to the output's folder."""
        if path.drive != self.final.drive:
            return path
        return Path(os.path.normpath(self.here / os.path.relpath(path, self.final.parent)))

    def published(self, path: Path) -> Path:
        return Path(os.path.normpath(self.final.parent / os.path.relpath(path, self.here)))

    def relative(self, path: Path) -> str:
        """As the output is to name a file."""
        is_near = path.drive == self.final.drive
        return Path(os.path.relpath(path, self.final.parent) if is_near else path).as_posix()

    def image_folder(self) -> Path:
        """In the stage."""
        folder = Path(os.path.normpath(self.here / self.images))
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def moves(self) -> list[tuple[Path, Path]]:
        """Each staged file with its final place. The model is last."""
        files = sorted(file for file in (self.stage / "files").rglob("*") if file.is_file())
        side_files = [(file, self.published(file)) for file in files if file != self.staged]
        return [*side_files, (self.staged, self.final)]

    def require_room(self) -> None:
        """Exporters overlook a write that failed, but a file that was cut short cannot grow either."""
        for file in filter(Path.is_file, (self.stage / "files").rglob("*")):
            size = file.stat().st_size
            with file.open("ab", buffering=0) as stream:
                stream.write(b"\0")
                stream.truncate(size)

    def beside(self) -> Path:
        """A hidden name in the output's own folder, for a format that stores absolute paths too."""
        return self.stage.with_suffix(self.final.suffix.lower())


def _image_folder(stem: str, final: Path) -> str:
    return f"{stem}_{final.suffix[1:].lower()}_textures"  # chair.obj and chair.fbx may lie side by side


def free_stem(name: str, taken: set[str]) -> str:
    """One that every system allows, and that no other in `taken` has."""
    stem = re.sub(r"[^\w-]+", "_", name).strip("_")[:60] or "image"
    stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    stem = next(each for each in stems if each.casefold() not in taken)
    taken.add(stem.casefold())
    return stem
