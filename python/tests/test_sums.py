"""Sums of products, known keys, and the proofs that rest on them."""

import json

import hushgrid
import numpy as np
import pyarrow as pa
import pytest

BLS = "bls12-381"


def multiples(curve, logs, **options):
    order = "little" if "255" in curve else "big"
    return hushgrid.mul(curve, [log.to_bytes(32, order) for log in logs], **options)


@pytest.mark.parametrize(
    ("curve", "options"), [("p256", {}), ("ristretto255", {}), (BLS, {"group": "g2"})]
)
def test_a_sum_is_the_multiple_by_the_sum_of_logarithms(curve, options, rng):
    logs, scalars = ([0, *(rng.getrandbits(100) for _ in range(20))] for _ in range(2))
    scalars.reverse()
    cells = multiples(curve, logs, **options)
    [expected] = multiples(curve, [sum(map(int.__mul__, logs, scalars))], **options)
    points = hushgrid.points(curve, cells, **options)
    assert len(points) == 21
    assert hushgrid.msm(points, scalars) == expected
    assert hushgrid.msm(cells, scalars, curve=curve, **options) == expected


def test_several_vectors_in_each_form():
    points = hushgrid.points("p256", multiples("p256", [1, 10, 100]))
    vectors = [[1, 2, 3], [0, 0, 0], [9, 0, 1]]
    expected = list(multiples("p256", [321, 0, 109]))
    cube = np.array(vectors, np.uint8).reshape(3, 3, 1)
    arrow = [pa.array([bytes([k]) for k in vector]) for vector in vectors]
    for form in (vectors, cube, list(cube), cube.reshape(9, 1), arrow):
        assert list(hushgrid.msm(points, form)) == expected
    assert list(hushgrid.msm(points, vectors[:1])) == expected[:1]
    sums = hushgrid.msm(points, [[1, None, 3], [1, 2, 3], [b"", 2, 3]])
    assert sums.status.tolist() == ["missing value", "ok", "scalar empty or too long"]
    for ragged in ([[1, 2], [3, 4, 5, 6]], [1, 2], [], cube.reshape(1, 9, 1)):
        with pytest.raises(hushgrid.InputError):
            hushgrid.msm(points, ragged)
    with pytest.raises(hushgrid.RowError, match="missing value"):
        hushgrid.msm(points, [1, None, 3])


def test_a_bad_point_is_named_by_its_index():
    good = multiples("p256", [1])[0]
    for bad, status in [(good[:-1] + b"\0", "point not on the curve"), (None, "missing value")]:
        with pytest.raises(hushgrid.RowError, match=f"index 1: {status}"):
            hushgrid.points("p256", [good, bad])


def test_a_sum_for_each_row():
    one, ten, expected = multiples("p256", [1, 10, 32])
    scalars = (2).to_bytes(32) + (3).to_bytes(32)
    assert list(hushgrid.msm([one + ten, one], scalars, curve="p256", each=True)) == [
        expected,
        None,
    ]


def test_signers_in_each_form():
    keys = hushgrid.keygen(BLS, 4)
    each = hushgrid.sign(BLS, keys.secret, "block")
    signature = hushgrid.aggregate("signatures", BLS, [each[1], each[3]])
    known, lists = hushgrid.points(BLS, keys.public), [[3, 1], [1, 2], [1, 4]]
    expected = ["ok", "signature does not match", "unknown signer"]
    for signers in (
        lists,
        np.array(lists),
        np.array(lists, np.uint8),
        pa.array(lists),
        ["3 1", "1 2", "1 4"],
    ):
        found = hushgrid.verify(BLS, known, signature, "block", signers=signers, status=True)
        assert found.tolist() == expected
    found = hushgrid.verify(BLS, keys.public, signature, ["block", "other"], signers=[1, 3])
    assert found.tolist() == [True, False]
    assert hushgrid.verify(BLS, known, signature, "block", signers=[]).tolist() == [False]
    assert hushgrid.verify(BLS, known, [], [], signers=[]).tolist() == []
    assert hushgrid.verify(keys=known, signers=[[1, 3]], signature=signature, message="block").all()
    with hushgrid.Queue("verify", keys=known) as queue:
        assert queue.call([1, 3], signature, "block") and not queue.call([1], signature, "block")
    for signers in ([[-1]], [[False, True]], [[1.0]], None):
        with pytest.raises(hushgrid.InputError, match="signers"):
            hushgrid.verify(BLS, known, signature, "block", signers=signers)


def test_kzg(tmp_path, rng):
    # With a secret of 1, which is the first root, a commitment is the first number times G.
    lagrange = multiples(BLS, [1] + [0] * 4095)
    lines = [point.hex() for point in (*lagrange, *multiples(BLS, [1, 1], group="g2"))]
    setup = tmp_path / "setup.txt"
    setup.write_text("\n".join(["4096", "2", *lines]))
    blobs = np.frombuffer(rng.randbytes(2 * 131072), np.uint8).reshape(2, -1) % 64
    firsts = [blob[:32].tobytes() for blob in blobs]
    commitments = hushgrid.kzg.commit(blobs, setup=setup)
    assert list(commitments) == list(hushgrid.mul(BLS, firsts))
    proofs = hushgrid.kzg.prove(blobs, commitments, setup=setup)
    assert hushgrid.kzg.verify(blobs, commitments, proofs[0], setup=setup).tolist() == [True, False]
    at_point = {"commitment": commitments, "z": bytes(32), "y": firsts[1], "proof": lagrange[1]}
    found = hushgrid.kzg.verify(**at_point, setup=setup, status=True)
    assert found.tolist() == ["proof does not match", "ok"]
    with pytest.raises(hushgrid.InputError, match="the inputs are"):
        hushgrid.kzg.verify(blobs, **at_point, setup=setup)


def test_groth16_takes_text_or_parsed_json(examples):
    key = examples / "groth16/key-bn128.json"
    lines = (examples / "groth16/proofs-bn128.jsonl").read_text().splitlines()
    proofs, inputs = ([json.loads(line)[name] for line in lines] for name in ("proof", "public"))
    assert hushgrid.groth16.verify(proofs, inputs, key=key).tolist() == [True, True]
    found = hushgrid.groth16.verify(proofs[0], [], key=key, status=True)
    assert found.tolist() == ["wrong number of public inputs"]
    assert hushgrid.groth16.verify(proofs[0], ["0x21", "7"], key=key).tolist() == [True]
    assert hushgrid.groth16.verify([], [], key=key).tolist() == []
    texts = pa.array([json.dumps(proof) for proof in proofs])
    found = hushgrid.groth16.verify(texts, inputs[1], key=json.loads(key.read_text()))
    assert found.tolist() == [False, True]
    order = 21888242871839275222246405745257275088548364400416034343698204186575808495617
    found = hushgrid.groth16.verify(
        proofs[0], [[33, 7], [33 + order, 7], None], key=key, status=True
    )
    assert found.tolist() == ["ok", "public input not below the order", "missing value"]
