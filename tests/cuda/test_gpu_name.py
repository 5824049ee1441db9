import sys

ASK = """
from skerry import PackError, _native
try:
    print(_native.gpu_name())
except PackError as error:
    print(error)
"""


def test_the_gpu_is_named_or_else_the_failure(emulated):
    assert emulated(sys.executable, "-c", ASK) == "Emulated GPU\n"
    assert "while starting the GPU" in emulated(sys.executable, "-c", ASK, SKERRY_EMULATOR_FAIL=1)
