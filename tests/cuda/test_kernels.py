import re
import sys

import compile_kernels


def test_the_committed_ptx_is_current(emulated):
    emulated(sys.executable, "scripts/gpu/compile_kernels.py", "--check")


def test_the_ptx_rounds_floats_as_the_cpu_does():
    # The emulated driver runs the source, so only this looks at what a real GPU is given.
    operations = set(
        re.findall(r"\b(?:add|sub|mul|div|sqrt|rcp|fma|mad)\.[\w.]*f32", compile_kernels.PTX.read_text())
    )
    assert operations == {f"{name}.rn.f32" for name in ("add", "sub", "mul", "div", "sqrt")}


def test_each_step_matches_the_cpu_and_survives_each_failure(emulated):
    printed = emulated("cargo", "test", "--locked", "--lib", "backend::cuda", "--", "--ignored")
    assert re.search(r"ok\. [1-9]\d* passed", printed)
