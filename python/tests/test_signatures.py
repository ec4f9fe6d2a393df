"""Keys and signatures, against the cryptography package."""

import hashlib

import hushgrid
import numpy as np
import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, x25519

CURVES = [("p256", ec.SECP256R1()), ("secp256k1", ec.SECP256K1()), ("p384", ec.SECP384R1())]
ECDSA = ec.ECDSA(hashes.SHA256())


def encoded(key):
    form = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    return key.public_key().public_bytes(*form)


@pytest.mark.parametrize(("name", "curve"), CURVES)
def test_ecdsa_both_ways(name, curve, rng):
    keys, messages = hushgrid.keygen(name, 20), [rng.randbytes(length) for length in range(20)]
    theirs = [ec.derive_private_key(int.from_bytes(secret), curve) for secret in keys.secret]
    assert list(keys.public) == [encoded(key) for key in theirs]
    assert list(hushgrid.public(name, keys.secret)) == list(keys.public)

    ours = hushgrid.sign(name, keys.secret, messages, format="der")
    for key, signature, message in zip(theirs, ours, messages, strict=True):
        key.public_key().verify(signature, message, ECDSA)

    signatures = [key.sign(message, ECDSA) for key, message in zip(theirs, messages)]
    messages[7] += b"!"
    digests = [hashlib.sha256(message).digest() for message in messages]
    for given in ({"message": messages}, {"digest": digests}):
        valid = hushgrid.verify(name, keys.public, signatures, **given)
        assert valid.dtype == np.bool_ and valid.tolist() == [row != 7 for row in range(20)]


@pytest.mark.parametrize(("name", "curve"), CURVES)
def test_ecdh(name, curve):
    keys, peer = hushgrid.keygen(name, 5), ec.generate_private_key(curve)
    points = [ec.EllipticCurvePublicKey.from_encoded_point(curve, key) for key in keys.public]
    expected = [peer.exchange(ec.ECDH(), point) for point in points]
    assert list(hushgrid.ecdh(name, keys.secret, encoded(peer))) == expected


def test_curve25519(rng):
    seed, other = rng.randbytes(32), x25519.X25519PrivateKey.generate().public_key()
    signature = ed25519.Ed25519PrivateKey.from_private_bytes(seed).sign("zażółć".encode())
    assert list(hushgrid.sign("ed25519", seed, ["zażółć"], deterministic=True)) == [signature]
    shared = x25519.X25519PrivateKey.from_private_bytes(seed).exchange(other)
    assert list(hushgrid.ecdh("x25519", [seed], [other.public_bytes_raw()])) == [shared]


@pytest.mark.filterwarnings("ignore:a message is text")
def test_recovery_gives_the_well_known_address_of_key_1():
    one = (1).to_bytes(32)
    signatures = hushgrid.sign("secp256k1", one, ["a", "b"], profile="ethereum")
    signers = hushgrid.recover("secp256k1", signatures, ["a", "b"], profile="ethereum")
    assert list(signers.public) == [encoded(ec.derive_private_key(1, ec.SECP256K1()))] * 2
    assert [cell.hex() for cell in signers.address] == [
        "7e5f4552091a69125d5dfcb7b8c2659029395bdf"
    ] * 2


def test_a_bad_row_has_its_own_reason():
    keys = hushgrid.keygen("p256", 4)
    signatures, public = list(hushgrid.sign("p256", keys.secret, "hello")), list(keys.public)
    signatures[1], public[2] = signatures[0], None
    assert hushgrid.verify("p256", public, signatures, "hello", status=True).tolist() == [
        "ok",
        "signature does not match",
        "missing value",
        "ok",
    ]


def test_an_sm2_id_may_be_text_or_bytes():
    keys = hushgrid.keygen("sm2", 1)
    signature = hushgrid.sign("sm2", keys.secret, "hello", id="alice")
    assert hushgrid.verify("sm2", keys.public, signature, "hello", id=b"alice").all()
    assert not hushgrid.verify("sm2", keys.public, signature, "hello").any()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: hushgrid.keygen("p257", 1), "unknown curve"),
        (lambda: hushgrid.keygen("secp160r1", 1), "insecure"),
        (lambda: hushgrid.keygen("absent.toml", 1), "absent.toml: No such file"),
        (lambda: hushgrid.keygen("p256", -1), "count"),
        (lambda: hushgrid.keygen("p256", 1, device="tpu"), "unknown device"),
        (lambda: hushgrid.keygen("p256", 1, threads=-1), "threads"),
        (lambda: hushgrid.keygen("p256", 1, low_s=True), "does not take the setting low-s"),
        (lambda: hushgrid.sign("p256", [b"1"]), "either message or digest"),
        (lambda: hushgrid.sign("p256", [b"1"], [b"a"], digest=[b"a"]), "either message or digest"),
        (lambda: hushgrid.sign("p256", [b"1"] * 2, [b"a"] * 3), "3 rows"),
        (lambda: hushgrid.sign("p256", [b"1"] * 2, [b"a", None, b"c"]), "3 rows"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(hushgrid.InputError, match=cause):
        call()


def test_a_missing_gpu_is_a_device_error():
    with pytest.raises(hushgrid.DeviceError):
        hushgrid.keygen("p256", 1, device="cuda:99")


def test_more_keys_than_memory_is_an_exception():
    with pytest.raises(hushgrid.Error, match="memory"):
        hushgrid.keygen("p256", 1 << 55)


def test_a_proof_of_possession_is_of_the_key():
    curve, proof = "bls12-381", {"suite": "proof"}
    keys = hushgrid.keygen(curve, 2)
    proofs = hushgrid.sign(curve, keys.secret, **proof)
    assert hushgrid.verify(curve, keys.public, proofs, **proof).all()
    verdicts = hushgrid.verify(curve, keys.public, proofs, keys.public[0], status=True, **proof)
    assert verdicts.tolist() == ["ok", "message is not the key"]
    with hushgrid.Queue("verify", curve, **proof) as queue:
        assert [queue.call(keys.public[0], each) for each in proofs] == [True, False]
    with pytest.raises(hushgrid.InputError, match="either message or digest"):
        hushgrid.sign(curve, keys.secret)
