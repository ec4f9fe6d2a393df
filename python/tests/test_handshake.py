import queue
from concurrent.futures import ThreadPoolExecutor

import hushgrid
import pytest
from hushgrid import group


def test_members_agree_a_key(member):
    north, south, ports = member("north"), member("south"), queue.Queue()
    with ThreadPoolExecutor() as pool:
        here = {"listen": "127.0.0.1:0", "on_listening": ports.put, "timeout": 30}
        waiting = pool.submit(hushgrid.handshake, north, **here)
        theirs = hushgrid.handshake(south, connect=f"127.0.0.1:{ports.get(timeout=30)}")
    ours = waiting.result()
    assert ours and isinstance(ours.key, bytes) and len(ours.key) == 32
    assert (ours.key, ours.fingerprint) == (theirs.key, theirs.fingerprint)
    assert repr(ours.key) not in repr(ours)
    assert ours.pseudonyms_left == 2 and group.supply(south) == group.Supply("south", 3, 2, 0)


def test_strangers_and_revoked_members_get_none(member, tmp_path):
    north, south = member("north"), member("south")
    ending = hushgrid.handshake(north, other=member("west", of="guild"))
    assert not ending and ending.key is None and ending.fingerprint is None

    group.revoke(tmp_path / "club", "south", output=tmp_path / "revoked")
    assert group.members(tmp_path / "club") == {"north": "active", "south": "revoked"}
    assert hushgrid.handshake(north, other=south)
    assert group.apply(tmp_path / "revoked", north) == 1
    assert not hushgrid.handshake(north, other=south)


def test_mistakes_are_named(member, tmp_path):
    north, south = member("north", count=1), member("south")
    with pytest.raises(hushgrid.InputError, match="give one of"):
        hushgrid.handshake(north, listen="127.0.0.1:0", other=south)
    with pytest.raises(hushgrid.InputError, match="no group"):
        group.members(tmp_path)
    with pytest.raises(hushgrid.PeerError, match="no peer"):
        hushgrid.handshake(north, listen="127.0.0.1:0", timeout=1)
    assert hushgrid.handshake(north, other=south).pseudonyms_left == 0
    with pytest.raises(hushgrid.InputError, match="no pseudonym is left"):
        hushgrid.handshake(north, other=south)
