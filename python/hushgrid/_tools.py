"""The commands that describe, prepare and measure the machine. Each runs in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ._errors import DeviceError, InputError
from ._operation import FilePath

_START = (
    f"import sys; sys.path.append({str(Path(__file__).absolute().parents[1])!r}); "
    "from hushgrid.__main__ import main; sys.exit(main())"
)
# The words that start the command from this very copy of the package, in any working folder.
LAUNCHER = [sys.executable, "-P", "-c", _START]


def command(*words: FilePath, **flags: object) -> subprocess.CompletedProcess[str]:
    """Run `hushgrid`, and raise unless it came to an answer."""
    given = {name: value for name, value in flags.items() if value is not None}
    line = [f"--{name}={value}" for name, value in given.items()]
    ended = subprocess.run(
        [*LAUNCHER, *words, *line],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    # Python itself exits with 1 if it cannot start the command.
    if ended.returncode == 0 or (ended.returncode == 1 and ended.stdout):
        return ended
    cause = ended.stderr.strip().removeprefix("error: ") or f"exit code {ended.returncode}"
    raise (InputError if ended.returncode == 2 else DeviceError)(cause)


def curves() -> list[str]:
    """The names of the curves. Some need `insecure=True`."""
    return [line.split()[0] for line in command("curves").stdout.splitlines()[1:]]


def devices() -> str:
    """The CPU and GPUs that were found, and how to mend what is missing."""
    return command("devices").stdout


def warmup(*curves: FilePath, device: str = "auto", insecure: bool = False) -> str:
    """Compile the GPU kernels of these curves, or of the usual ones, and say what was done."""
    words = [f"--curve={os.fspath(curve)}" for curve in curves] + ["--insecure"] * insecure
    return command("warmup", *words, device=device).stdout


def bench(
    *names: str,
    rows: int | None = None,
    link: str | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> list[dict[str, Any]]:
    """Run benchmarks such as "verify/p256". Each figure has a name, device, scope, value and unit.

    With a `link` such as "1Gbit,20ms", two parties run through a link of that speed.
    """
    ended = command("bench", "--json", *names, rows=rows, link=link, device=device, threads=threads)
    return [json.loads(line) for line in ended.stdout.splitlines()]


def demo(*, device: str = "auto", threads: int | None = None) -> bool:
    """Run the sample jobs, print what they did, and return whether every answer was right."""
    ended = command("demo", device=device, threads=threads)
    print(ended.stdout, end="")
    return ended.returncode == 0
