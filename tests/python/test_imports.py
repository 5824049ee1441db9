"""Dependencies point one way, between files and between folders."""

import ast
import graphlib
import re

import pytest

from toolbox import ROOT


def imported(file, root):
    """The files under `root` that a file imports, inside functions and for type checkers too."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (module(root.joinpath(*each.name.split("."))) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = (file.parents[node.level - 1] if node.level else root).joinpath(
                *(node.module or "").split(".")
            )
            yield from (module(base / each.name) or module(base) for each in node.names)


def module(path):
    files = (path / "__init__.py", path.with_suffix(".py"), path.with_suffix(".pyi"))
    # By the listing, since some file systems would take the class `Plan` for plan.py.
    return next((file for file in files if file.is_file() and file in set(file.parent.iterdir())), None)


def used(file, root):
    """The Rust files under `root` that a file names, apart from its tests."""
    source = re.sub(r"//.*", "", file.read_text(encoding="utf-8").split("#[cfg(test)]\nmod tests {")[0])
    own = file.parent if file.stem in ("mod", "lib") else file.with_suffix("")
    for path, names in re.findall(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^}]*)\})?", source):
        for name in re.findall(r"\w+", names) or ["self"]:
            place = own
            for step in [*path.split("::"), name]:
                inner = {"crate": root, "super": place.parent}.get(step, place / step)
                if step.islower() and (inner.is_dir() or inner.with_suffix(".rs").is_file()):
                    place = inner
            # A folder's mod.rs may share its own items with the files in it.
            if not own.is_relative_to(place):
                yield place / "mod.rs" if place.is_dir() else place.with_suffix(".rs")


def circle(root):
    """Each import counts between the two neighbours, files or folders, where its ends' paths part."""
    graph = graphlib.TopologicalSorter()
    rust = [
        file for file in root.rglob("*.rs") if "tests" not in file.relative_to(root).with_suffix("").parts
    ]
    for file in [*root.rglob("*.py"), *root.rglob("*.pyi"), *rust]:
        for other in set((used if file in rust else imported)(file, root)) - {None, file}:
            ends = (reversed([end, *end.parents]) for end in (file, other))
            graph.add(*next(pair for pair in zip(*ends, strict=False) if pair[0] != pair[1]))
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        return [path.relative_to(root).as_posix() for path in reversed(error.args[1])]
    return []


@pytest.mark.parametrize("folder", ["addon", "python", "scripts", "src"])
def test_no_imports_go_in_a_circle(folder):
    assert not circle(ROOT / folder)


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"a.py": "import b", "b.py": "def later():\n from a import name"}, {"a.py", "b.py"}),
        ({"a/__init__.py": "from . import b", "a/b.py": "from . import name"}, {"a/__init__.py", "a/b.py"}),
        ({"a/x.py": "from ..b import x", "a/y.py": "", "b/x.py": "", "b/y.py": "import a.y"}, {"a", "b"}),
        ({"a/__init__.py": "from . import b", "a/b.py": "from . import c", "a/c.py": "import os"}, set()),
        ({"a.rs": "use crate::b::c::C;", "b/mod.rs": "", "b/c.rs": "use crate::{a, D};"}, {"a.rs", "b"}),
        ({"a/b.rs": "use super::c::C;", "a/c.rs": "fn f() { super::b::f() }"}, {"a/b.rs", "a/c.rs"}),
    ],
)
def test_circles_of_files_and_of_folders_are_found(tmp_path, files, found):
    for name, source in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(source)
    assert set(circle(tmp_path)) == found
