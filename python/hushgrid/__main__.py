"""The `hushgrid` command."""

import signal
import sys

from . import _native
from ._tools import LAUNCHER


def main() -> int:
    """Run the command line, and return its exit code."""
    # Python's handler would wait until the command had finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["hushgrid", *sys.argv[1:]], LAUNCHER)


if __name__ == "__main__":
    sys.exit(main())
