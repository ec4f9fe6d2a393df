import csv
import json

import hushgrid
import pytest
from hushgrid import records


def test_a_clinic_fetches_what_its_token_names(member, examples, tmp_path, caplog):
    table, store, provider = examples / "records.csv", tmp_path / "store", tmp_path / "provider"
    rows = list(csv.DictReader(table.read_text().splitlines()))
    sealed = records.seal(table, "id", provider=provider, output=store, k=4)
    assert sealed.records == len(rows) and sealed.fewest >= 4
    present, absent = (records.token(store, key, provider=provider) for key in (rows[1]["id"], "x"))
    assert (present.has_record, absent.has_record) == (True, False)

    own, clinic, stranger = member("router", count=5), member("clinic"), member("west", of="guild")
    log = tmp_path / "log"
    with records.serve(store, credentials=own, listen="127.0.0.1:0", audit=log) as router:
        there = {"connect": f"127.0.0.1:{router.port}", "timeout": 30}
        assert records.fetch(present.text, credentials=clinic, **there) == rows[1]
        assert records.fetch(absent, credentials=clinic, **there) is None
        with pytest.raises(hushgrid.PeerError):
            records.fetch(present, credentials=stranger, **there)
        with pytest.raises(hushgrid.InputError, match="token"):
            records.fetch("hgt1", credentials=clinic, **there)
    assert (router.lookups, router.failed_calls) == (2, 1)
    assert "pseudonym" in caplog.text
    line = json.loads(log.read_text())
    assert (line["command"], line["exit"], len(line["input_sha256"])) == ("records serve", 0, 64)


def test_a_router_without_a_store_does_not_start(member, tmp_path):
    serving = records.serve(tmp_path / "absent", credentials=member("router"), listen="127.0.0.1:0")
    with pytest.raises(hushgrid.InputError, match="absent"), serving:
        pass
