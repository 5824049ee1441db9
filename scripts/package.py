#!/usr/bin/env python3
"""Build the Blender extension, dist/skerry-VERSION-SYSTEM.zip, and the wheel inside it.

With no arguments it builds for this machine. On Linux it can also build for the other systems,
with tools that it fetches through micromamba.
"""

import argparse

from shipping import builds, systems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", metavar="SYSTEM", help=f"{', '.join(systems.ALL)}, or all")
    parser.add_argument("--source", action="store_true", help="also write the source package for pip")
    asked = parser.parse_args()
    names = asked.systems or [systems.here().name]
    if unknown := set(names) - {*systems.ALL, "all"}:
        parser.error(f"no such system: {', '.join(sorted(unknown))}. Choose from {', '.join(systems.ALL)}")
    chosen = [system for name, system in systems.ALL.items() if name in names or "all" in names]
    if systems.here() != systems.LINUX and chosen != [systems.here()]:
        parser.error("only Linux can build for other systems")
    for system in chosen:
        print(builds.build(system).extension)
    if asked.source:
        print(builds.build_source())


if __name__ == "__main__":
    main()
