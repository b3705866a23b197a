"""Checks the warp rows of ir-distribute on random regions: warps.py FIRST COUNT [--native]."""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

ROWS = ["hoist-uniform", "write", "propagate", "reduction", "write", "reduction", "to-if"]
VECTOR, PIECE, MEMREF = "vector<8xi32>", "vector<2xi32>", "memref<16xi32>"


def statements(r: random.Random, prefix: str, vectors: list[str], scalars: list[str]) -> str:
    """Adds the values that it defines to the two lists."""
    lines = []
    for i in range(1 + r.randrange(6)):
        name, v, w, s = f"%{prefix}{i}", r.choice(vectors), r.choice(vectors), r.choice(scalars)
        place = f"%{r.choice('ab')}[%c{r.choice('013')}]"
        kinds = [
            (vectors, f"vector.transfer_read {place}, {s} : {MEMREF}, {VECTOR}"),
            (vectors, f"arith.{r.choice(['addi', 'muli', 'xori'])} {v}, {w} : {VECTOR}"),
            (vectors, f"vector.broadcast {s} : i32 to {VECTOR}"),
            (scalars, f"vector.extract {v}[{r.randrange(8)}] : i32 from {VECTOR}"),
            (scalars, f"vector.reduction <{r.choice(['add', 'maxsi'])}>, {v} : {VECTOR} into i32"),
            (scalars, f"arith.addi {s}, {r.choice(scalars)} : i32"),
        ]
        values, text = r.choice(kinds)
        if len(prefix) < 3 and r.random() < 0.15:
            inner = [*vectors, f"{name}_v"]
            body = statements(r, f"{prefix}l", inner, scalars.copy())
            values, text = (
                vectors,
                f"scf.for {name}_i = %c0 to %c3 step %c1 iter_args({name}_v = {v}) -> ({VECTOR})"
                f" {{\n{body}\nscf.yield {inner[-1]} : {VECTOR}\n}}",
            )
        lines.append(f"{name} = {text}")
        values.append(name)
        if r.random() < 0.2:
            lines.append(f"vector.transfer_write {vectors[-1]}, {place} : {VECTOR}, {MEMREF}")
    return "\n".join(lines)


def program(r: random.Random) -> str:
    vectors, scalars = ["%joined"], ["%k", "%own"]
    body = statements(r, "v", vectors, scalars)
    return f"""func.func @f(%a: {MEMREF}, %b: {MEMREF}, %k: i32, %out: memref<4x2xi32>) {{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c3 = arith.constant 3 : index
scf.forall (%lane) in (4) {{
%own = arith.index_cast %lane : index to i32
%piece = vector.transfer_read %a[%lane], %k : {MEMREF}, {PIECE}
%r:2 = gpu.warp_execute_on_lane_0(%lane)[4] args(%piece : {PIECE}) -> ({PIECE}, i32) {{
^bb0(%joined: {VECTOR}):
{body}
gpu.yield {vectors[-1]}, {scalars[-1]} : {VECTOR}, i32
}}
%all = vector.broadcast %r#1 : i32 to {PIECE}
%sum = arith.addi %r#0, %all : {PIECE}
vector.transfer_write %sum, %out[%lane, %c0] : {PIECE}, memref<4x2xi32>
memref.store %own, %b[%lane] : {MEMREF}
}}
return
}}
"""


def check(seed: int, folder: Path, flags: list[str]) -> bool:
    r = random.Random(seed)
    before, after = folder / "before.mlir", folder / "after.mlir"
    before.write_text(program(r))
    rows = [row for row in ROWS if r.random() < 0.6]
    pipe = " | ".join(["ir-fmt", *(f"ir-distribute --do {row}" for row in rows)])
    command = f"set -o pipefail; <{before} {pipe} >{after}"
    for words in (["bash", "-c", command], ["ir-check", *flags, str(before), str(after)]):
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        if done.returncode:
            print(f"seed {seed}: {pipe}\n{before.read_text()}{done.stdout}{done.stderr}")
            return False
    return True


def main() -> int:
    first, count = int(sys.argv[1]), int(sys.argv[2])
    with tempfile.TemporaryDirectory() as folder:
        seeds = range(first, first + count)
        return 0 if all(check(seed, Path(folder), sys.argv[3:]) for seed in seeds) else 1


if __name__ == "__main__":
    sys.exit(main())
