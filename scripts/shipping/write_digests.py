#!/usr/bin/env python3
"""Build the wheel, and rewrite the committed digests of its layouts."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox
from shipping import builds

_FINGERPRINTS = Path(__file__).resolve().with_name("fingerprints.py")

if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with builds.importable() as site:
        toolbox.run(toolbox.check_python(), _FINGERPRINTS, "--rewrite", env={"PYTHONPATH": site})
