"""The native module, built from crates/python. Only `Link` is public."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeAlias, final

_Path: TypeAlias = str | os.PathLike[str]
_Pairs: TypeAlias = Sequence[tuple[str, str]]
_Port: TypeAlias = tuple[str, str, int]
_Ending: TypeAlias = tuple[bytes | None, str | None, int, int, int]

_Table: TypeAlias = _Path | tuple[str, bytes]
_Other: TypeAlias = tuple[_Table, Sequence[str]] | None
_Rules: TypeAlias = tuple[object, Sequence[Sequence[str]], int | None, bool]
_Account: TypeAlias = tuple[int, int, list[int]]

KEY_CLEANING: int
VERSION: str

def main(arguments: Sequence[str], launcher: Sequence[str]) -> int: ...
def set_python_path(folders: Sequence[str]) -> None: ...
def status_text(code: int) -> str: ...
def identity(file: _Path) -> str: ...

@final
class Engine:
    def __new__(cls, device: str, threads: int | None) -> Self: ...
    @property
    def device_used(self) -> str: ...

@final
class Memory:
    def __buffer__(self, flags: int, /) -> memoryview: ...

@final
class Cells:
    @staticmethod
    def copied(items: Sequence[object]) -> Cells | None: ...
    @staticmethod
    def repeated(cell: bytes) -> Cells: ...
    @staticmethod
    def fixed(data: Any, width: int) -> Cells: ...
    @staticmethod
    def variable(data: Any, offsets: Any) -> Cells: ...

@final
class Tensor:
    def __new__(cls, capsule: object) -> Self: ...
    @property
    def card(self) -> int: ...
    @property
    def width(self) -> int: ...
    def fetch(self, engine: Engine) -> Memory: ...
    def capsule(self) -> object: ...

@final
class Operation:
    def __new__(cls, name: str, settings: _Pairs) -> Self: ...
    @property
    def inputs(self) -> list[str]: ...
    @property
    def roles(self) -> list[tuple[str, str | None]]: ...
    def taking(self, columns: int) -> Operation: ...
    @staticmethod
    def is_by_row(name: str) -> bool: ...
    @property
    def outputs(self) -> list[str]: ...
    def warning(self, inputs: Sequence[Cells]) -> str | None: ...
    def run(
        self, engine: Engine, inputs: Sequence[Cells]
    ) -> tuple[Memory, list[tuple[Memory, int | None, bytes | None]]]: ...
    def run_on_card(
        self, engine: Engine, inputs: Sequence[Cells | Tensor]
    ) -> tuple[Memory, list[Tensor]] | None: ...

@final
class Ticket:
    def is_done(self) -> bool: ...
    def wait(self) -> None: ...
    def answer(self) -> tuple[int, list[bytes]]: ...

@final
class Queue:
    def __new__(
        cls, engine: Engine, operation: Operation, batch_size: int, delay: float, capacity: int
    ) -> Self: ...
    def submit(self, cells: Sequence[bytes]) -> Ticket: ...

@final
class Link:
    """The way to a peer, for one job. `hushgrid.listen` and `hushgrid.connect` make one."""

    @staticmethod
    def _open(
        address: str,
        listens: bool,
        trust: tuple[_Path | None, ...],
        timeout: float,
        connections: int,
        proxy: str | None,
    ) -> Link: ...
    @property
    def port(self) -> int | None:
        """The port that a listener took, which tells what was picked for port 0. Else None."""
    @property
    def _peer(self) -> str | None: ...
    @property
    def _has_met(self) -> bool: ...

@final
class Audit:
    def __new__(
        cls,
        log: _Path,
        command: str,
        peer: str | None,
        settings: str,
        input: _Path | None,
        files: Sequence[_Path],
    ) -> Self: ...
    def end(self, exit: int, had_met: bool) -> None: ...

@final
class Conversation:
    def __new__(cls, link: Link, name: str, settings: _Pairs) -> Self: ...
    @property
    def listens(self) -> bool: ...
    def exchange(self, message: bytes) -> bytes: ...
    def end(self, went_well: bool) -> None: ...

@final
class Matching:
    @property
    def row_numbers(self) -> bytes | None: ...
    @property
    def shared_keys(self) -> int | None: ...
    @property
    def sent(self) -> list[tuple[str, list[str | None]]]: ...
    @property
    def counts(self) -> list[tuple[str, int]]: ...
    @property
    def protocol(self) -> str: ...
    @property
    def security(self) -> str: ...
    @property
    def warnings(self) -> list[str]: ...

def digests(table: _Table, settings: object) -> tuple[Memory, int, str | None, list[str]]: ...
def intersect(
    engine: Engine,
    table: _Table,
    other: _Other,
    asked: tuple[object, Sequence[str]],
    link: Link | None,
    output: _Path | None,
) -> Matching: ...
def build_index(
    engine: Engine, table: _Table, settings: object, secret: _Path, output: _Path, query_keys: int
) -> tuple[list[tuple[str, int]], list[str]]: ...
def query_index(
    engine: Engine,
    table: _Table,
    settings: object,
    indexes: Sequence[_Path],
    server: tuple[str, _Path, str, float, str | None],
    output: _Path | None,
) -> tuple[bytes, list[tuple[str, int]], list[str]]: ...

@final
class IndexServer:
    def __new__(
        cls,
        engine: Engine,
        secret: _Path,
        address: str,
        trust: tuple[_Path, Sequence[str]],
        limits: tuple[int | None, _Path | None, float],
        warn: Callable[[str], object],
    ) -> Self: ...
    @property
    def port(self) -> int: ...
    def close(self) -> tuple[int, int, int, int]: ...

@final
class Totals:
    columns: list[str]
    places: list[int]
    rows: list[tuple[str | None, int, list[str]]] | None
    counts: list[tuple[str, int]]
    warnings: list[str]

def measure(
    engine: Engine,
    table: _Table,
    other: _Other,
    asked: object,
    link: Link | None,
    output: _Path | None,
) -> Totals: ...

@final
class Bucket:
    @staticmethod
    def cut(
        engine: Engine, table: _Table, asked: object, buckets: int
    ) -> tuple[list[bytes], Any, tuple[int, str | None, list[str]]]: ...
    @staticmethod
    def heading(columns: object) -> object: ...
    def __new__(
        cls, engine: Engine, asked: object, heading: object, parts: Sequence[object]
    ) -> Self: ...
    def account(self) -> _Account: ...
    def check(self, accounts: Sequence[_Account]) -> str | None: ...
    def agree(self, link: Link, keys: int) -> int: ...
    def share(
        self, engine: Engine, link: Link, keys: int, buckets: int
    ) -> tuple[bytes, int, int]: ...
    def conclude(
        self, engine: Engine, link: Link, keys: int, shares: Sequence[bytes]
    ) -> Totals: ...

@final
class Links:
    rows: bytes
    shows_rule: bool
    counts: list[tuple[str, int]]
    warnings: list[str]

def linkage(
    engine: Engine,
    table: _Table,
    other: _Other,
    asked: _Rules,
    link: Link | None,
    output: _Path | None,
) -> Links: ...
def check_rules(
    engine: Engine, table: _Table, asked: _Rules, peer_rows: int | None
) -> tuple[list[tuple[str, int, float, int, float]], float, list[str]]: ...

@final
class Garbling:
    def __new__(
        cls, protocol: str, security: str, schedule: str, device: str, threads: int | None
    ) -> Self: ...

@final
class Comparison:
    @staticmethod
    def edit(alphabet: str, max_distance: int | None) -> Comparison: ...
    @staticmethod
    def local(
        matrix: _Path | None, scores: tuple[int | None, int | None], gaps: tuple[int, int]
    ) -> Comparison: ...
    def read(self, text: bytes | _Path, record: str | None) -> Symbols: ...

@final
class Symbols:
    @property
    def warnings(self) -> list[str]: ...
    def compare(self, theirs: Symbols | None, link: Link | None, garbling: Garbling) -> int: ...
    def search(
        self, theirs: Collection | None, top: int, link: Link | None, garbling: Garbling
    ) -> list[tuple[int, int]]: ...

@final
class Collection:
    def __new__(cls, alphabet: str, text: bytes | _Path) -> Self: ...
    @property
    def warnings(self) -> list[str]: ...
    def serve(
        self, theirs: Symbols | None, top: int, link: Link | None, garbling: Garbling
    ) -> None: ...

@final
class Program:
    @staticmethod
    def compile(
        file: str,
        source: tuple[str | None, Sequence[str], Sequence[str]],
        unwind: int | None,
        loops: str,
        explains: bool,
    ) -> Program: ...
    @staticmethod
    def read(
        file: str, fmt: str | None, split: int | None, msb_first: bool, reveal: str
    ) -> Program: ...
    @property
    def explanation(self) -> str | None: ...
    @property
    def and_gates(self) -> int: ...
    @property
    def inputs(self) -> list[_Port]: ...
    @property
    def outputs(self) -> list[_Port]: ...
    def describe(self, link: str) -> str: ...
    def bristol(self) -> str: ...
    def save(self, path: _Path) -> None: ...
    def evaluate(self, inputs: str) -> bytes: ...
    def run(
        self, party: str, ours: str, theirs: str | None, link: Link | None, garbling: Garbling
    ) -> bytes: ...

@final
class Authority:
    def __new__(cls, folder: _Path, is_new: bool) -> Self: ...
    def issue(self, engine: Engine, member: str | None, count: int, file: _Path) -> str: ...
    def revoke(self, members: Sequence[str], list: _Path) -> None: ...
    def members(self) -> list[tuple[str, bool]]: ...

@final
class Rendezvous:
    def __new__(cls, address: str, listens: bool, timeout: float, proxy: str | None) -> Self: ...
    @property
    def port(self) -> int | None: ...

@final
class Member:
    def __new__(cls, file: _Path) -> Self: ...
    def supply(self) -> tuple[str, int, int, int]: ...
    def apply(self, list: _Path) -> int: ...
    def meet(self, engine: Engine, at: Rendezvous) -> _Ending: ...
    def meet_alone(self, engine: Engine, other: Member, timeout: float) -> _Ending: ...

def seal(
    engine: Engine, table: _Path, provider: _Path, store: _Path, key: str, k: int
) -> tuple[int, int, int, int, list[str]]: ...
def token(engine: Engine, provider: _Path, store: _Path, key: str) -> tuple[str, bool]: ...
def fetch(
    engine: Engine, token: str, credentials: _Path, router: str, timeout: float, proxy: str | None
) -> tuple[list[str], list[str]] | None: ...

@final
class Router:
    def __new__(
        cls,
        engine: Engine,
        store: _Path,
        credentials: _Path,
        address: str,
        limits: tuple[int, int, float, _Path | None],
        warn: Callable[[str], object],
    ) -> Self: ...
    @property
    def port(self) -> int: ...
    def close(self) -> tuple[int, int]: ...
