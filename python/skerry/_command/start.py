"""The script that a worker process is started with."""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    # By path, since the folder that holds the package may also hold a numpy for another Python.
    spec = importlib.util.spec_from_file_location("skerry", Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules["skerry"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["skerry"])
    if sys.argv[-1] == "--direct":
        answer = importlib.import_module("skerry._command.direct.request").answer
        importlib.import_module("skerry._command.serving").serve(answer)
    importlib.import_module("skerry._command.inside.serve").serve()
