"""Prints a stack of equal residual layers, each with its own weights: stack.py LAYERS ROWS."""

import random
import struct
import sys

layers, rows, width = int(sys.argv[1]), sys.argv[2], 19
value, matrix = f"tensor<{rows}x{width}xf32>", f"tensor<{width}x{width}xf32>"
sizes = "%rows" if rows == "?" else ""
random.seed(0)

print(f"""func.func @stack(%x0: {value}) -> {value} {{
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x0, %c0 : {value}
  %empty = tensor.empty({sizes}) : {value}""")
for i in range(layers):
    numbers = [random.uniform(0, 0.02) for _ in range(width * width)]
    data = struct.pack(f"<{len(numbers)}f", *numbers).hex()
    print(f"""  %w{i} = arith.constant dense<"0x{data}"> : {matrix}
  %z{i} = linalg.fill ins(%zero : f32) outs(%empty : {value}) -> {value}
  %m{i} = linalg.matmul {{ir.tag = "layer{i}"}} ins(%x{i}, %w{i} : {value}, {matrix})
      outs(%z{i} : {value}) -> {value}
  %x{i + 1} = linalg.add ins(%m{i}, %x{i} : {value}, {value}) outs(%empty : {value}) -> {value}""")
print(f"  return %x{layers} : {value}\n}}")
