"""Where the wheel's files are."""

from pathlib import Path

_PREFIX = Path(__file__).parent
PROGRAM = _PREFIX / "bin" / "atomcheck"


def get_include() -> str:
    """The folder for nvcc's -I that holds <atomcheck/atomics.cuh>."""
    return str(_PREFIX / "include")


def get_cmake_dir() -> str:
    """The value of atomcheck_DIR with which CMake's find_package finds this installation."""
    return str(_PREFIX / "lib" / "cmake" / "atomcheck")
