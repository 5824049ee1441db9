#!/usr/bin/env python3
"""Write THIRD-PARTY-LICENSES, which every wheel and zip carries. Run it when Cargo.lock changes.

It runs on Linux. The crates' own texts are found by cargo-bundle-licenses, which is built on first use.
"""

import argparse
import collections
import json
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from toolbox import ROOT

NOTICES = ROOT / "THIRD-PARTY-LICENSES"
_TOOL = "cargo-bundle-licenses@5.0.0"
_MISSING = "NOT FOUND"  # what it gives for a crate that was published without the text
_RULE = "=" * 79
_INTRODUCTION = """\
Skerry's native module is built from the software below, which is used under
the licences that follow each group of names. Where its authors offer a choice
of licences, one is given. This file is written by scripts/shipping/write_licences.py.
"""


def crates() -> Iterator[tuple[str, str]]:
    """A heading and a licence's text, for what Cargo.lock links on any system."""
    folder = toolbox.CACHE / "licences"
    toolbox.run("cargo", "install", "--quiet", "--debug", "--locked", "--root", folder, _TOOL)
    tool = folder / "bin" / "cargo-bundle-licenses"
    found = toolbox.output(tool, "--format", "json", "--features", "python", env={"RUST_LOG": "error"})
    for crate in json.loads(found)["third_party_libraries"]:
        name = f"{crate['package_name']} v{crate['package_version']}"
        texts = {licence["license"]: licence["text"] for licence in crate["licenses"]}
        # Of a choice, the first is MIT's own text, which is short and names the authors.
        choices = sorted(texts, key=lambda kind: (texts[kind] == _MISSING, kind != "MIT", kind))
        for kind in choices if " AND " in crate["license"] else choices[:1]:
            text = texts[kind]
            if text == _MISSING:
                holders = f"the authors of {crate['package_name']}, {crate['repository']}"
                text = _standard(kind).replace("<year> <copyright holders>", holders)
            yield f"{name} ({kind})", text


def runtimes() -> Iterator[tuple[str, str]]:
    """The same for what the compiler and the linker add."""
    yield "Rust's standard library, by the Rust Project Contributors (Apache-2.0)", _standard("Apache-2.0")
    yield "The Unicode tables of Rust's standard library (Unicode-3.0)", _standard("Unicode-3.0")
    zig = next(toolbox.build_python().parent.parent.glob("lib/*/site-packages/ziglang"))
    files = {
        "Zig's runtime, in builds made on Linux (MIT)": zig / "LICENSE",
        "LLVM's libunwind, in builds made on Linux": zig / "lib/libunwind/LICENSE.TXT",
        "The mingw-w64 runtime, in builds for Windows made on Linux": zig / "lib/libc/mingw/COPYING",
    }
    for heading, file in files.items():
        yield heading, file.read_text(encoding="utf-8")


def _standard(kind: str) -> str:
    folder = Path(toolbox.output("rustc", "--print", "sysroot").strip()) / "share/doc/rust/licenses"
    return (folder / f"{kind}.txt").read_text(encoding="utf-8")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    if sys.platform != "linux":
        sys.exit("The licences are gathered on Linux, where every linker is at hand")
    users = collections.defaultdict(list)
    for heading, text in (*crates(), *runtimes()):
        users["\n".join(line.rstrip() for line in text.splitlines()).strip("\n")].append(heading)
    sections = ["\n".join([_RULE, *headings, _RULE, "", text, ""]) for text, headings in users.items()]
    NOTICES.write_text("\n".join([_INTRODUCTION, *sections]), encoding="utf-8")
    print(NOTICES)


if __name__ == "__main__":
    main()
