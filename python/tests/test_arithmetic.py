"""Fields, points and pairings, against Python's integers, samples and the laws of a pairing."""

import csv
import operator

import hushgrid
import pytest

PRIME = 2**256 - 2**32 - 977


def numbers(rows):
    return [None if cell is None else int.from_bytes(cell) for cell in rows]


def scalars(*values, width=32):
    return [value.to_bytes(width) for value in values]


def test_prime_field(rng):
    a, b = ([0, 1, PRIME - 1] + [rng.randrange(PRIME) for _ in range(50)] for _ in range(2))
    for name in ("add", "sub", "mul"):
        expected = [getattr(operator, name)(x, y) % PRIME for x, y in zip(a, b)]
        assert numbers(hushgrid.field(name, a, b, modulus=PRIME)) == expected
    assert numbers(hushgrid.field("pow", a, 5, modulus=PRIME)) == [pow(x, 5, PRIME) for x in a]
    inverses = hushgrid.field("inv", [*a, PRIME], modulus=PRIME.to_bytes(32))
    assert numbers(inverses) == [None, *(pow(x, -1, PRIME) for x in a[1:]), None]


def test_small_fields(rng):
    degree, one = 233, 2**233 - 1
    a = [rng.randrange(1, one) for _ in range(10)]
    # In a normal basis, a square is a rotation.
    squares = [x >> 1 | (x & 1) << (degree - 1) for x in a]
    assert numbers(hushgrid.field("sqr", a, binary=degree)) == squares
    assert numbers(hushgrid.field("mul", a, a, binary=degree)) == squares
    assert numbers(hushgrid.field("add", a, one, binary=degree)) == [x ^ one for x in a]
    inverses = hushgrid.field("inv", a, binary=degree)
    assert numbers(hushgrid.field("mul", a, inverses, binary=degree)) == [one] * 10
    moved = hushgrid.field("to-reordered", a, binary=degree)
    products = hushgrid.field("mul", moved, moved, binary=degree, basis="reordered")
    assert numbers(hushgrid.field("to-normal", products, binary=degree)) == squares

    def ternary(name, *operands):
        return numbers(hushgrid.field(name, *([int(x, 3)] for x in operands), ternary=97))[0]

    assert ternary("add", "12", "11") == int("20", 3)
    assert ternary("sub", "11", "12") == ternary("inv", "2") == 2
    assert ternary("mul", "12", "11") == int("102", 3)
    assert (ternary("sqr", "12"), ternary("cube", "12")) == (int("111", 3), int("1002", 3))


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("sqr", {}, "modulus is missing"),
        ("sqr", {"modulus": PRIME, "binary": 233}, "does not take the setting modulus"),
        ("sqrt", {"ternary": 97}, "a ternary field has"),
        ("cube", {"binary": 233}, "a binary field has"),
        ("mul", {"modulus": PRIME}, r"the inputs are \[a, b\]"),
    ],
)
def test_a_field_refuses(name, fields, cause):
    with pytest.raises(hushgrid.InputError, match=cause):
        hushgrid.field(name, [1], **fields)


@pytest.mark.parametrize(
    ("name", "curve", "inputs"),
    [("add", "secp256k1", ["p", "q"]), ("mul", "brainpoolP256r1", ["scalar", "point"])],
)
def test_points_match_the_samples(name, curve, inputs, examples):
    rows = list(csv.DictReader((examples / f"{name}-{curve}.csv").read_text().splitlines()))
    columns = [[bytes.fromhex(row[column]) for row in rows] for column in inputs]
    found = getattr(hushgrid, name)(curve, *columns)
    assert [cell.hex() for cell in found] == [row["expected"] for row in rows]


def test_each_form_of_mul_agrees():
    points, six = hushgrid.mul("p256", scalars(1, 2, 0)), (6).to_bytes(32)
    expected = list(hushgrid.mul("p256", scalars(6, 12, 0)))
    assert expected[2] == b"\0"
    for vartime in (False, True):
        assert list(hushgrid.mul("p256", six, points, vartime=vartime)) == expected


def test_hash_to_curve_gives_the_point_of_rfc_9380():
    tag = "QUUX-V01-CS02-with-P256_XMD:SHA-256_SSWU_RO_"
    [point] = hushgrid.hash_to_curve("p256", [""], dst=tag)
    assert point.hex().startswith("042c15230b26dbc6fc9a37051158c95b79656e17a1a920b11394ca91c4")


@pytest.mark.parametrize("curve", ["bls12-381", "alt-bn128", "bn254-nogami"])
def test_pairings_are_bilinear(curve):
    p, q = hushgrid.mul(curve, scalars(1, 6, 2)), hushgrid.mul(curve, scalars(1, 1, 3), group="g2")
    base, left, right = hushgrid.pairing(curve, p, q)
    assert base != left == right
    assert list(hushgrid.target_pow(curve, base, scalars(6, 7))) == [
        left,
        hushgrid.pairing(curve, p[:1], q[:1], p[2:], q[2:])[0],
    ]


def test_the_eta_pairing_is_bilinear():
    weak = {"insecure": True}
    p = hushgrid.mul("eta97", scalars(1, 6, 2, width=1), **weak)
    q = hushgrid.mul("eta97", scalars(1, 1, 3, width=1), p[0], **weak)
    base, left, right = hushgrid.pairing("eta97", p, q, **weak)
    assert base != left == right
    assert hushgrid.add("eta97", p[:1], p[2:], **weak)[0] == q[2]
    with pytest.raises(hushgrid.InputError, match="insecure"):
        hushgrid.pairing("eta97", p, q)


def test_pairing_check():
    order = 21888242871839275222246405745257275088548364400416034343698204186575808495617
    p, minus_p = hushgrid.mul("alt-bn128", scalars(5, order - 5))
    [q] = hushgrid.mul("alt-bn128", scalars(3), group="g2")
    cells = [p + q + minus_p + q, p + q + p + q, p, None]
    assert hushgrid.pairing_check("alt-bn128", cells).tolist() == [True, False, False, False]


def test_bls_aggregates():
    curve, messages = "bls12-381", ["a", "b", "c"]
    secrets = scalars(3, 4, 5)
    public, signatures = hushgrid.public(curve, secrets), hushgrid.sign(curve, secrets, messages)
    assert hushgrid.verify(curve, public, signatures, ["a", "b", "x"]).tolist() == [1, 1, 0]
    assert hushgrid.aggregate("keys", curve, public) == hushgrid.public(curve, scalars(12))[0]
    each = hushgrid.aggregate("keys", curve, [public[0] + public[1]], each=True)
    assert list(each) == list(hushgrid.public(curve, scalars(7)))

    total = hushgrid.aggregate("signatures", curve, signatures)
    assert hushgrid.verify_aggregate(curve, public, total, messages) is True
    assert hushgrid.verify_aggregate(curve, public, total, messages[::-1]) is False
    with pytest.raises(hushgrid.InputError, match="at least one key"):
        hushgrid.verify_aggregate(curve, [], total, [])
    with_empty = hushgrid.aggregate("signatures", curve, hushgrid.sign(curve, secrets, [*"ab", ""]))
    assert hushgrid.verify_aggregate(curve, public, with_empty, ["a", "b", ""]) is True
    assert hushgrid.verify_aggregate(curve, public, with_empty, ["a", "b", None]) is False
    for cells in ([public[0][:20], public[0][20:]], [public[0], None], []):
        with pytest.raises(hushgrid.RowError):
            hushgrid.aggregate("keys", curve, cells)
