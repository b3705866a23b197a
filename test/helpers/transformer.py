"""Prints a transformer with made-up weights, spelled as torch-mlir spells one.

Usage: encoder|decoder BATCH TOKENS HEADS HEAD_SIZE LAYERS. An encoder has three projections and a
padding mask that hides all of its first row; a decoder slices one projection and is causal.
"""

import math
import random
import struct
import sys
from collections.abc import Sequence
from typing import NamedTuple

VOCABULARY = 11
lines: list[str] = []
noise = random.Random(1)


class Tensor(NamedTuple):
    name: str
    shape: Sequence[int]
    element: str = "f32"

    @property
    def type(self) -> str:
        return f"tensor<{''.join(f'{n}x' for n in self.shape)}{self.element}>"


def emit(text: str, shape: Sequence[int], element: str = "f32") -> Tensor:
    """The text says TYPE for the type of its result."""
    made = Tensor(f"%v{len(lines)}", shape, element)
    lines.append(f"{made.name} = {text.replace('TYPE', made.type)}")
    return made


def listed(tensors: Sequence[Tensor]) -> str:
    return f"{', '.join(t.name for t in tensors)} : {', '.join(t.type for t in tensors)}"


def weight(*shape: int) -> Tensor:
    numbers = [noise.uniform(-0.3, 0.3) for _ in range(math.prod(shape))]
    data = struct.pack(f"<{len(numbers)}f", *numbers).hex()
    return emit(f'arith.constant dense<"0x{data}"> : TYPE', shape)


def empty(shape: Sequence[int], element: str = "f32") -> Tensor:
    return emit("tensor.empty() : TYPE", shape, element)


def filled(scalar: str, shape: Sequence[int], element: str = "f32") -> Tensor:
    init = empty(shape, element)
    return emit(f"linalg.fill ins({scalar} : {element}) outs({listed([init])}) -> TYPE", *init[1:])


def generic(
    inputs: Sequence[Tensor], inits: Sequence[Tensor], body: str, maps: Sequence[Sequence[str]] = ()
) -> Tensor:
    """Operands without a map broadcast as in NumPy. The body sees %x0, %x1... and makes %y."""
    operands = [*inputs, *inits]
    space = max((t.shape for t in operands), key=lambda shape: (math.prod(shape), len(shape)))
    loops = [f"d{i}" for i in range(len(space))]
    maps = maps or [
        [
            loops[i] if n == space[i] else "0"
            for i, n in enumerate(t.shape, len(space) - len(t.shape))
        ]
        for t in operands
    ]
    texts = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(m)})>" for m in maps)
    kinds = ", ".join('"parallel"' if loop in maps[-1] else '"reduction"' for loop in loops)
    arguments = ", ".join(f"%x{i}: {t.element}" for i, t in enumerate(operands))
    name = f"%v{len(lines)}"
    yielded = ", ".join(["%y", "%z"][: len(inits)]) if body else "%x0"
    lines.append(
        f"{name}:{len(inits)} = linalg.generic {{indexing_maps = [{texts}], "
        f"iterator_types = [{kinds}]}} ins({listed(inputs)}) outs({listed(inits)}) {{\n"
        f"^bb0({arguments}):\n{body.replace(';', chr(10))}\n"
        f"linalg.yield {yielded} : {', '.join(t.element for t in inits)}\n"
        f"}} -> ({', '.join(t.type for t in inits)})"
    )
    return inits[0]._replace(name=f"{name}#0")


def each(body: str, *inputs: Tensor, element: str = "") -> Tensor:
    shape = max((t.shape for t in inputs), key=math.prod)
    return generic(inputs, [empty(shape, element or inputs[0].element)], body)


def binary(op: str, a: Tensor, b: Tensor | str) -> Tensor:
    if isinstance(b, str):
        return each(f"%y = arith.{op} %x0, {b} : {a.element}", a)
    return each(f"%y = arith.{op} %x0, %x1 : {a.element}", a, b)


def total(op: str, start: str, x: Tensor) -> Tensor:
    init = filled(start, [*x.shape[:-1], 1], x.element)
    return generic([x], [init], f"%y = arith.{op} %x0, %x1 : {x.element}")


def reshape(x: Tensor, groups: str, *shape: int) -> Tensor:
    if len(shape) < len(x.shape):
        text = f"tensor.collapse_shape {x.name} {groups}"
    else:
        text = f"tensor.expand_shape {x.name} {groups} output_shape {list(shape)}"
    return emit(f"{text} : {x.type} into TYPE", shape, x.element)


def transpose(x: Tensor, *order: int) -> Tensor:
    init = empty([x.shape[dim] for dim in order])
    text = f"linalg.transpose ins({listed([x])}) outs({listed([init])}) permutation = {list(order)}"
    return emit(text, init.shape)


def product(op: str, a: Tensor, b: Tensor) -> Tensor:
    init = filled("%zero", [*a.shape[:-1], b.shape[-1]])
    return emit(f"linalg.{op} ins({listed([a, b])}) outs({listed([init])}) -> TYPE", init.shape)


def linear(x: Tensor, width: int) -> Tensor:
    rows = reshape(x, "[[0, 1], [2]]", batch * tokens, x.shape[2])
    y = product("matmul", rows, transpose(weight(width, x.shape[2]), 1, 0))
    bias = generic([weight(width)], [empty(y.shape)], "")
    return reshape(binary("addf", y, bias), "[[0, 1], [2]]", batch, tokens, width)


def layer_norm(x: Tensor) -> Tensor:
    wide = each("%y = arith.extf %x0 : f32 to f64", x, element="f64")
    away = binary("subf", wide, binary("divf", total("addf", "%zero64", wide), "%width64"))
    variance = binary("divf", total("addf", "%zero64", binary("mulf", away, away)), "%width64")
    variance = each("%y = arith.truncf %x0 : f64 to f32", variance, element="f32")
    scale = each("%y = math.rsqrt %x0 : f32", binary("addf", variance, "%epsilon"))
    y = binary("subf", x, binary("divf", total("addf", "%zero", x), "%width"))
    return binary("addf", binary("mulf", binary("mulf", y, scale), weight(width)), weight(width))


def softmax(x: Tensor) -> Tensor:
    rows, loops = x.shape[:-1], ["d0", "d1", "d2", "d3"]
    body = (
        "%i = linalg.index 3 : index; %at = arith.index_cast %i : index to i64;"
        "%y = arith.maximumf %x0, %x1 : f32; %more = arith.cmpf ogt, %x0, %x1 : f32;"
        "%z = arith.select %more, %at, %x2 : i64"
    )
    inits = [filled("%lowest", rows), filled("%none", rows, "i64")]
    top = generic([x], inits, body, [loops, loops[:3], loops[:3]])
    top = reshape(top, "[[0], [1], [2, 3]]", *rows, 1)
    power = each("%y = math.exp %x0 : f32", binary("subf", x, top))
    share = binary("divf", power, total("addf", "%zero", power))
    body = "%w = arith.extf %x0 : f32 to f64; %y = arith.cmpf oeq, %w, %lowest64 : f64"
    is_hidden = total("andi", "%true", each(body, x, element="i1"))
    return each("%y = arith.select %x1, %zero, %x0 : f32", share, is_hidden)


def projections(x: Tensor) -> list[Tensor]:
    if kind == "encoder":
        return [linear(x, width) for _ in range(3)]
    fused, shape = linear(x, 3 * width), [batch, tokens, width]
    text = (
        f"tensor.extract_slice {fused.name}[0, 0, START] {shape} [1, 1, 1] : {fused.type} to TYPE"
    )
    return [emit(text.replace("START", str(i * width)), shape) for i in range(3)]


def attention(x: Tensor, mask: Tensor) -> Tensor:
    def batched(a: Tensor, b: Tensor) -> Tensor:
        a, b = (reshape(t, "[[0, 1], [2], [3]]", batch * heads, *t.shape[2:]) for t in (a, b))
        c = product("batch_matmul", a, b)
        return reshape(c, "[[0, 1], [2], [3]]", batch, heads, *c.shape[1:])

    q, k, v = (reshape(t, "[[0], [1], [2, 3]]", batch, tokens, heads, size) for t in projections(x))
    scaled = "%s = arith.truncf %scale : f64 to f32; %y = arith.mulf %x0, %s : f32"
    q, k = each(scaled, transpose(q, 0, 2, 1, 3)), each(scaled, transpose(k, 0, 2, 3, 1))
    mixed = batched(softmax(binary("addf", batched(q, k), mask)), transpose(v, 0, 2, 1, 3))
    mixed = reshape(transpose(mixed, 0, 2, 1, 3), "[[0], [1], [2, 3]]", batch, tokens, width)
    return linear(mixed, width)


def embed(ids: Tensor) -> Tensor:
    table = weight(VOCABULARY, width)
    body = (
        "%row = arith.index_cast %x0 : i64 to index; %column = linalg.index 2 : index;"
        '%below = arith.cmpi slt, %row, %rows : index; cf.assert %below, "too large";'
        '%above = arith.cmpi sge, %x0, %none : i64; cf.assert %above, "negative";'
        f"%y = tensor.extract {table.name}[%row, %column] : {table.type}"
    )
    return generic([ids], [empty([batch, tokens, width])], body, [["d0", "d1"], ["d0", "d1", "d2"]])


def attention_mask(ids: Tensor) -> Tensor:
    body = "%row = linalg.index 2 : index; %column = linalg.index 3 : index;"
    if kind == "encoder":
        body += (
            "%late = arith.cmpi ugt, %row, %first : index; %used = arith.cmpi ne, %x0, %none : i64;"
            "%shown = arith.andi %late, %used : i1;"
        )
    else:
        body += "%shown = arith.cmpi ule, %column, %row : index;"
    body += "%y = arith.select %shown, %zero, %lowest : f32"
    maps = [["d0", "d3"], ["d0", "d1", "d2", "d3"]]
    return generic([ids], [empty([batch, 1, tokens, tokens])], body, maps)


def model(words: Tensor) -> Tensor:
    gelu = (
        "%a = arith.divf %x0, %root : f32; %b = math.erf %a : f32; %c = arith.addf %b, %one : f32;"
        "%d = arith.mulf %c, %half : f32; %y = arith.mulf %x0, %d : f32"
    )
    ids = binary("remui", words, "%words")
    x, mask = layer_norm(embed(ids)), attention_mask(ids)
    for _ in range(layers):
        x = layer_norm(binary("addf", attention(x, mask), x))
        x = layer_norm(binary("addf", linear(each(gelu, linear(x, 2 * width)), width), x))
    return x


kind = sys.argv[1]
batch, tokens, heads, size, layers = map(int, sys.argv[2:])
width = heads * size
constants: dict[str, dict[str, object]] = {
    "f32": {
        "zero": 0.0,
        "one": 1.0,
        "half": 0.5,
        "root": 1.4142135,
        "epsilon": "1.0e-5",
        "width": float(width),
        "lowest": "0xFF800000",
    },
    "f64": {
        "zero64": 0.0,
        "width64": float(width),
        "scale": size**-0.25,
        "lowest64": "0xFFF0000000000000",
    },
    "i64": {"none": 0, "words": VOCABULARY},
    "index": {"first": 0, "rows": VOCABULARY},
    "i1": {"true": 1},
}
for element, values in constants.items():
    lines += [f"%{name} = arith.constant {value} : {element}" for name, value in values.items()]
argument = Tensor("%ids", [batch, tokens], "i64")
output = model(argument)
print(f"func.func @model(%ids: {argument.type}) -> {output.type} {{")
print("\n".join(lines))
print(f"return {listed([output])}\n}}")
