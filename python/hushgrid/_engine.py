"""The engines that calls share."""

import os
import sys
import threading

from . import _native
from ._errors import InputError

_native.set_python_path([os.path.abspath(folder) for folder in sys.path if folder])

# A forked child has none of its parent's threads, so it neither uses nor frees their engines.
_engines: dict[tuple[int, str, int | None], _native.Engine] = {}
_locks: dict[int, threading.Lock] = {}


def engine(device: str = "auto", threads: int | None = None) -> _native.Engine:
    """This process's engine for a device. It keeps its threads, kernels and tables until exit."""
    key = (os.getpid(), device.lower(), threads)
    if key not in _engines:
        with _locks.setdefault(os.getpid(), threading.Lock()):
            if key not in _engines:
                _engines[key] = _native.Engine(device, _checked(threads))
    return _engines[key]


def garbling(schedule: str, device: str, threads: int | None) -> _native.Garbling:
    """How to garble. Each job starts its own threads."""
    return _native.Garbling(schedule, device, _checked(threads))


def _checked(threads: int | None) -> int | None:
    if threads is not None and threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}")
    return threads
