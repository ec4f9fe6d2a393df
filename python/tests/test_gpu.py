"""Columns in GPU memory: under emulation, and with CuPy and PyTorch where there is a card."""

import contextlib
import ctypes
import gc
import os
import weakref

import hushgrid
import numpy as np
import pytest
from hushgrid import _engine, _native

CURVE, ROWS = "secp256k1", 1000

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Relabelled:
    """An array that DLPack shows as on another kind of device. An emulated GPU shares the host's."""

    def __init__(self, array, kind):
        self.array, self.kind = array, kind

    def __dlpack_device__(self):
        return self.kind, 0

    def __dlpack__(self, **_):
        capsule = self.array.__dlpack__()
        ctypes.c_int32.from_address(_capsule_pointer(capsule, b"dltensor") + 8).value = self.kind
        return capsule


class Emulated:
    """A library of GPU arrays, as far as these tests need one."""

    @staticmethod
    def upload(array):
        return Relabelled(array, 2)

    @staticmethod
    def borrow(rows):
        return Relabelled(np.from_dlpack(Relabelled(rows, 1)).copy(), 2)

    @staticmethod
    def download(array):
        return array.array


class CuPy:
    def __init__(self):
        cupy = pytest.importorskip("cupy")
        self.upload, self.borrow, self.download = cupy.asarray, cupy.from_dlpack, cupy.asnumpy


class PyTorch:
    def __init__(self):
        torch = pytest.importorskip("torch")
        if not torch.cuda.is_available():
            pytest.skip("PyTorch has no GPU")
        self.upload, self.borrow = lambda array: torch.from_numpy(array).cuda(), torch.from_dlpack
        self.download = lambda tensor: tensor.cpu().numpy()


@pytest.fixture(scope="module")
def emulator():
    if not hasattr(_native.Engine, "_emulated"):
        pytest.skip("this build has no stand-ins for GPUs")
    return _native.Engine._emulated()


def use(monkeypatch, device, engine):
    monkeypatch.setitem(_engine._engines, (os.getpid(), device, None), engine)


@pytest.fixture
def emulated(emulator, monkeypatch):
    use(monkeypatch, "cuda:0", emulator)
    return Emulated()


@pytest.fixture(params=["emulated", "cupy", "torch"])
def gpu(request):
    real = {"cupy": CuPy, "torch": PyTorch}.get(request.param)
    return real() if real else request.getfixturevalue("emulated")


def random_matrix(seed, rows=ROWS):
    return np.random.default_rng(seed).integers(0, 256, (rows, 32), np.uint8)


def test_a_chain_of_calls_stays_on_the_card(gpu):
    secrets, digests = random_matrix(1), random_matrix(2)
    secret, digest = gpu.upload(secrets), gpu.upload(digests)
    public = hushgrid.public(CURVE, secret)
    signatures = hushgrid.sign(CURVE, secret, digest=digest)
    assert public.device == signatures.device == "cuda:0"
    keys, signed = gpu.borrow(public), gpu.borrow(signatures)
    del public, signatures
    gc.collect()

    expected = hushgrid.public(CURVE, secrets, device="cpu")
    assert np.array_equal(gpu.download(keys), expected)
    on_host = gpu.download(signed)
    assert hushgrid.verify(CURVE, expected, on_host, digest=digests, device="cpu").all()
    altered = digests.copy()
    altered[::97, 0] ^= 1
    valid = hushgrid.verify(CURVE, keys, signed, digest=gpu.upload(altered))
    assert valid.tolist() == [row % 97 != 0 for row in range(ROWS)]


def test_a_failed_row_on_the_card_is_not_lent_unasked(gpu):
    secrets = random_matrix(3)
    secrets[600] = 0
    public = hushgrid.public(CURVE, gpu.upload(secrets))
    assert list(public) == list(hushgrid.public(CURVE, secrets, device="cpu"))
    with pytest.raises(hushgrid.RowError, match="index 600"):
        gpu.borrow(public)
    cells = gpu.download(gpu.borrow(public.unchecked()))
    assert np.array_equal(cells.any(axis=1), public.ok)


def test_columns_in_two_places_meet_on_the_host(gpu):
    secrets, digests = random_matrix(4, 50), random_matrix(5, 50)
    signed = hushgrid.sign(CURVE, gpu.upload(secrets), digest=digests, device="cpu")
    assert signed.device == "cpu"
    assert hushgrid.verify(CURVE, hushgrid.public(CURVE, secrets), signed, digest=digests).all()


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (random_matrix(6)[::2], "contiguous"),
        (random_matrix(6).view(np.int8), "uint8 matrix"),
        (random_matrix(6)[0], "uint8 matrix"),
    ],
)
def test_other_layouts_are_refused(array, cause, emulated):
    with pytest.raises(hushgrid.InputError, match=f"^secret: .*{cause}"):
        hushgrid.public(CURVE, emulated.upload(array))


def test_an_array_is_borrowed_with_its_own_card_current(emulated):
    """PyTorch refuses to lend otherwise, and CuPy orders the wrong card's stream."""
    current = []

    @contextlib.contextmanager
    def card():
        current.append(True)
        yield
        current.pop()

    class OnAnotherCard(Relabelled):
        device = property(lambda _: card())

        def __dlpack__(self, **request):
            if not current:
                raise BufferError("this is not the current card")
            return super().__dlpack__(**request)

    secrets = random_matrix(9, 10)
    public = hushgrid.public(CURVE, OnAnotherCard(secrets, 2))
    assert list(public) == list(hushgrid.public(CURVE, secrets, device="cpu")) and not current


def test_a_chain_id_past_the_first_rows_is_still_read(emulated):
    options = {"digest": bytes(range(32)), "profile": "ethereum"}
    secrets = random_matrix(10, 520)
    signatures = hushgrid.sign(CURVE, secrets, device="cpu", **options).to_numpy().copy()
    signatures[515, 64] += 10
    signers = hushgrid.recover(CURVE, emulated.upload(signatures), **options).public
    assert list(signers) == list(hushgrid.public(CURVE, secrets, device="cpu"))


def test_a_borrowed_array_is_given_back(emulated):
    secrets = random_matrix(7, 10)
    alive = weakref.ref(secrets)
    hushgrid.public(CURVE, emulated.upload(secrets)).check()
    del secrets
    assert alive() is None


@pytest.mark.usefixtures("emulator")
@pytest.mark.parametrize("card", [None, 0], ids=["cores", "card"])
def test_several_cards_share_a_batch(card, monkeypatch):
    try:
        engine = _native.Engine._with_cards([card, card])
    except hushgrid.DeviceError as error:
        pytest.skip(str(error))
    use(monkeypatch, "cuda", engine)
    secrets = random_matrix(8, 100_001)
    secrets[[0, 50_000, 50_001]] = 0
    shared, alone = (hushgrid.public(CURVE, secrets, device=name) for name in ("cuda", "cpu"))
    assert engine.device_used == "cuda:0+cuda:1" and (~shared.ok).sum() == 3
    assert shared.to_arrow() == alone.to_arrow()


def test_scalars_on_the_card_are_summed_there(gpu):
    scalars = random_matrix(11, 600)
    cells = hushgrid.public(CURVE, random_matrix(12, 200)).to_numpy().copy()
    expected = hushgrid.msm(cells, scalars, curve=CURVE, device="cpu")
    points = hushgrid.points(CURVE, gpu.upload(cells))
    assert list(hushgrid.msm(points, gpu.upload(scalars))) == list(expected)
    assert hushgrid.msm(points, gpu.upload(scalars[:200])) == expected[0]
    cube = gpu.upload(scalars.reshape(3, 200, 32))
    if hasattr(cube, "reshape"):
        assert list(hushgrid.msm(points, cube)) == list(expected)


def test_a_key_file_and_wrapped_keys_meet_columns_on_the_card(gpu):
    secret = bytes([7] * 32)
    key = bytes.fromhex("302e0201010420") + secret + bytes.fromhex("a00706052b8104000a")
    digest = gpu.upload(random_matrix(13, 50))
    signatures = hushgrid.sign(key=key, digest=digest)
    assert signatures.device == "cuda:0"
    assert hushgrid.verify(key=key, signature=signatures, digest=digest).all()
    info = bytes.fromhex("3056301006072a8648ce3d020106052b8104000a034200")
    infos = np.tile(np.frombuffer(info + hushgrid.public(CURVE, secret)[0], np.uint8), (50, 1))
    assert hushgrid.verify(CURVE, gpu.upload(infos), signatures, digest=digest).all()
