"""The systems that Skerry is built for."""

import platform
import sys
from typing import NamedTuple


class System(NamedTuple):
    name: str  # as Blender's manifest spells it
    target: str  # Rust's, when it is built on Linux
    wheel_glob: str

    def zip_name(self, version: str) -> str:
        return f"skerry-{version}-{self.name.replace('-', '_')}.zip"


LINUX = System("linux-x64", "x86_64-unknown-linux-gnu", "skerry-*linux*_x86_64.whl")
WINDOWS = System("windows-x64", "x86_64-pc-windows-gnullvm", "skerry-*-win_amd64.whl")
MAC = System("macos-arm64", "aarch64-apple-darwin", "skerry-*-macosx_*_arm64.whl")
INTEL_MAC = System("macos-x64", "x86_64-apple-darwin", "skerry-*-macosx_*_x86_64.whl")
ALL = {system.name: system for system in (LINUX, WINDOWS, MAC, INTEL_MAC)}

_BY_MACHINE = {
    ("linux", "x86_64"): LINUX,
    ("win32", "AMD64"): WINDOWS,
    ("darwin", "arm64"): MAC,
    ("darwin", "x86_64"): INTEL_MAC,
}


def here() -> System:
    machine = (sys.platform, platform.machine())
    if machine not in _BY_MACHINE:
        sys.exit(f"The extension is built on {', '.join(ALL)}, not on {' '.join(machine)}")
    return _BY_MACHINE[machine]
