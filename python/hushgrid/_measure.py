"""Totals over shared keys."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Unpack

from . import _frames, _native, _tables
from ._audit import audited
from ._engine import engine
from ._operation import FilePath
from ._tables import Bounds, Columns, Settings, TableOptions


@dataclass(frozen=True)
class Question:
    """What the engine reads, beside the settings."""

    sum: list[str]
    group_by: str | None
    min_group: int
    clip: str | None
    epsilon: float | None

    @staticmethod
    def of(
        sum: Columns, group_by: Any, min_group: int, clip: Bounds | None, epsilon: float | None
    ) -> "Question":
        """In the engine's types."""
        sums, bounds = _tables.texts("sum", sum), _tables.bounds("clip", clip)
        return Question(sums, group_by, min_group, bounds, epsilon)


@dataclass(frozen=True, eq=False)
class Measurement:
    """What one side learned."""

    rows: Any = field(repr=False)
    """The group, `count` and the sums, as a table of the kind that was given; for a file, as a list
    of dicts. Sums are exact decimals. It is None on a side that does not learn them."""
    peer_keys: int
    """The number of distinct keys that the peer brought."""
    empty_keys: int
    invalid_keys: int
    duplicates: int
    bytes_sent: int
    bytes_received: int
    warnings: tuple[str, ...] = ()
    """What may make the answer wrong. Each was also given to `warnings.warn`."""


@audited("measure")
def measure(
    table: Any,
    key: Columns,
    *,
    sum: Columns = (),
    group_by: str | None = None,
    min_group: int = 1,
    clip: Bounds | None = None,
    epsilon: float | None = None,
    reveal: str = "both",
    link: _native.Link | None = None,
    other: Any = None,
    with_key: Columns | None = None,
    output: FilePath | None = None,
    audit: FilePath | None = None,
    device: str = "auto",
    threads: int | None = None,
    **options: Unpack[TableOptions],
) -> Measurement:
    """Count and add up the rows whose key the peer has too. Neither side learns which they are.

    `table` and `key` are as for `psi`. Each side names its own columns to `sum`, and one side may
    name one to `group_by`. Groups of fewer than `min_group` shared keys are left out. `clip` is a
    pair that bounds each key's total, and `epsilon` adds noise for differential privacy.

    Give a `link` to the peer, or the `other` table to play both sides. A column is then looked for
    in `table` and next in `other`, whose key columns are `with_key`. `output` names a file for the
    totals.
    """
    _tables.check_route(link, other, output)
    settings = Settings.of(
        key, "rows", {"reveal": reveal, **options}, but=("protocol", "security", "curve")
    )
    question, table = Question.of(sum, group_by, min_group, clip, epsilon), _tables.eager(table)
    named = question.sum + _tables.texts("group_by", () if group_by is None else [group_by])
    ours = _tables.native(table, settings.keys, named)
    theirs = _tables.native_other(other, with_key, settings.keys, named)
    found = _native.measure(
        engine(device, threads), ours, theirs, (settings, question), link, output
    )
    rows = frame_of(_frames.library_of(table), found.columns, found.places, found.rows)
    return Measurement(rows, warnings=_tables.warn(found.warnings), **dict(found.counts))


def frame_of(
    library: str | None,
    names: Sequence[str],
    places: Sequence[int],
    rows: Sequence[tuple[str | None, int, Sequence[str]]] | None,
) -> Any:
    """The engine's totals as a library's table."""
    if rows is None:
        return None
    columns = [
        _frames.Column(str, [group for group, _, _ in rows]),
        _frames.Column(int, [count for _, count, _ in rows]),
        *(
            _frames.Column(Decimal, [Decimal(sums[index]) for _, _, sums in rows], each)
            for index, each in enumerate(places)
        ),
    ]
    return _frames.new(library, dict(zip(names, columns[-len(names) :], strict=True)))
