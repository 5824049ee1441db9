"""Packs on several devices in a process of its own, since a process loads one driver for good."""

import ctypes
import hashlib
import json
import logging.handlers
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "scripts"))

import numpy as np

import skerry
from check_gpu import stars


def launches():
    """Since the last call, by the emulator's own count."""
    return ctypes.CDLL("libcuda.so").emulator_set(b"launches", ctypes.c_longlong(0))


def packed(device, islands, pin=False, counted=False, **options):
    mesh = stars(islands)
    if pin:
        mesh["uv"] = skerry.pack(**mesh, mode="STRIP").uv
        options |= {"keep_pinned": True, "pinned": np.arange(len(mesh["uv"])) == 0, "orient": "AUTO"}
    log = logging.handlers.BufferingHandler(capacity=1000)
    logging.getLogger("skerry").handlers = [log]
    logging.getLogger("skerry").setLevel(logging.INFO)
    try:
        result = skerry.pack(**mesh, device=device, **{"effort": "FAST", **options})
    except skerry.PackError as error:
        return {"error": str(error)}
    return {
        "uv": hashlib.sha256(result.uv.tobytes()).hexdigest(),
        "device": [result.report["device"], result.report["gpu"]],
        "log": [f"{record.levelname} {record.getMessage()}" for record in log.buffer],
        "warnings": result.report["warnings"],
        "driver_loaded": "libcuda" in Path("/proc/self/maps").read_text(),
        "launches": launches() if counted else None,
    }


if __name__ == "__main__":
    print(json.dumps([packed(device, **json.loads(sys.argv[1])) for device in sys.argv[2:]]))
