"""Batch cryptography, private set intersection and garbled circuits, on CPU or NVIDIA GPU.

There is a function for each `hushgrid` command, and its flags are keyword arguments:

>>> keys = keygen("p256", 2)
>>> signatures = sign("p256", keys.secret, ["pay 10", "pay 20"])
>>> verify("p256", keys.public, signatures, ["pay 10", "pay 99"]).tolist()
[True, False]

A column is a list of `bytes`, a `uint8` matrix on the host or a GPU, an Arrow array or `Rows`.
One `bytes` stands for every row. A bad row gets its own status and never affects another.
"""

from . import groth16, group, index, kzg, records
from ._align import Hit, align
from ._arithmetic import add, ecdh, field, hash_to_curve, mul
from ._errors import DeviceError, Error, GuardError, InputError, PeerError, RowError
from ._handshake import Handshake, handshake
from ._link import connect, identity, listen
from ._linkage import Linkage, RuleCheck, linkage
from ._measure import Measurement, measure
from ._native import VERSION as __version__
from ._native import Link
from ._pairings import aggregate, pairing, pairing_check, target_pow, verify_aggregate
from ._points import Points
from ._programs import Port, Program, circuit, compile, eval, run
from ._psi import Intersection, psi
from ._queue import AsyncQueue, Queue
from ._rows import Rows
from ._signatures import Keys, Recovered, keygen, public, recover, sign, verify
from ._sums import msm, points
from ._tools import bench, curves, demo, devices, warmup

__all__ = [
    "AsyncQueue",
    "DeviceError",
    "Error",
    "GuardError",
    "Handshake",
    "Hit",
    "InputError",
    "Intersection",
    "Keys",
    "Link",
    "Linkage",
    "Measurement",
    "PeerError",
    "Points",
    "Port",
    "Program",
    "Queue",
    "Recovered",
    "RowError",
    "Rows",
    "RuleCheck",
    "__version__",
    "add",
    "aggregate",
    "align",
    "bench",
    "circuit",
    "compile",
    "connect",
    "curves",
    "demo",
    "devices",
    "ecdh",
    "eval",
    "field",
    "groth16",
    "group",
    "handshake",
    "hash_to_curve",
    "identity",
    "index",
    "keygen",
    "kzg",
    "linkage",
    "listen",
    "measure",
    "msm",
    "mul",
    "pairing",
    "pairing_check",
    "points",
    "psi",
    "public",
    "records",
    "recover",
    "run",
    "sign",
    "target_pow",
    "verify",
    "verify_aggregate",
    "warmup",
]
