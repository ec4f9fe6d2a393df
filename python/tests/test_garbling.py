"""Alignment and programs, against the same computations in Python."""

import gzip

import hushgrid
import numpy as np
import pytest

DOT = """
#include <stdint.h>
int32_t mpc_main(int16_t INPUT_A_x[N], int16_t INPUT_B_y[N]) {
    int32_t sum = 0;
    for (int i = 0; i < N; i++) sum += INPUT_A_x[i] * INPUT_B_y[i];
    return sum;
}
"""


def edit_distance(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def test_edit_distance_across_a_link(meet, rng):
    a, b = ("".join(rng.choices("ACGT", k=length)) for length in (40, 33))
    ends = meet(
        lambda link: hushgrid.align("edit", f">first\n{a}\n", link=link),
        lambda link: hushgrid.align("edit", b.encode(), link=link),
    )
    assert [end.result() for end in ends] == [edit_distance(a, b)] * 2


def test_local_score():
    # BLOSUM62 gives W against W 11, and C against C 9.
    assert hushgrid.align("local", "WWCC", other="PPWWCCPP") == 40
    assert hushgrid.align("local", "WWCC", other="WWPCC", gap_open=1, gap_extend=2) == 37
    with pytest.raises(hushgrid.InputError):
        hushgrid.align("edit", "AC!T", other="ACGT")


def test_a_bound_and_other_scores():
    assert hushgrid.align("edit", "GATTACA" * 9, other="GATACA" * 9, max_distance=9) == 9
    assert hushgrid.align("edit", "GATTACA" * 9, other="GATACA" * 9, max_distance=8) is None
    assert hushgrid.align("local", "GGACGTT", other="ccacuttc", match=5, mismatch=-4) == 16
    assert hushgrid.align("local", "WC", other="WC", matrix="pam250") == 17 + 12
    with pytest.raises(hushgrid.InputError, match="takes no max_distance"):
        hushgrid.align("local", "WC", other="WC", max_distance=1)


def test_a_search_tells_only_party_a(meet, rng):
    query, *records = ("".join(rng.choices("ACGT", k=rng.randint(8, 20))) for _ in range(30))
    nearest = sorted((edit_distance(query, text), number) for number, text in enumerate(records, 1))
    ends = meet(
        lambda link: hushgrid.align("search", records, party="b", top=4, link=link),
        lambda link: hushgrid.align("search", query, party="a", top=4, link=link),
    )
    expected = [(rank, number, far) for rank, (far, number) in enumerate(nearest[:4], 1)]
    assert [end.result() for end in ends] == [None, expected]
    assert hushgrid.align("search", "AC", party="a", other=">x\nGG\n>y\nAG\n")[0].record == 2


def test_floats_and_public_inputs():
    source = """void f(float INPUT_A, double INPUT_B, int INPUT_PUBLIC, double OUTPUT[3]) {
        OUTPUT[0] = INPUT_A * INPUT_B + INPUT_PUBLIC;
        OUTPUT[1] = -1 / (INPUT_A - INPUT_A), OUTPUT[2] = INPUT_B - INPUT_B; }"""
    program = hushgrid.compile(source=source, explain=True)
    assert program.inputs[-1] == ("INPUT_PUBLIC", "both", 32)
    assert "source.c:2" in program.explanation
    a, b = {"INPUT_A": np.float32(0.1), "INPUT_PUBLIC": 3}, {"INPUT_B": 1 / 3, "INPUT_PUBLIC": 3}
    outputs = hushgrid.run(program, "a", a, other=b)["OUTPUT"]
    assert outputs == [float(np.float32(0.1)) * (1 / 3) + 3, -np.inf, 0]
    assert np.isnan(hushgrid.eval(program, a | {"INPUT_B": np.inf})["OUTPUT"][2])
    with pytest.raises(hushgrid.Error, match="INPUT_PUBLIC"):
        hushgrid.run(program, "a", a, other=b | {"INPUT_PUBLIC": 4})


def test_a_program_compiles_saves_and_runs(meet, tmp_path):
    program = hushgrid.compile(source=DOT, defines={"N": 3})
    assert program.inputs == [("INPUT_A_x", "a", 48), ("INPUT_B_y", "b", 48)]
    a, b = {"INPUT_A_x": np.array([3, -400, 7])}, {"INPUT_B_y": [5, 6, -9]}
    expected = {"return": 15 - 2400 - 63}
    assert hushgrid.eval(program, a | b) == hushgrid.run(program, "b", b, other=a) == expected

    program.save(tmp_path / "dot.circuit")
    assert hushgrid.circuit(tmp_path / "dot.circuit").and_gates == program.and_gates > 0
    ends = meet(
        lambda link: hushgrid.run(program, "a", a, link=link),
        lambda link: hushgrid.run(tmp_path / "dot.circuit", "b", b, link=link),
    )
    assert [end.result() for end in ends] == [expected] * 2


def test_structs_are_dicts(examples):
    program = hushgrid.compile(examples / "programs/auction.c", defines={"N": 1})
    a, b = ({"bidder": bidder, "amount": amount} for bidder, amount in [(1, 30), (2, 2**32 - 1)])
    sale = hushgrid.run(program, "a", {"INPUT_A_bids": [a]}, other={"INPUT_B_bids": [b]})
    assert sale == {"return": {"winner": 2, "price": 30}}


def test_mistakes_are_named():
    with pytest.raises(hushgrid.InputError, match=r"source\.c:1"):
        hushgrid.compile(source="int mpc_main(int INPUT_A_x) { return y; }")
    with pytest.raises(hushgrid.InputError, match="loops"):
        hushgrid.compile(source=DOT, loops="sideways")
    program = hushgrid.compile(source=DOT, defines={"N": 1})
    for values in ({"INPUT_B_y": [1]}, {"INPUT_A_x": [1 << 20], "INPUT_B_y": [1]}):
        with pytest.raises(hushgrid.InputError, match="INPUT_A_x"):
            hushgrid.eval(program, values)


def test_a_files_name_is_not_taken_for_a_sequence(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "first").write_text("MKV")
    (tmp_path / "b.fq.gz").write_bytes(gzip.compress(b"@x\nMKV\n+\nIII\n@y\nMK\n+\nII\n"))
    for name in ("first", "absent.fa"):
        with pytest.raises(hushgrid.InputError, match="pathlib.Path"):
            hushgrid.align("local", name, other="MKV")
    files = {"other": tmp_path / "b.fq.gz", "other_record": 2, "alphabet": "protein"}
    assert hushgrid.align("edit", tmp_path / "first", **files) == 1
    with pytest.warns(UserWarning, match="other looks like DNA") as told:
        hushgrid.align("local", "MKV", other="GATTACA")
    assert told[0].filename == __file__
