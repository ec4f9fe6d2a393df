"""The engines that calls share."""

import os
import sys
import threading
from numbers import Integral

from . import _native
from ._errors import InputError


def _installed_folders() -> list[str]:
    """Where NVRTC's wheel may be. `python -m` puts the working folder on the path; leave it out."""
    beside = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    try:
        working = os.getcwd()
    except OSError:
        working = beside
    folders = [os.path.realpath(folder) for folder in sys.path if os.path.isabs(folder)]
    return [folder for folder in folders if folder != working or folder == beside]


_native.set_python_path(_installed_folders())

# A forked child has none of its parent's threads, so it neither uses nor frees their engines.
_engines: dict[tuple[int, str, int | None], _native.Engine] = {}
_locks: dict[int, threading.Lock] = {}


def engine(device: str = "auto", threads: int | None = None) -> _native.Engine:
    """This process's engine for a device. It keeps its threads, kernels and tables until exit."""
    key = (os.getpid(), str.lower(device), threads)
    if key not in _engines:
        with _locks.setdefault(os.getpid(), threading.Lock()):
            if key not in _engines:
                _engines[key] = _native.Engine(device, _checked(threads))
    return _engines[key]


def garbling(
    protocol: str, security: str, schedule: str, device: str, threads: int | None
) -> _native.Garbling:
    """How to run a circuit. Each job starts its own threads."""
    return _native.Garbling(protocol, security, schedule, device, _checked(threads))


def _checked(threads: int | None) -> int | None:
    if threads is not None and not (isinstance(threads, Integral) and int(threads) >= 1):
        raise InputError(f"threads must be at least 1, not {threads!r}")
    return threads
