"""Linking rows that have typos."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from . import _frames, _native, _tables
from ._audit import audited
from ._engine import engine
from ._errors import InputError, checked
from ._operation import FilePath
from ._tables import Columns, Settings, TableOptions


@dataclass(frozen=True, eq=False)
class Linkage:
    """What one side learned."""

    rows: Any = field(repr=False)
    """The linked rows after `link_id` and any `rule`, as a table of the kind that was given. None
    for a file."""
    row_numbers: NDArray[np.int64] = field(repr=False)
    """Their positions in the table, from 0 and ascending."""
    link_ids: NDArray[np.int64] = field(repr=False)
    """For each, a number that the peer's linked row has too."""
    rules: NDArray[np.int64] | None = field(repr=False)
    """For each, the first rule that linked it, from 1, if both sides gave `show_rule`."""
    peer_rows: int
    bytes_sent: int
    bytes_received: int
    warnings: tuple[str, ...] = ()
    """What may make the answer wrong. Each was also given to `warnings.warn`."""


@dataclass(frozen=True, eq=False)
class RuleCheck:
    """What some rules are worth on one table."""

    rows: Any = field(repr=False)
    """`rule`, `columns`, `rows`, `coverage`, `repeats` and `false_links` for each rule, as a table
    of the kind that was given; for a file, as a list of dicts."""
    false_links: float
    """About how many rows any of the rules would link to a stranger."""
    warnings: tuple[str, ...] = ()
    """Which rules are loose. Each was also given to `warnings.warn`."""


@overload
def linkage(
    table: Any, rule: Sequence[Columns] | str = (), *, check: Literal[True], **options: Any
) -> RuleCheck: ...
@overload
def linkage(
    table: Any, rule: Sequence[Columns] | str = (), *, check: Literal[False] = False, **options: Any
) -> Linkage: ...
@audited("linkage")  # type: ignore[misc]  # The overloads leave the keywords to this one.
def linkage(
    table: Any,
    rule: Sequence[Columns] | str = (),
    *,
    agree: int | None = None,
    fields: Columns = (),
    show_rule: bool = False,
    check: bool = False,
    peer_rows: int | None = None,
    link: _native.Link | None = None,
    other: Any = None,
    with_key: Columns | None = None,
    output: FilePath | None = None,
    audit: FilePath | None = None,
    device: str = "auto",
    threads: int | None = None,
    **options: Unpack[TableOptions],
) -> Linkage | RuleCheck:
    """Find the rows that link to one of the peer's under any rule, and not under which.

    `table` is as for `psi`. `rule` is a list of rules, the surest first. Each is a list of
    "COLUMN[:KIND]" that must all match, or one such string. Or give `fields`, of which any `agree`
    must match. Give a `link` to the peer, or the `other` table to play both sides; `with_key` has
    its names for the columns, as first named. For a path, `output` names a file for the rows.

    With `check` it meets no peer, and judges the rules against `peer_rows` strangers.
    """
    each: Sequence[Any] = rule if isinstance(rule, list | tuple) else [rule]
    rules, fields = [_tables.texts("a rule", one) for one in each], _tables.texts("fields", fields)
    if bool(rules) == bool(fields) or bool(fields) != (agree is not None):
        raise InputError("give either rule, or agree and fields")
    keys = [key for one in rules or [fields] for key in one]
    settings = Settings.of(keys, "rows", options, but=("reveal", "protocol", "security", "curve"))
    asked, table = (settings, rules or [fields], agree, show_rule), _tables.eager(table)
    runner, ours = engine(device, threads), _tables.native(table, keys)
    if check:
        if any(given is not None for given in (link, other, output)):
            raise InputError("check meets no peer, so it takes no link, other or output")
        verdicts, false_links, doubts = checked(_native.check_rules)(runner, ours, asked, peer_rows)
        kinds = {"columns": str, "rows": int, "coverage": float, "repeats": int}
        columns = {"rule": _frames.Column(int, range(1, len(verdicts) + 1))}
        for (name, kind), cells in zip((kinds | {"false_links": float}).items(), zip(*verdicts)):
            columns[name] = _frames.Column(kind, cells)
        rows = _frames.new(_frames.library_of(table), columns)
        return RuleCheck(rows, false_links, _tables.warn(doubts))

    _tables.check_route(link, other, output)
    if output is not None and not _tables.is_path(table):
        raise InputError("output is for a file; a frame's linked rows are returned")
    theirs = _tables.native_other(other, with_key, keys)
    found = checked(_native.linkage)(runner, ours, theirs, asked, link, output)
    numbers, ids, used = np.frombuffer(found.rows, np.int64).reshape(-1, 3).T.copy()
    added = {"link_id": _frames.Column(int, ids)}
    if found.shows_rule:
        added["rule"] = _frames.Column(int, used)
    counts = dict(found.counts)
    return Linkage(
        None if _tables.is_path(table) else _frames.widened(table, numbers, added, at=0),
        numbers,
        ids,
        used if found.shows_rule else None,
        counts["peer_keys"],
        counts["bytes_sent"],
        counts["bytes_received"],
        _tables.warn(found.warnings),
    )
