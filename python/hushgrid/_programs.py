"""Compiling C, and running programs and circuits."""

import json
import math
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _native
from ._audit import audited
from ._engine import garbling
from ._errors import InputError, checked
from ._operation import FilePath


class Port(NamedTuple):
    """A value: its name, who gives or learns it ("a", "b" or "both"), and its width in bits."""

    name: str
    party: str
    bits: int


class Program:
    """A circuit with named inputs and outputs. `compile` and `circuit` make one."""

    def __init__(self, loaded: _native.Program) -> None:
        self._loaded = loaded

    @property
    def and_gates(self) -> int:
        """The number of AND gates, each of which sends 32 bytes garbled, and 0.55 shared."""
        return self._loaded.and_gates

    @property
    def inputs(self) -> list[Port]:
        """What each party gives."""
        return [Port(*port) for port in self._loaded.inputs]

    @property
    def outputs(self) -> list[Port]:
        """What each party learns."""
        return [Port(*port) for port in self._loaded.outputs]

    @property
    def explanation(self) -> str | None:
        """After `compile(explain=True)`: what each loop became, and the most costly lines."""
        return self._loaded.explanation

    @checked
    def save(self, file: FilePath) -> None:
        """Write a C program's compiled file, which `circuit` and the command read."""
        self._loaded.save(file)

    def describe(self, link: str = "1Gbit,20ms") -> str:
        """What `hushgrid circuit` prints: the depth, and each protocol's cost on such a link."""
        return self._loaded.describe(link)

    def to_bristol(self) -> str:
        """The circuit in Bristol Fashion."""
        return self._loaded.bristol()


@checked
def compile(
    program: FilePath | None = None,
    *,
    source: str | None = None,
    entry: str | None = None,
    defines: Mapping[str, object] | None = None,
    includes: Sequence[FilePath] = (),
    unwind: int | None = None,
    loops: Literal["parallel", "sequential", "unrolled"] | None = None,
    explain: bool = False,
) -> Program:
    """Compile a C file, or C `source`. `defines` are macros, and `includes` folders to search."""
    settings = (
        (
            entry,
            [f"{name}={value}" for name, value in (defines or {}).items()],
            [os.fspath(folder) for folder in includes],
        ),
        _count("unwind", unwind),
        loops or "parallel",
        bool(explain),
    )
    if program is not None and source is None:
        if not os.fspath(program).lower().endswith(".c"):
            raise InputError("a C file's name ends in .c; give a program's text as source=")
        return Program(_native.Program.compile(os.fspath(program), *settings))
    if program is None and source is not None:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "source.c")
            file.write_bytes(source.encode())
            return Program(_native.Program.compile(os.fspath(file), *settings))
    raise InputError("give either a file or source")


@checked
def circuit(
    file: FilePath,
    *,
    fmt: FilePath | None = None,
    split: int | None = None,
    msb_first: bool = False,
    reveal: Literal["both", "a", "b"] = "both",
) -> Program:
    """Read a compiled file, or a circuit in Bristol or SHDL. The options are the command's."""
    names = None if fmt is None else os.fspath(fmt)
    wiring = (names, _count("split", split), bool(msb_first), reveal or "both")
    return Program(_native.Program.read(os.fspath(file), *wiring))


@audited("run")
@checked
def run(
    program: Program | FilePath,
    party: Literal["a", "b"],
    input: Mapping[str, Any],
    *,
    link: _native.Link | None = None,
    other: Mapping[str, Any] | None = None,
    protocol: Literal["auto", "garble", "share"] = "auto",
    security: Literal["semi-honest", "dual-execution"] = "semi-honest",
    schedule: str = "auto",
    audit: FilePath | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> dict[str, Any]:
    """Run a program with a peer, who sees none of `input`, and return this party's outputs.

    Each party also gives the public inputs.
    Values go by their C names; arrays are lists and structs are dicts. Give a `link` to the peer,
    or the `other` party's input to play both sides.
    """
    theirs = None if other is None else _json(other)
    how = garbling(protocol, security, schedule, device, threads)
    return dict(
        _with_floats(json.loads(_loaded(program).run(party, _json(input), theirs, link, how)))
    )


@checked
def eval(program: Program | FilePath, input: Mapping[str, Any]) -> dict[str, Any]:
    """Run a program in the clear, on both parties' inputs."""
    return dict(_with_floats(json.loads(_loaded(program).evaluate(_json(input)))))


def _count(name: str, value: object) -> int | None:
    if value is None:
        return None
    if not str(value).isdecimal() or int(str(value)) >= 1 << 64:
        raise InputError(f"{name} is a whole number, not {value!r}")
    return int(str(value))


def _loaded(program: Program | FilePath) -> _native.Program:
    return (program if isinstance(program, Program) else circuit(program))._loaded


def _json(values: Mapping[str, Any]) -> str:
    return json.dumps(_plain(values))


def _with_floats(value: Any) -> Any:
    """JSON has no numbers for infinities and NaN, so they travel as words."""
    if isinstance(value, dict):
        return {name: _with_floats(member) for name, member in value.items()}
    if isinstance(value, list):
        return [_with_floats(item) for item in value]
    return float(value) if value in ("inf", "-inf", "nan") else value


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {name: _plain(member) for name, member in value.items()}
    if isinstance(value, list | tuple | bytes | bytearray):
        return [_plain(item) for item in value]
    if not isinstance(value, int | float | str | None):
        raise InputError(f"an input cannot be a {type(value).__name__}")
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    # JSON's readers round larger numbers.
    return hex(value) if isinstance(value, int) and value >= 1 << 64 else value
