"""Writes a small residual network with made-up weights, spelled as torch-mlir exports one.

usage: network.py CHANNELS SIDE
"""

import math
import random
import struct
import sys

Tensor = tuple[str, list[int]]
ALL, CHANNEL = "affine_map<(n, c, h, w) -> (n, c, h, w)>", "affine_map<(n, c, h, w) -> (c, 0, 0)>"
ROW = "affine_map<(c) -> (c)>"
lines: list[str] = []
blobs: list[str] = []


def typed(shape: list[int]) -> str:
    return f"tensor<{''.join(f'{n}x' for n in shape)}f32>"


def listed(*values: Tensor) -> str:
    return f"{', '.join(v[0] for v in values)} : {', '.join(typed(v[1]) for v in values)}"


def emit(text: str, shape: list[int]) -> Tensor:
    lines.append(f"  %v{len(lines)} = {text}")
    return f"%v{len(lines) - 1}", shape


def weights(shape: list[int], low: float, high: float) -> Tensor:
    numbers = [random.uniform(low, high) for _ in range(math.prod(shape))]
    key = f"torch_tensor_{len(blobs)}_torch.float32"
    blobs.append(f'{key}: "0x04000000{struct.pack(f"<{len(numbers)}f", *numbers).hex().upper()}"')
    return emit(f"arith.constant dense_resource<{key}> : {typed(shape)}", shape)


def empty(shape: list[int]) -> Tensor:
    return emit(f"tensor.empty() : {typed(shape)}", shape)


def named(head: str, inputs: list[Tensor], shape: list[int], start: str = "%zero") -> Tensor:
    result = typed(shape)
    init = emit(f"linalg.fill ins({start} : f32) outs({listed(empty(shape))}) -> {result}", shape)
    return emit(f"{head} ins({listed(*inputs)}) outs({listed(init)}) -> {result}", shape)


def pointwise(inputs: list[Tensor], maps: list[str], body: str) -> Tensor:
    """The body makes %y of %x0, %x1 and so on."""
    shape = inputs[0][1]
    kinds = ", ".join(['"parallel"'] * len(shape))
    arguments = ", ".join(f"%x{n}: f32" for n in range(len(inputs) + 1))
    return emit(
        f"linalg.generic {{indexing_maps = [{', '.join([*maps, maps[0]])}], "
        f"iterator_types = [{kinds}]}} ins({listed(*inputs)}) outs({listed(empty(shape))}) {{\n"
        f"  ^bb0({arguments}):\n    {body}\n    linalg.yield %y : f32\n  }} -> {typed(shape)}",
        shape,
    )


def window(head: str, x: Tensor, taps: Tensor, filters: int, stride: int, edge: str) -> Tensor:
    n, c, side, _ = x[1]
    half = taps[1][-1] // 2
    if half:
        shape, amounts = [n, c, side + 2 * half, side + 2 * half], [0, 0, half, half]
        x = emit(
            f"tensor.pad {x[0]} low{amounts} high{amounts} {{\n"
            f"  ^bb0(%n: index, %c: index, %h: index, %w: index):\n    tensor.yield {edge} : f32\n"
            f"  }} : {typed(x[1])} to {typed(shape)}",
            shape,
        )
    side = (side - 1) // stride + 1
    steps = f"{{dilations = dense<1> : vector<2xi64>, strides = dense<{stride}> : vector<2xi64>}}"
    return named(f"{head} {steps}", [x, taps], [n, filters, side, side], edge)


def normalised(x: Tensor) -> Tensor:
    shape = [x[1][1]]
    variance = pointwise(
        [weights(shape, 0.5, 2)],
        [ROW],
        "%e = arith.truncf %epsilon : f64 to f32\n    %y = arith.addf %x0, %e : f32",
    )
    inverse = pointwise([variance], [ROW], "%y = math.rsqrt %x0 : f32")
    mean, scale, shift = (weights(shape, -1, 1) for _ in range(3))
    for op, row in [("subf", mean), ("mulf", inverse), ("mulf", scale), ("addf", shift)]:
        wide = [*shape, 1, 1]
        column = emit(
            f"tensor.expand_shape {row[0]} [[0, 1, 2]] output_shape {wide} "
            f": {typed(shape)} into {typed(wide)}",
            wide,
        )
        x = pointwise([x, column], [ALL, CHANNEL], f"%y = arith.{op} %x0, %x1 : f32")
    return x


def layer(x: Tensor, filters: int, taps: int, stride: int) -> Tensor:
    bound = 2 / taps / math.sqrt(x[1][1])
    kernel = weights([filters, x[1][1], taps, taps], -bound, bound)
    return normalised(window("linalg.conv_2d_nchw_fchw", x, kernel, filters, stride, "%zero"))


def relu(x: Tensor) -> Tensor:
    body = "%is = arith.cmpf ugt, %x0, %zero : f32\n    %y = arith.select %is, %x0, %zero : f32"
    return pointwise([x], [ALL], body)


def block(x: Tensor, filters: int, stride: int) -> Tensor:
    y = layer(relu(layer(x, filters, 3, stride)), filters, 3, 1)
    shortcut = x if stride == 1 else layer(x, filters, 1, stride)
    return relu(pointwise([y, shortcut], [ALL, ALL], "%y = arith.addf %x0, %x1 : f32"))


def classifier(x: Tensor) -> Tensor:
    channels, pooled = x[1][1], [1, x[1][1], 1, 1]
    head = (
        f"linalg.generic {{indexing_maps = [{ALL}, affine_map<(n, c, h, w) -> (n, c, 0, 0)>], "
        'iterator_types = ["parallel", "parallel", "reduction", "reduction"]}'
    )
    x = named(head, [x], pooled)
    body = "{\n  ^bb0(%x: f32, %s: f32):\n    %y = arith.addf %x, %s : f32\n"
    body += "    linalg.yield %y : f32\n  }"
    lines[-1] = lines[-1].replace(") -> tensor", f") {body} -> tensor")
    flat = [1, channels]
    x = emit(
        f"tensor.collapse_shape {x[0]} [[0], [1, 2, 3]] : {typed(pooled)} into {typed(flat)}", flat
    )
    rows, columns = weights([10, channels], -1, 1), empty([channels, 10])
    text = f"linalg.transpose ins({listed(rows)}) outs({listed(columns)}) permutation = [1, 0]"
    return named("linalg.matmul", [x, emit(text, columns[1])], [1, 10])


def main() -> None:
    channels, side = map(int, sys.argv[1:])
    random.seed(0)
    image = ("%image", [1, 3, side, side])
    x = relu(layer(image, channels, 5, 2))
    x = window("linalg.pooling_nchw_max", x, empty([3, 3]), channels, 2, "%lowest")
    x = classifier(block(block(x, channels, 1), channels + 16, 2))
    print(f"func.func @model(%image: {typed(image[1])}) -> {typed(x[1])} {{")
    print("  %zero = arith.constant 0.0 : f32\n  %lowest = arith.constant 0xFF800000 : f32")
    print(
        "  %epsilon = arith.constant 1.0e-05 : f64", *lines, f"  return {listed(x)}\n}}", sep="\n"
    )
    print("{-#\n  dialect_resources: { builtin: {", ",\n".join(blobs), "} }\n#-}", sep="\n")


main()
