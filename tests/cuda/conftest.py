import os
import subprocess
import sys

import pytest

import emulate_cuda
from toolbox import ROOT


@pytest.fixture(scope="session")
def emulated():
    """Runs a command with the emulated driver, and returns what it printed."""
    if not emulate_cuda.CAN_RUN:
        pytest.skip(emulate_cuda.NEEDS)
    driver = emulate_cuda.environment()

    def run(*command, **variables):
        env = {**os.environ, **driver, **{name: str(value) for name, value in variables.items()}}
        done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
        sys.stderr.write(done.stderr)
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run
