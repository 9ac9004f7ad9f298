"""Starts the `streamfuse` command, which is a C++ program inside the package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "_native/streamfuse", ["streamfuse", *sys.argv[1:]])


if __name__ == "__main__":
    main()
