"""The holecopy command. It runs the same code as the binary."""

import os
import signal
import sys

from holecopy import _native


def main() -> int:
    """Run the command in this process, and return its exit status."""
    # Python's handler only sets a flag, which nothing would look at until the command ends.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # If stderr is closed, a copy could get its number, and with it our messages.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(spare)
    return _native.command([os.fsencode(argument) for argument in sys.argv])


if __name__ == "__main__":
    sys.exit(main())
