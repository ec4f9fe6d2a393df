import json

import hushgrid
import pandas as pd
import polars as pl
import pytest
from hushgrid import index

KEY = ["name", "born:date"]


def test_files_and_frames_find_their_rows_within_a_lasting_quota(examples, tmp_path, trust):
    secret, listed, added, log = (tmp_path / name for name in ["secret", "list", "added", "log"])
    clinic = examples / "patients-clinic.csv"
    patients = pd.read_csv(clinic)
    built = index.build(examples / "patients-registry.csv", KEY, secret=secret, output=listed)
    assert built.bytes == listed.stat().st_size and built.keys > 4
    index.build(patients[1:2], KEY, secret=secret, output=added)

    own = {"secret": secret, "listen": "127.0.0.1:0", **trust[0]}
    with index.serve(quota=1000, audit=tmp_path / "served", **own) as server:
        there = {"connect": f"127.0.0.1:{server.port}", **trust[1]}
        found = index.query(patients, KEY, index=listed, **there)
        assert found.rows["record"].tolist() == ["C-01", "C-03", "C-06", "C-07", "C-08"]
        assert (found.shared_keys, found.peer_keys) == (4, built.keys)
        both = index.query(clinic, KEY, index=[listed, added], output=tmp_path / "out", **there)
        assert both.row_numbers.tolist() == [0, 1, 2, 5, 6, 7] and both.rows is None
        assert pd.read_csv(tmp_path / "out")["record"][1] == "C-02"
    assert (server.queries, server.failed_calls) == (2, 0)
    assert json.loads((tmp_path / "served").read_text())["settings"]["quota"] == 1000

    with index.serve(quota=server.keys + 1, **own) as server:
        there["connect"] = f"127.0.0.1:{server.port}"
        with pytest.raises(hushgrid.GuardError, match="1 are left"):
            index.query(clinic, KEY, index=listed, audit=log, **there)
        one = pl.read_csv(clinic)[:1]
        assert index.query(one, KEY, index=listed, **there).rows.equals(one)
    assert server.over_quota == 1
    line = json.loads(log.read_text())
    assert (line["command"], line["exit"], line["peer"]) == ("index query", 4, trust[1]["peer"])


def test_mistakes_raise_and_doubts_warn(tmp_path, trust):
    files = {"secret": tmp_path / "secret", "output": tmp_path / "list"}
    frame = pd.DataFrame({"mail": ["ann@example.org", "nobody"]})
    with pytest.warns(UserWarning, match="nobody") as caught:
        assert index.build(frame, "mail:email", **files).invalid_keys == 1
    assert caught[0].filename == __file__
    for wrong in [{"query_keys": -1}, {"query_keys": 0}, {"min_shared": 5}]:
        with pytest.raises(hushgrid.InputError):
            index.build(frame, "mail", **files, **wrong)
    there = {"index": files["output"], "connect": "127.0.0.1:1", **trust[1]}
    with pytest.raises(hushgrid.InputError, match="kinds"):
        index.query(frame, "mail", **there)
    (tmp_path / "table").write_text("mail\nann@example.org\n")
    for kept in [files["output"], trust[1]["identity"]]:
        for name in ["output", "audit"]:
            with pytest.raises(hushgrid.InputError, match="would replace"):
                index.query(tmp_path / "table", "mail:email", **there, **{name: kept})
    for wrong in [{"secret": tmp_path / "absent"}, {"quota": 0}, {"quota": -1}, {"peer": []}]:
        own = {"secret": files["secret"], "listen": "127.0.0.1:0", **trust[0], **wrong}
        with pytest.raises(hushgrid.InputError), index.serve(**own):
            pass
