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


def views():
    frame = pl.DataFrame(
        {
            "id": ["c", "a", None, "b"],
            "kind": pl.Series(["c", "a", None, "b"], dtype=pl.Categorical),
            "tags": [["x"], [], None, ["y", "z"]],
            "home": [{"town": town} for town in "pqrs"],
            "photo": [b"1", b"2", b"3", b"4"],
        }
    )
    table = pa.table(frame)
    runs = pa.RunEndEncodedArray.from_arrays([1, 4], ["one", "rest"])
    in_pandas = table.to_pandas(types_mapper=pd.ArrowDtype)
    return [frame, frame.lazy(), table.append_column("run", runs), table.to_batches()[0], in_pandas]


@pytest.mark.parametrize("key", ["id", "kind"])
@pytest.mark.parametrize("frame", views(), ids=lambda frame: type(frame).__name__)
def test_views_categories_and_lazy_frames(frame, key):
    whole = pa.table(frame.collect() if isinstance(frame, pl.LazyFrame) else frame).to_pylist()
    other = pl.DataFrame({key: ["B", "C"]}).lazy()
    found = hushgrid.psi(frame, key, other=other, memory="1G", aligned=True)
    assert found.row_numbers.tolist() == sorted(found.aligned_row_numbers) == [0, 3]
    rows = pa.table(found.rows).select(list(whole[0])).to_pylist()
    assert rows == [whole[number] for number in found.aligned_row_numbers]
    with pytest.warns(UserWarning, match="nothing is shared"):
        assert len(hushgrid.psi(frame, key, other=pa.table({key: ["z"]})).rows) == 0


def test_cells_that_python_alone_has():
    def shared(ours, key, theirs):
        other = pa.table({"k": theirs})
        return hushgrid.psi(ours, key, other=other).row_numbers.tolist()

    assert shared(pd.DataFrame({"k": [7, "a", None, 2**70]}), "k", ["7", str(2**70)]) == [0, 3]
    assert shared(pl.DataFrame({"k": pl.Series([1, 2], dtype=pl.Int128)}), "k", ["2"]) == [1]
    assert shared(pl.DataFrame({"k": [float("nan"), 1.0]}), "k", [float("nan"), 1.0]) == [1]
    midnights = pd.to_datetime(["1990-03-25", "1985-07-10"]).tz_localize("Europe/Berlin")
    for frame in pd.DataFrame({"k": midnights}), pl.from_pandas(pd.DataFrame({"k": midnights})):
        assert shared(frame, "k:date", ["1990-03-25", "1985-07-09"]) == [0]
    with pytest.raises(hushgrid.InputError, match="rounded"):
        shared(pd.DataFrame({"k": [110101199003250011, None]}), "k", ["1"])


def test_warnings_of_either_table_are_raised_and_kept():
    with pytest.warns(UserWarning, match="other side.*--null") as raised:
        found = hushgrid.psi(pa.table({"k": ["a"]}), "k", other=pa.table({"k": ["a", "N/A"]}))
    assert found.warnings == tuple(str(warning.message) for warning in raised)


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ({"k": [1]}, {"memory": "much"}, "memory"),
        ({"k": [1]}, {"memory": -1}, "memory"),
        ({"k": [1]}, {"phone_country": "UK"}, "phone_country"),
        ({"k": [1]}, {"phone_country": 999}, "calling code"),
        ({"k": [1]}, {"null": [None]}, "null"),
        ({"k": [1]}, {"colour": 1}, "no option 'colour'"),
        ({"k": [object()]}, {}, "cannot be read"),
    ],
)
def test_mistakes_are_input_errors(table, options, cause):
    for frame in pd.DataFrame(table), pl.DataFrame(table):
        with pytest.raises(hushgrid.InputError, match=cause):
            hushgrid.psi(frame, "k", other=frame, **options)


def test_output_has_the_format_of_its_name_and_spares_the_key(trust, tmp_path):
    (table := tmp_path / "table.csv").write_text("k\n@a\n")
    hushgrid.psi(table, "k", other=table, output=tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").to_dicts() == [{"k": "@a"}]
    (tmp_path / "link").hardlink_to(trust[0]["identity"])
    link = hushgrid.listen("127.0.0.1:0", timeout=5, **trust[0])
    with pytest.raises(hushgrid.InputError, match="replace an input"):
        hushgrid.psi(table, "k", link=link, output=tmp_path / "link")
