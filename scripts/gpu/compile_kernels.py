#!/usr/bin/env python3
"""Compile kernels/ to the PTX that the library embeds. It needs no GPU and no CUDA toolkit."""

import argparse
import ctypes
import importlib.metadata
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import toolbox

KERNELS = toolbox.ROOT / "kernels"
PTX = KERNELS / "all.ptx"
OPTIONS = [
    "--gpu-architecture=compute_50",  # drivers compile this for every later card
    "--std=c++17",
    "--device-as-default-execution-space",
    # Floats must round as they do on the CPU.
    "--fmad=false",
    "--prec-div=true",
    "--prec-sqrt=true",
    "--ftz=false",
]


def strings(texts: list[str]) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * len(texts))(*(text.encode() for text in texts))


def compiled() -> bytes:
    folder = importlib.metadata.distribution("nvidia-cuda-nvrtc-cu11").locate_file("nvidia/cuda_nvrtc/lib")
    ctypes.CDLL(f"{folder}/libnvrtc-builtins.so.11.8")  # NVRTC looks for it by name alone
    nvrtc = ctypes.CDLL(f"{folder}/libnvrtc.so.11.2")
    program = ctypes.c_void_p()

    def output(kind: str) -> bytes:
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{kind}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{kind}")(program, text)
        return text.value

    files = {path.name: path.read_text(encoding="utf-8") for path in sorted(KERNELS.glob("*.cu"))}
    source = files.pop("all.cu").encode()
    included = (len(files), strings(list(files.values())), strings(list(files)))
    failed = nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"all.cu", *included)
    failed = failed or nvrtc.nvrtcCompileProgram(program, len(OPTIONS), strings(OPTIONS))
    if (log := output("ProgramLog").decode().strip()) or failed:
        sys.exit(f"NVRTC did not compile the kernels cleanly (status {failed}):\n{log}")
    return output("PTX")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the PTX is stale")
    check = parser.parse_args().check
    if sys.platform != "linux":
        sys.exit("The kernels are compiled on Linux")
    toolbox.continue_in(toolbox.check_python())
    ptx = compiled()
    if not check:
        PTX.write_bytes(ptx)
    elif not PTX.exists() or PTX.read_bytes() != ptx:
        sys.exit(f"{PTX} is stale: run scripts/gpu/compile_kernels.py")


if __name__ == "__main__":
    main()
