"""Every kind of column gives the answers of a list of bytes."""

import gc

import hushgrid
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

PRIME = 2**127 - 1
SECRET = bytes(range(1, 33))


def matrix(cells):
    return np.array([list(cell) for cell in cells], np.uint8)


def masked(cells):
    hidden = [[cell is None] * 16 for cell in cells]
    return np.ma.array(matrix(cell or bytes(16) for cell in cells), mask=hidden)


class Lent:
    """An array of a library that offers only DLPack."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **request):
        return self.array.__dlpack__(**request)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


WHOLE = {
    "matrix": matrix,
    "fortran": lambda cells: np.asfortranarray(matrix(cells)),
    "strided": lambda cells: np.repeat(matrix(cells), 2, axis=0)[::2],
    "dlpack": lambda cells: Lent(matrix(cells)),
    "memoryview": lambda cells: memoryview(matrix(cells)),
    "bytearrays": lambda cells: tuple(map(bytearray, cells)),
    "vectors": lambda cells: list(matrix(cells)),
}
WITH_NULLS = {
    "iterator": iter,
    "objects": lambda cells: np.array(cells, object),
    "masked": masked,
    "arrow": pa.array,
    "fixed slice": lambda cells: pa.array([bytes(16), *cells], pa.binary(16))[1:],
    "large slice": lambda cells: pa.array([b"x", *cells], pa.large_binary())[1:],
    "view": lambda cells: pa.array(cells, pa.binary_view()),
    "chunks": lambda cells: pa.chunked_array([cells[:3], [], cells[3:]], pa.binary()),
    "dictionary": lambda cells: pa.array(cells).dictionary_encode(),
    "pandas": pd.Series,
    "polars": pl.Series,
    "pandas categories": lambda cells: pd.Series(cells, dtype="category"),
    "pandas frame": lambda cells: pd.DataFrame({"x": cells}),
    "polars frame": lambda cells: pl.DataFrame({"x": cells}),
    "lazy frame": lambda cells: pl.LazyFrame({"x": cells}),
    "table": lambda cells: pa.table({"x": cells}),
}


def squares(column):
    rows = hushgrid.field("sqr", column, modulus=PRIME)
    return [None if cell is None else int.from_bytes(cell) for cell in rows]


@pytest.mark.parametrize("kind", [*WHOLE, *WITH_NULLS])
def test_each_kind_of_column(kind, rng):
    values, make = [rng.randrange(PRIME) for _ in range(9)], (WHOLE | WITH_NULLS)[kind]
    cells, expected = [value.to_bytes(16) for value in values], [x * x % PRIME for x in values]
    assert squares(make(cells)) == expected
    if kind in WITH_NULLS:
        cells[4] = expected[4] = None
        assert squares(make(cells)) == expected


@pytest.mark.parametrize(
    "empty",
    [[], np.empty((0, 16), np.uint8), pa.array([], pa.binary()), pa.chunked_array([], pa.binary())],
)
def test_no_rows(empty):
    assert hushgrid.field("sqr", empty, modulus=PRIME).to_numpy().shape == (0, 16)


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (["0a"], "not text"),
        (pa.array(["0a"]), "not text"),
        (pa.array([1]), "must be binary, not int64"),
        (np.zeros((2, 16), np.int32), "uint8 matrix"),
        (np.zeros(16, np.uint8), "uint8 matrix"),
        (np.array([b"a\0"]), "uint8 matrix"),
        ({b"a"}, "not set"),
        ([-1], "not int"),
        (None, "not NoneType"),
        ([memoryview(np.zeros((2, 8), np.uint8))], "not a matrix"),
        (pl.DataFrame({"x": [b"a"], "y": [b"b"]}), "one column"),
        (pd.Series([b"a", 1.5]), "float"),
        (pl.Series([2**100], dtype=pl.Int128), ""),
        (Lent(np.zeros((2, 16), "datetime64[s]")), ""),
    ],
)
def test_what_could_be_misread_is_refused(column, cause):
    with pytest.raises(hushgrid.InputError, match=f"^a: .*{cause}"):
        squares(column)


def test_results_are_shared_in_place_and_outlive_their_rows():
    rows = hushgrid.keygen("p256", 100).public
    cells, array, arrow = list(rows), np.asarray(rows), pa.array(rows)
    assert arrow.buffers()[1].address == array.ctypes.data
    if np.lib.NumpyVersion(np.__version__) >= "2.1.0":
        assert np.from_dlpack(rows).ctypes.data == array.ctypes.data
    assert not array.flags.writeable and (rows[-1], rows[1:3]) == (cells[-1], cells[1:3])
    del rows
    gc.collect()
    assert [row.tobytes() for row in array] == arrow.to_pylist() == cells


def test_a_failed_row_cannot_pass_for_a_result():
    rows = hushgrid.field("inv", [2, 0], modulus=PRIME)
    assert rows.ok.tolist() == [True, False] and rows.to_arrow().to_pylist() == [rows[0], None]
    with pytest.raises(hushgrid.RowError, match="index 1") as raised:
        np.asarray(rows)
    assert raised.value.status == "zero has no inverse"
    assert squares(rows)[1] is None
    assert rows.unchecked()[1] == bytes(16)


@pytest.mark.parametrize("form", ["raw", "der"])
def test_a_null_message_leaves_no_signature_behind(form):
    [of_empty] = hushgrid.sign("p256", SECRET, [""], deterministic=True, format=form)
    rows = hushgrid.sign("p256", SECRET, ["a", None], deterministic=True, format=form)
    assert rows.to_arrow().to_pylist() == [rows[0], None]
    assert of_empty not in rows.to_arrow().buffers()[-1].to_pybytes()
    assert not any(rows.unchecked()[1])


@pytest.mark.parametrize("kind", [pl.Categorical, pl.Enum(["a", "bc"])])
def test_categories_are_their_text(kind):
    def sign(messages):
        return list(hushgrid.sign("ed25519", SECRET, messages, deterministic=True))

    messages = ["bc", "a", None, "bc"]
    assert sign(pl.Series(messages, dtype=kind)) == sign(messages)


def test_results_become_a_column_of_a_frame():
    rows, frame = hushgrid.field("inv", [2, 0, 1], modulus=PRIME), pd.DataFrame({"n": [2, 0, 1]})
    assert frame.assign(x=rows)["x"].tolist() == pd.Series(rows).tolist() == list(rows)
    frame["y"] = rows
    assert frame["y"].tolist() == pd.DataFrame({"z": rows})["z"].tolist() == list(rows)
    assert pl.DataFrame({"n": [2, 0, 1]}).with_columns(x=pl.Series(rows))["x"].to_list() == list(
        rows
    )


def test_results_are_lent_to_libraries_that_know_only_the_first_dlpack():
    class Old:
        def __dlpack__(self, **_):
            return rows.__dlpack__(stream=None)

    rows = hushgrid.keygen("p256", 3).public
    assert np.from_dlpack(Old()).tobytes() == b"".join(rows)
    assert np.from_dlpack(rows).tobytes() == b"".join(rows)


@pytest.mark.parametrize(
    "call",
    [
        lambda: hushgrid.keygen("p256", 1, threads=2**70),
        lambda: hushgrid.keygen("p256", 1, threads="2"),
        lambda: hushgrid.keygen("p256", 1, device=0),
        lambda: hushgrid.sign("p256", SECRET, ["\ud800"]),
        lambda: hushgrid.Queue("public", "p256", delay="1"),
        lambda: hushgrid.align("edit", 7, other="A"),
        lambda: hushgrid.listen(7400, identity="key", peer="00"),
        lambda: hushgrid.identity(None),
        lambda: hushgrid.group.members(7),
    ],
)
def test_an_unusable_argument_is_an_input_error(call):
    with pytest.raises(hushgrid.InputError):
        call()
