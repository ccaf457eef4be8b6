"""The atomcheck command."""

import os
import sys

from ._program import PROGRAM


def main() -> None:
    # The program takes this process over, so that signals and the exit code are its own.
    os.execv(PROGRAM, ["atomcheck", *sys.argv[1:]])


if __name__ == "__main__":
    main()
