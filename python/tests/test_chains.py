"""Each chain's rule, tokens, and key files."""

import csv
import json
import warnings

import hushgrid
import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat

ADDRESS = bytes.fromhex("9d8a62f656a8d1615c1294fd71e9cfb3e4855a4f")


def cells(file, name):
    with file.open(encoding="utf-8", newline="") as table:
        found = [row[name] for row in csv.DictReader(table)]
    return [bytes.fromhex(cell[2:]) if cell.startswith("0x") else cell for cell in found]


def test_only_zip215_takes_the_identity():
    key = (1).to_bytes(32, "little")
    columns = [key], [key + bytes(32)], ["m"]
    assert hushgrid.verify("ed25519", *columns, rules="zip215").all()
    assert not hushgrid.verify("ed25519", *columns).any()
    assert not hushgrid.verify(None, *columns, profile="solana").any()


def test_a_wallets_messages(examples):
    signed = [cells(examples / "wallet-messages.csv", name) for name in ("signature", "message")]
    with warnings.catch_warnings(action="error"):
        found = hushgrid.recover("secp256k1", *signed, profile="ethereum-message").address
    assert list(found) == [ADDRESS] * 3
    addresses = [ADDRESS, bytes(20), ADDRESS]
    verdicts = hushgrid.verify("secp256k1", addresses, *signed, profile="ethereum-message")
    assert verdicts.tolist() == [True, False, True]
    with pytest.warns(UserWarning, match="ethereum-message") as caught:
        assert ADDRESS not in hushgrid.recover("secp256k1", *signed, profile="ethereum").address
    assert caught[0].filename == __file__


def test_transactions(examples):
    raw, profile = cells(examples / "transactions.csv", "transaction"), "ethereum-transaction"
    senders = hushgrid.recover(transaction=[*raw, b"\2", None], profile=profile).address
    assert list(senders) == [ADDRESS] * 7 + [None] * 2
    assert senders.status[7:].tolist() == ["malformed transaction", "missing value"]
    assert hushgrid.verify(address=ADDRESS, transaction=raw, profile=profile).all()
    assert not hushgrid.verify("secp256k1", bytes(20), raw, profile=profile).any()
    with pytest.raises(hushgrid.InputError, match=r"the inputs are \[transaction\]"):
        hushgrid.recover(transaction=raw, message=raw, profile=profile)


def test_tokens_under_a_set_in_any_form(examples):
    file = examples / "token-keys.json"
    tokens, expected = (cells(examples / "tokens.csv", name) for name in ("token", "expected"))
    for key in (file, str(file), file.read_text(), file.read_bytes(), json.loads(file.read_text())):
        assert (
            hushgrid.verify(token=tokens, key=key, profile="jwt", status=True).tolist() == expected
        )
    with hushgrid.Queue("verify", profile="jwt", key=file) as queue:
        assert [queue.call(token) for token in tokens] == [status == "ok" for status in expected]


def test_a_key_that_was_taken_out_of_its_file_verifies_no_more(examples, tmp_path):
    keys, file = json.loads((examples / "token-keys.json").read_text())["keys"], tmp_path / "keys"
    token = cells(examples / "tokens.csv", "token")[0]
    for kept, verdict in [(keys, True), (keys[1:], False)]:
        file.write_text(json.dumps({"keys": kept}))
        assert hushgrid.verify(token=[token], key=file, profile="jwt").tolist() == [verdict]


@pytest.mark.parametrize("form", [PrivateFormat.PKCS8, PrivateFormat.OpenSSH])
def test_a_key_stands_for_its_column_and_the_curve(form):
    peer = ed25519.Ed25519PrivateKey.generate()
    key = peer.private_bytes(Encoding.PEM, form, serialization.NoEncryption())
    assert list(hushgrid.public(key=key)) == [peer.public_key().public_bytes_raw()]
    signatures = hushgrid.sign(key=key, message=["a", "b"], deterministic=True)
    assert list(signatures) == [peer.sign(b"a"), peer.sign(b"b")]
    public = peer.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    assert hushgrid.verify(key=public, signature=signatures, message="a").tolist() == [True, False]
    with pytest.raises(hushgrid.InputError, match="a private key is needed"):
        hushgrid.sign(key=public, message=["a"])
    with pytest.raises(hushgrid.InputError, match=r"the inputs are \[message\]"):
        hushgrid.sign("ed25519", [bytes(32)], ["a"], key=key)


def test_an_encrypted_key_and_wrapped_public_keys(tmp_path):
    ours, theirs = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    locked = serialization.BestAvailableEncryption(b"sesame")
    key = ours.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, locked)
    (tmp_path / "password").write_text("sesame\n")
    info = PublicFormat.SubjectPublicKeyInfo
    publics = [
        theirs.public_key().public_bytes(each, info) for each in (Encoding.DER, Encoding.PEM)
    ]
    for password in (tmp_path / "password", b"sesame"):
        shared = hushgrid.ecdh(public=publics, key=key, password_file=password)
        assert list(shared) == [theirs.exchange(ec.ECDH(), ours.public_key())] * 2
    publics.append(
        rsa.generate_private_key(65537, 1024).public_key().public_bytes(Encoding.DER, info)
    )
    signature = theirs.sign(b"a", ec.ECDSA(hashes.SHA256()))
    verdicts = hushgrid.verify("p256", publics, signature, "a", status=True)
    assert verdicts.tolist() == ["ok", "ok", "RSA is not supported"]


def test_a_message_is_never_taken_for_a_missing_secret():
    with pytest.raises(hushgrid.InputError, match="the inputs are"):
        hushgrid.sign("bls12-381", None, [b"\1"], suite="proof")
