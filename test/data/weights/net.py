"""Prints a program with constants of every kind: net.py SEED [WIDTH]."""

import random
import struct
import sys

random.seed(sys.argv[1])
width = int(sys.argv[2]) if len(sys.argv) > 2 else 67
row, rows = f"tensor<{width}xf32>", "tensor<?xf32>"


def floats() -> str:
    return struct.pack(f"<{width}f", *(random.uniform(-1, 1) for _ in range(width))).hex()


first, second = floats(), floats()
print(f"""
func.func private @shift(%x: {row}) -> {row} {{
  %late = arith.constant dense<"0x{second}"> : {row}
  %y = arith.subf %x, %late : {row}
  return %y : {row}
}}
func.func @net(%weights: {row}, %more: {rows}) -> ({row}, {rows}) {{
  %a = arith.constant dense_resource<a> : {row}
  %same = arith.constant dense_resource<same> : {row}
  %0 = arith.mulf %weights, %a : {row}
  %1 = call @shift(%0) : ({row}) -> {row}
  %2 = arith.addf %1, %same : {row}
  return %2, %more : {row}, {rows}
}}
{{-# dialect_resources: {{builtin: {{a: "0x04000000{first}", same: "0x04000000{first}"}}}} #-}}
""")
