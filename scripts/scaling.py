"""Runs each job at one size and at ten times it, and fails if its cost outgrows its work.

Usage: .venv/bin/python scripts/scaling.py target/release/hushgrid [WORD...]

Words choose the jobs whose names hold them. It needs PyArrow, and 1 GB in TMPDIR.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

GROWTH = 10
# Larger sizes leave the caches, and sorting costs a logarithm. A square would give 100.
MOST_TIME_GROWTH = 16
MOST_MEMORY_GROWTH = 11
# The smaller run of a streaming job may not fill its fixed buffers.
MOST_STREAMING_GROWTH = 2

HUSHGRID = Path(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__)).resolve()
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
SECP256K1_ORDER = 2**256 - 0x14551231950B75FC4402DA1732FC9BEBF

# In a process of its own, since a child's peak memory starts from its parent's.
CSV_TO_PARQUET = """
import pyarrow as pa, pyarrow.csv as csv, pyarrow.parquet as pq
text = dict.fromkeys(["public", "signature", "message"], pa.string())
table = csv.read_csv("signed.csv", convert_options=csv.ConvertOptions(column_types=text))
pq.write_table(table, "signed.parquet")
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Job:
    name: str
    size: int
    unit: str
    # Writes inputs of a size to the current folder, runs on them, and checks the answer.
    measure: Callable[[int], Cost]
    streams: bool = False


def hushgrid(arguments: str) -> Cost:
    """Runs a command that must succeed, and gives its processor time and peak resident size."""
    words = [str(HUSHGRID), *arguments.split(), "--quiet", "--device", "cpu", "--threads", "2"]
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, usage = os.wait4(
        os.posix_spawn(HUSHGRID, words, os.environ, file_actions=silence), 0
    )
    if status:
        sys.exit(f"hushgrid {arguments} failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def write(name: str, header: str, lines: Iterable[str] = ()) -> None:
    with open(name, "w") as file:
        print(header, file=file)
        file.writelines(f"{line}\n" for line in lines)


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"a wrong answer: {found}, where {wanted} belongs")


def expect_rows(name: str, rows: int) -> None:
    with open(name) as file:
        expect(sum(1 for _ in file) - 1, rows)


def answer() -> object:
    return json.loads(Path("out").read_text())


def keygen(rows: int, curve: str = "secp256k1") -> Cost:
    cost = hushgrid(f"keygen --curve {curve} --count {rows} -o keys.csv")
    expect_rows("keys.csv", rows)
    return cost


def sign(rows: int, curve: str = "secp256k1") -> Cost:
    keygen(rows, curve)
    cost = hushgrid(f"sign --curve {curve} keys.csv --column message=row -o signatures.csv")
    expect_rows("signatures.csv", rows)
    return cost


def verify(kind: str, rows: int, curve: str = "secp256k1") -> Cost:
    sign(rows, curve)
    with open("keys.csv") as keys, open("signatures.csv") as signatures:
        signed = (
            {"public": key["public"], "signature": made["signature"], "message": key["row"]}
            for key, made in zip(csv.DictReader(keys), csv.DictReader(signatures))
        )
        if kind == "jsonl":
            write("signed.jsonl", json.dumps(next(signed)), map(json.dumps, signed))
        else:
            lines = (",".join(row.values()) for row in signed)
            write("signed.csv", "public,signature,message", lines)
    if kind == "parquet":
        subprocess.run([sys.executable, "-c", CSV_TO_PARQUET], check=True)
    cost = hushgrid(f"verify --curve {curve} signed.{kind} -o out")
    expect_rows("out", rows)
    return cost


def msm(terms: int) -> Cost:
    """Each key is multiplied by its own secret, so the sum is that of the secrets' squares."""
    keygen(terms)
    with open("keys.csv") as keys:
        total = sum(int(key["secret"], 16) ** 2 for key in csv.DictReader(keys))
    hushgrid(f"mul --curve secp256k1 --scalar {total % SECP256K1_ORDER:#x} -o wanted")
    cost = hushgrid(
        "msm --curve secp256k1 keys.csv --column scalar=secret --column point=public -o out"
    )
    with open("wanted") as wanted:
        expect(Path("out").read_text().strip(), next(csv.DictReader(wanted))["result"])
    return cost


def groth16(proofs: int) -> Cost:
    write("key.json", (EXAMPLES / "groth16/key-bn128.json").read_text())
    valid = (EXAMPLES / "groth16/proofs-bn128.jsonl").read_text().splitlines()[0]
    write("proofs.jsonl", valid, [valid] * (proofs - 1))
    cost = hushgrid("groth16 verify --key key.json proofs.jsonl -o out")
    expect_rows("out", proofs)
    return cost


def write_tables(rows: int) -> None:
    """Half of the rows are shared."""
    for name, first in [("ours.csv", 0), ("theirs.csv", rows // 2)]:
        write(name, "id", (f"u{key}@example.org" for key in range(first, first + rows)))


def total(rows: int) -> Cost:
    write_tables(rows)
    write("ours.csv", "id,spend", (f"u{key}@example.org,3" for key in range(rows)))
    cost = hushgrid("measure ours.csv --key id --sum spend --with theirs.csv -o out")
    expect(Path("out").read_text(), f"count,spend\n{rows // 2},{3 * (rows // 2)}\n")
    return cost


def linkage(rows: int) -> Cost:
    write_tables(rows)
    cost = hushgrid("linkage ours.csv --rule id:email --with theirs.csv -o out")
    expect_rows("out", rows // 2)
    return cost


def index(keys: int) -> Cost:
    write_tables(keys)
    cost = hushgrid("index build ours.csv --key id --secret secret -o out")
    expect(5 * keys < os.path.getsize("out") < 8 * keys, True)
    return cost


def psi(protocol: str, rows: int) -> Cost:
    write_tables(rows)
    cost = hushgrid(f"psi ours.csv --key id --with theirs.csv --protocol {protocol} -o out")
    expect_rows("out", rows // 2)
    return cost


def align(method: str, length: int) -> Cost:
    """The other sequence is the first 500 symbols of this one, so cells grow as its length."""
    # BLOSUM62 gives each of these 4 against itself, and less against another.
    letters = "AILSV" if method == "local" else "ACGT"
    symbols = "".join(random.Random(1).choices(letters, k=length))
    write("ours.fa", ">ours", [symbols])
    write("theirs.fa", ">theirs", [symbols[:500]])
    cost = hushgrid(f"align {method} ours.fa --with theirs.fa -o out")
    expect(answer(), 4 * 500 if method == "local" else length - 500)
    return cost


def banded(length: int) -> Cost:
    """The other sequence lacks ten bases from the middle."""
    bases = "".join(random.Random(1).choices("ACGT", k=length))
    write("ours.fa", ">ours", [bases])
    write("theirs.fa", ">theirs", [bases[: length // 2] + bases[length // 2 + 10 :]])
    cost = hushgrid("align edit ours.fa --with theirs.fa --max-distance 64 -o out")
    expect(answer(), 10)
    return cost


def search(records: int) -> Cost:
    """The last record is the one that is sought."""
    draw = random.Random(1).choices
    bases = ["".join(draw("ACGT", k=30)) for _ in range(records)]
    write("ours.fa", ">ours", bases[-1:])
    write("theirs.fa", "", (f">{number}\n{record}" for number, record in enumerate(bases)))
    cost = hushgrid("align search ours.fa --party a --with theirs.fa --protocol share -o out")
    expect(Path("out").read_text(), f"rank,record,distance\n1,{records},0\n")
    return cost


def bristol(command: str, gates: int) -> Cost:
    """Layers of 64 gates, each of which ANDs a wire of the last with a bit of the second input."""
    header = f"{gates} {gates + 128}\n2 64 64\n1 64\n"
    lines = (
        f"2 1 {gate if gate < 64 else gate + 64} {64 + gate % 64} {gate + 128} AND"
        for gate in range(gates)
    )
    write("circuit.txt", header, lines)
    write("a.json", '{"input0": 12}')
    write("b.json", '{"input1": 10}')
    second = "--input b.json" if command == "eval" else "--with b.json --party a"
    cost = hushgrid(f"{command} circuit.txt --input a.json {second} -o out")
    expect(answer(), {"output0": 12 & 10})
    return cost


def compile_loops(program: str, iterations: int) -> Cost:
    write("program.c", (EXAMPLES / "programs" / program).read_text())
    return hushgrid(f"compile program.c -D N={round(iterations**0.5)} -o out")


def compile_lines(lines: int) -> Cost:
    body = (f"char x{line} = x{line - 1} + b;" for line in range(1, lines + 1))
    header = "int mpc_main(char INPUT_A, char INPUT_B) { char x0 = INPUT_A, b = INPUT_B;"
    write("program.c", header, [*body, f"return x{lines}; }}"])
    return hushgrid("compile program.c -o out")


def seal(records: int) -> Cost:
    write("table.csv", "id,note", (f"r-{key},note {key}" for key in range(records)))
    cost = hushgrid("records seal table.csv --key id --provider key -o store")
    hushgrid(f"records token store r-{records - 1} --provider key")
    return cost


def issue(pseudonyms: int) -> Cost:
    hushgrid("group new network")
    cost = hushgrid(f"group issue network --count {pseudonyms} -o out")
    expect(os.path.getsize("out") // 208, pseudonyms)
    return cost


JOBS = [
    Job("keygen", 200_000, "rows", keygen, streams=True),
    Job("sign", 200_000, "rows", sign, streams=True),
    Job("verify, CSV", 100_000, "rows", partial(verify, "csv"), streams=True),
    Job("verify, JSON Lines", 100_000, "rows", partial(verify, "jsonl"), streams=True),
    Job("verify, Parquet", 100_000, "rows", partial(verify, "parquet"), streams=True),
    Job("verify, Ed25519", 100_000, "rows", partial(verify, "csv", curve="ed25519"), streams=True),
    Job("msm", 200_000, "terms", msm),
    Job("groth16 verify", 2_000, "proofs", groth16),
    Job("psi, ot", 1_000_000, "rows a side", partial(psi, "ot")),
    Job("psi, dh", 20_000, "rows a side", partial(psi, "dh")),
    Job("measure", 100_000, "rows a side", total),
    Job("linkage", 20_000, "rows a side", linkage),
    Job("index build", 100_000, "keys", index),
    Job("align search", 1_000, "records", search),
    Job("align edit, banded", 10_000, "bases", banded),
    Job("align edit", 10_000, "× 500 bases", partial(align, "edit")),
    Job("align local", 500, "× 500 residues", partial(align, "local")),
    Job("eval, Bristol", 640_000, "gates", partial(bristol, "eval")),
    Job("run, Bristol", 640_000, "gates", partial(bristol, "run")),
    Job("compile, mvmul.c", 100_000, "products", partial(compile_loops, "mvmul.c")),
    Job("compile, edit.c", 100_000, "cells", partial(compile_loops, "edit.c")),
    Job("compile, no loops", 6_000, "lines", compile_lines),
    Job("records seal", 100_000, "records", seal),
    Job("group issue", 5_000, "pseudonyms", issue),
]


def measure(job: Job, size: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        return job.measure(size)


def is_in_proportion(job: Job) -> bool:
    """Prints the job's row."""
    small, large = measure(job, job.size), measure(job, GROWTH * job.size)
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    most_memory = MOST_STREAMING_GROWTH if job.streams else MOST_MEMORY_GROWTH
    holds = time <= MOST_TIME_GROWTH and memory <= most_memory
    print(
        f"| {job.name} | {job.size:,} {job.unit} | {small.seconds:.2f} | {large.seconds:.1f} "
        f"| {time:.1f} | {small.megabytes:,.0f} | {large.megabytes:,.0f} |"
        + ("" if holds else " OUT OF PROPORTION"),
        flush=True,
    )
    return holds


def main() -> None:
    words = sys.argv[2:] or [""]
    jobs = [job for job in JOBS if any(word in job.name for word in words)]
    if not jobs:
        sys.exit(f"the jobs are: {'; '.join(job.name for job in JOBS)}")
    print("| Job | N | Seconds at N | At 10 N | Ratio | MB at N | At 10 N |")
    print("|---|---|---:|---:|---:|---:|---:|")
    failed = [job.name for job in jobs if not is_in_proportion(job)]
    if failed:
        sys.exit(f"out of proportion: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
