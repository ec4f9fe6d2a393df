#!/usr/bin/env python3
"""Writes the sample files in this folder again, with fresh throwaway keys.

Every `expected` cell comes from the openssl command or from Python's integers, never from hushgrid.
"""

import csv
import hashlib
import json
import re
import secrets
import subprocess
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
MESSAGES = ["pay 100 to account 007", "", "total: 1,5 €", 'say "yes"', "42", "x" * 150]

Row = dict[str, str]


def openssl(command: str, **files: bytes) -> bytes:
    """Runs openssl in a folder that holds `files`, and returns what it prints."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        arguments = ["openssl", *command.split()]
        return subprocess.run(arguments, cwd=folder, check=True, capture_output=True).stdout


def hex_field(text: bytes, label: str) -> str:
    """One of the fields that openssl's -text prints as hex with colons."""
    match = re.search(rf"{label}: *\n((?: +[0-9a-f:]+\n)+)", text.decode())
    assert match, label
    return re.sub(r"[\s:]", "", match[1])


class Key:
    def __init__(self, pem: bytes) -> None:
        self.pem = pem
        text = openssl("pkey -in key -text -noout", key=pem)
        self.secret, self.public = hex_field(text, "priv"), hex_field(text, "pub")
        self.public_pem = openssl("pkey -in key -pubout", key=pem)

    def sign(self, message: str, flags: str = "") -> bytes:
        command = f"pkeyutl -sign -rawin -inkey key -in message {flags}"
        return openssl(command, key=self.pem, message=message.encode())


def new_key(curve: str) -> Key:
    if curve in ("ed25519", "x25519", "sm2"):
        return Key(openssl(f"genpkey -algorithm {curve}"))
    return Key(openssl(f"ecparam -genkey -noout -name {curve}"))


def order_of(curve: str) -> int:
    return int(hex_field(openssl(f"ecparam -name {curve} -param_enc explicit -text"), "Order"), 16)


def times_generator(curve: str, scalar: int) -> str:
    """OpenSSL derives the public half of a private key that comes without one."""
    fields = f"v=INT:1\nd=FORMAT:HEX,OCT:{scalar % order_of(curve):064x}\nc=EXPLICIT:0,OID:{curve}"
    layout = f"asn1=SEQUENCE:key\n[key]\n{fields}\n".encode()
    der = openssl("asn1parse -genconf layout -noout -out /dev/stdout", layout=layout)
    return Key(openssl("ec -inform DER -in key", key=der)).public


def r_and_s(signature: bytes) -> tuple[int, int]:
    text = openssl("asn1parse -inform DER -in der", der=signature).decode()
    r, s = re.findall(r"INTEGER +:(\w+)", text)
    return int(r, 16), int(s, 16)


def verify_rows(keys: list[Key], flags: str, tampered: list[int]) -> list[Row]:
    rows = []
    for number, key in enumerate(keys, 1):
        message = MESSAGES[(number - 1) % len(MESSAGES)]
        signature = key.sign(message, flags)
        if number in tampered:
            message += "0"
        command = f"pkeyutl -verify -rawin -inkey key -in message -sigfile signature {flags}"
        try:
            openssl(command, key=key.pem, message=message.encode(), signature=signature)
            verdict = "valid"
        except subprocess.CalledProcessError:
            verdict = "invalid"
        row = {"message": message, "public": key.public, "signature": signature.hex()}
        rows.append(row | {"expected": verdict})
    return rows


def recover_row(message: str) -> Row:
    key, order = new_key("secp256k1"), order_of("secp256k1")
    r, s = r_and_s(key.sign(message, "-digest sha256"))
    # OpenSSL does not give v, which is the parity of y in the nonce's point.
    digest = int(hashlib.sha256(message.encode()).hexdigest(), 16)
    nonce = (digest + r * int(key.secret, 16)) * pow(s, -1, order)
    v = 27 + int(times_generator("secp256k1", nonce), 16) % 2
    return {"message": message, "signature": f"{r:064x}{s:064x}{v:02x}", "expected": key.public}


def sign_row(message: str) -> Row:
    key = new_key("ed25519")
    return {"message": message, "secret": key.secret, "expected": key.sign(message).hex()}


def ecdh_row(curve: str) -> Row:
    ours, theirs = new_key(curve), new_key(curve)
    command = "pkeyutl -derive -inkey ours -peerkey theirs"
    shared = openssl(command, ours=ours.pem, theirs=theirs.public_pem)
    return {"secret": ours.secret, "public": theirs.public, "expected": shared.hex()}


def mul_row(curve: str) -> Row:
    scalar, key = secrets.randbelow(order_of(curve)), new_key(curve)
    product = times_generator(curve, scalar * int(key.secret, 16))
    return {"scalar": f"{scalar:064x}", "point": key.public, "expected": product}


def add_row(curve: str, doubling: bool) -> Row:
    p = new_key(curve)
    q = p if doubling else new_key(curve)
    total = times_generator(curve, int(p.secret, 16) + int(q.secret, 16))
    return {"p": p.public, "q": q.public, "expected": total}


def inverse_row(modulus: int) -> Row:
    a = 1 + secrets.randbelow(modulus - 1)
    return {"a": f"{a:032x}", "expected": f"{pow(a, -1, modulus):032x}"}


def write_csv(name: str, rows: list[Row]) -> None:
    with (FOLDER / name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    keys = [new_key("secp256k1") for _ in range(12)]
    write_csv("verify-secp256k1.csv", verify_rows(keys, "-digest sha256", tampered=[4, 11]))

    signer = new_key("prime256v1")
    (FOLDER / "signer-p256.pem").write_bytes(signer.public_pem)
    rows = verify_rows([signer] * 6, "-digest sha256", tampered=[1])
    write_csv("verify-p256.csv", [{k: v for k, v in row.items() if k != "public"} for row in rows])

    keys = [new_key("sm2") for _ in range(6)]
    rows = verify_rows(keys, "-digest sm3 -pkeyopt distid:1234567812345678", tampered=[5])
    (FOLDER / "verify-sm2.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    write_csv("recover-secp256k1.csv", [recover_row(message) for message in MESSAGES])
    # OpenSSL 3.0's command cannot sign an empty message with Ed25519.
    write_csv("sign-ed25519.csv", [sign_row(message) for message in MESSAGES if message])
    write_csv("ecdh-p384.csv", [ecdh_row("secp384r1") for _ in range(4)])
    write_csv("ecdh-x25519.csv", [ecdh_row("x25519") for _ in range(4)])
    write_csv("mul-brainpoolP256r1.csv", [mul_row("brainpoolP256r1") for _ in range(4)])
    write_csv("add-secp256k1.csv", [add_row("secp256k1", doubling=row == 3) for row in range(4)])
    write_csv("field-inv.csv", [inverse_row(2**127 - 1) for _ in range(4)])


if __name__ == "__main__":
    main()
