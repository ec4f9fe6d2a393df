"""Set intersection, against Python's sets."""

import csv
import datetime
import subprocess
import sys

import hushgrid
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]


def cells(frame, name):
    return pa.table(frame)[name].to_pylist()


@pytest.mark.parametrize("protocol", ["dh", "ot"])
@pytest.mark.parametrize(("make", "make_other"), list(zip(FRAMES, FRAMES[1:] + FRAMES[:1])))
def test_frames(make, make_other, protocol, rng):
    ours, theirs = ([rng.randrange(400) for _ in range(300)] for _ in range(2))
    frame = make({"row": range(301), "mail": [f"u{n}@example.org" for n in ours] + [None]})
    other = make_other({"Mail": [f"U{n}@Example.org" for n in theirs] + [None]})
    found = hushgrid.psi(frame, "mail:email", other=other, protocol=protocol)
    expected = [row for row, n in enumerate(ours) if n in theirs]
    assert type(found.rows) is type(frame)
    assert cells(found.rows, "row") == found.row_numbers.tolist() == expected
    assert (found.shared_keys, found.peer_keys) == (len({*ours} & {*theirs}), len({*theirs}))
    assert (found.empty_keys, found.protocol) == (1, protocol)


def test_typed_columns_match_their_spellings():
    born = [datetime.date(1990, 3, 25), datetime.date(1991, 1, 2), datetime.date(1992, 1, 1)]
    # pandas makes floats of integers that have a gap.
    ours = pd.DataFrame({"id": [7, 8, None], "born": born}, index=[30, 20, 10])
    theirs = pl.DataFrame({"id": ["007", "8"], "born": ["25.03.1990", "25.03.1990"]})
    found = hushgrid.psi(ours, ["id:number", "born:date"], other=theirs)
    assert found.rows.index.tolist() == [30]


def test_files(examples, tmp_path):
    ours, output = examples / "patients-clinic.csv", tmp_path / "shared.csv"
    other = examples / "patients-registry.csv"
    found = hushgrid.psi(ours, ["name", "born:date"], other=other, output=output)
    rows, written = (list(csv.DictReader(f.read_text().splitlines())) for f in (ours, output))
    assert written == [row for row in rows if row["expected"] != "ours only"]
    assert written == [rows[number] for number in found.row_numbers] and written
    with pytest.raises(hushgrid.InputError, match="replace an input"):
        hushgrid.psi(output, "name", other=other, output=output)


def test_aligned_rows_pair_up_across_a_link(meet, rng):
    def side(keys):
        frame = pl.DataFrame({"id": rng.sample(keys, len(keys))})
        return lambda link: hushgrid.psi(frame, "id", link=link, aligned=True)

    left, right = (
        cells(end.result().rows, "id") for end in meet(side(range(90)), side(range(50, 200)))
    )
    assert left == right and sorted(left) == list(range(50, 90))


@pytest.mark.filterwarnings("ignore:.*repeat")
def test_a_frame_aligns_with_the_command(trust, tmp_path):
    (tmp_path / "theirs.csv").write_text("\n".join(["id", *map(str, range(50, 200))]))
    link = hushgrid.listen("127.0.0.1:0", timeout=30, **trust[0])
    flags = {"connect": f"127.0.0.1:{link.port}", "key": "id", **trust[1]}
    words = ["psi", tmp_path / "theirs.csv", "--aligned", *(f"--{k}={v}" for k, v in flags.items())]
    command = [sys.executable, "-m", "hushgrid", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as peer:
        found = hushgrid.psi(pl.DataFrame({"id": [*range(90), 60]}), "id", link=link, aligned=True)
        theirs = list(map(int, peer.stdout.read().split()[1:]))
    assert cells(found.rows, "id") == [*theirs, 60] and sorted(theirs) == list(range(50, 90))


def test_a_side_learns_only_what_was_agreed(meet):
    def side(keys, **options):
        return lambda link: hushgrid.psi(pa.table({"id": keys}), "id", link=link, **options)

    told, untold = meet(*(side(keys, reveal="listener") for keys in ([1, 2], [2, 3])))
    assert told.result().row_numbers.tolist() == [1]
    assert untold.result().rows is None and untold.result().shared_keys is None
    for end in meet(side([1, 2], count=True), side([2, 3], count=True)):
        assert end.result().shared_keys == 1 and end.result().row_numbers is None
    for end in meet(side([1], count=True), side([1])):
        assert isinstance(end.exception(), hushgrid.InputError)


def test_invalid_keys_warn_and_mistakes_are_named():
    frame = pa.table({"phone": ["+44 20 7946 0001", "none"]})
    with pytest.warns(UserWarning, match="none"):
        assert hushgrid.psi(frame, "phone:phone", other=frame).invalid_keys == 1
    for table, key, options, cause in [
        (frame, "fax", {"other": frame}, "no column 'fax'"),
        (frame, "phone", {}, "give either link"),
        ([1, 2], "phone", {"other": frame}, "not list"),
    ]:
        with pytest.raises(hushgrid.InputError, match=cause):
            hushgrid.psi(table, key, **options)


def test_a_link_needs_credentials_and_a_peer_and_serves_once(trust):
    with pytest.raises(hushgrid.InputError, match="authenticated"):
        hushgrid.listen("127.0.0.1:0")
    link, frame = hushgrid.listen("127.0.0.1:0", timeout=1, **trust[0]), pa.table({"id": [1]})
    with pytest.raises(hushgrid.PeerError):
        hushgrid.psi(frame, "id", link=link)
    with pytest.raises(hushgrid.InputError, match="one job"):
        hushgrid.psi(frame, "id", link=link)
