"""`measure`, `linkage`, `send` and the guards, on each kind of table."""

import json
import logging
from decimal import Decimal

import hushgrid
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

KINDS = pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
ADVERTISER = {"id": ["a", "b", "c", None], "campaign": ["x", "=y", "x", "z"]}
SHOP = {"buyer": ["a", "b", "a", "q"], "spend": [0.1, None, 0.2, 9.0], "items": [1, 2, 2**62, 4]}


def columns(frame):
    return pa.table(frame).to_pydict()


@KINDS
def test_totals_come_as_the_same_kind_of_frame_and_are_exact(kind):
    asked = {"sum": ["spend", "items"], "group_by": "campaign", "with_key": "buyer"}
    found = hushgrid.measure(kind(ADVERTISER), "id", other=kind(SHOP), **asked)
    assert type(found.rows) is type(kind(SHOP)) and (found.peer_keys, found.empty_keys) == (3, 1)
    totals = {"campaign": ["=y", "x"], "count": [1, 1], "spend": [0, Decimal("0.3")]}
    assert columns(found.rows) == totals | {"items": [2, 2**62 + 1]}
    none = hushgrid.measure(kind(ADVERTISER), "id", other=kind(SHOP), min_group=2, **asked).rows
    assert columns(none) == {name: [] for name in ["campaign", "count", "spend", "items"]}


def test_files_a_link_and_a_side_that_is_not_told(examples, meet, tmp_path):
    def side(name, **asked):
        file = examples / f"campaigns-{name}.csv"
        return lambda link: hushgrid.measure(file, "email", link=link, reveal="listener", **asked)

    shop = side("shop", sum="spend", clip=(0, 30.5), output=tmp_path / "totals.csv")
    ours, theirs = (end.result() for end in meet(shop, side("advertiser")))
    assert ours.rows == [{"count": 6, "spend": Decimal("156.99")}] and theirs.rows is None
    assert (tmp_path / "totals.csv").read_text() == "count,spend\n6,156.99\n"


def test_a_bad_cell_is_named_before_the_link_is_used(trust):
    link = hushgrid.listen("127.0.0.1:0", **trust[0])
    with pytest.raises(hushgrid.InputError, match='line 2: "ten" in column "x" is not a number'):
        hushgrid.measure(pa.table({"id": [1, 2], "x": ["1", "ten"]}), "id", sum="x", link=link)
    for bad in [{"clip": 5}, {"min_group": -1}, {"protocol": "dh"}, {"sum": "y"}, {"group_by": 1}]:
        with pytest.raises(hushgrid.InputError):
            hushgrid.measure(pa.table({"id": [1]}), "id", link=link, **bad)


@KINDS
def test_linked_rows_keep_their_kind_and_types(kind):
    ours = kind({"name": ["Lee", "Smith", "Jones"], "year": [1960, 1970, 1981], "n": [1.5, 2, 3]})
    theirs = pa.table({"who": ["Jonas", "Smyth"], "born": [1981, 1971]})
    rules = [["name:soundex", "year"], "name:prefix2"]
    found = hushgrid.linkage(ours, rules, other=theirs, with_key=["who", "born"], show_rule=True)
    assert type(found.rows) is type(ours) and sorted(found.link_ids) == [1, 2]
    added = {"link_id": found.link_ids.tolist(), "rule": [2, 1]}
    expected = added | {"name": ["Smith", "Jones"], "year": [1970, 1981], "n": [2, 3]}
    assert list(columns(found.rows).items())[:5] == list(expected.items())

    with pytest.warns(UserWarning, match="rule 1 .* is loose"):
        check = hushgrid.linkage(kind({"a": [1, 1, 2]}), agree=1, fields=["a"], check=True)
    assert type(check.rows) is type(ours) and columns(check.rows)["repeats"] == [2]


@KINDS
def test_sent_columns_are_text_beside_each_pair(kind):
    asked = {"other": kind(SHOP), "with_key": "buyer", "send": "spend"}
    found = hushgrid.psi(kind(ADVERTISER), "id", **asked)
    assert type(found.rows) is type(kind(SHOP)) and found.row_numbers.tolist() == [0, 1]
    rows = columns(found.rows)
    assert (rows["id"], rows["peer.spend"]) == (["a", "a", "b"], ["0.1", "0.2", None])


@pytest.mark.parametrize("job", [hushgrid.psi, hushgrid.measure, hushgrid.linkage])
def test_a_guard_raises_on_both_sides_and_is_logged(job, meet, tmp_path, trust):
    def side(ids, **guards):
        return lambda link: job(pa.table({"id": ids}), "id", link=link, audit=log, **guards)

    log = tmp_path / "log"
    for guards in [{"peer_keys": (3, None)}, {"min_shared": 2}]:
        for end in meet(side(["hidden", "b"], **guards), side(["hidden", "c"])):
            assert isinstance(end.exception(), hushgrid.GuardError)
    assert all(end.result() for end in meet(side([1], peer_keys="1:1"), side([1], min_shared=1)))
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert [(line["exit"], bool(line["revealed"])) for line in lines[::2]] == [
        (4, False),
        (4, False),
        (0, True),
    ]
    assert {line["peer"] for line in lines} == {side["peer"] for side in trust}
    assert "hidden" not in log.read_text()


def test_every_two_party_function_is_logged_without_its_input(tmp_path, examples, member):
    log = tmp_path / "log"
    hushgrid.align("edit", "GATTACA", other="GATTAGA", audit=log)
    inputs = [json.loads((examples / f"less-{party}.json").read_text()) for party in "ab"]
    hushgrid.run(examples / "less-8.txt", "a", inputs[0], other=inputs[1], audit=log)
    hushgrid.handshake(member("x"), other=member("y", of="other"), audit=log)
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    ends = [(line["command"], line["exit"]) for line in lines]
    assert ends == [("align edit", 0), ("run", 0), ("handshake", 1)]
    assert "GATTA" not in log.read_text() and "input" not in lines[1]["settings"]


def test_a_large_run_says_its_bytes_and_shows_its_progress(caplog):
    table, steps = pa.table({"id": range(20_000), "g": [n % 900 for n in range(20_000)]}), []
    with caplog.at_level(logging.INFO, "hushgrid"):
        found = hushgrid.measure(
            table, "id", sum="id", group_by="g", other=table, progress=lambda *s: steps.append(s)
        )
    said, crossed = caplog.records[0].args[0] * 1e6, found.bytes_sent + found.bytes_received
    assert 0.8 < said / crossed < 1.2 and steps[-1] == ("matching", 40_000, 40_000)
