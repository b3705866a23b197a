"""Chains of channels-first layers, for the rewrites that work on a whole network."""

import math
from dataclasses import replace

from bodies import is_float
from programs import Program, Value, add_elementwise, listed

IMAGE = "n, c, h, w"


def weights(p: Program, shape: list[int]) -> Value:
    if p.choices.chance(20):
        return p.argument(shape, p.element)

    def literal(dims: list[int], start: int) -> str:
        if not dims:
            return f"{start % 7 + 1}{'.0' if is_float(p.element) else ''}"
        return f"[{', '.join(literal(dims[1:], 3 * start + i) for i in range(dims[0]))}]"

    value = Value("", tuple(shape), p.element, (False,) * len(shape), p.kind)
    text = f"arith.constant dense<{literal(shape, p.choices.below(7))}> : {value.type()}"
    return replace(value, name=p.emit(text))


def arithmetic(p: Program) -> str:
    return (
        f"arith.{p.choices.pick(['mul', 'add', 'mul', 'sub'])}{'f' if is_float(p.element) else 'i'}"
    )


def add_window(p: Program, x: Value) -> None:
    n, channels, height, width = x.shape
    rows, columns = 1 + p.choices.below(min(height, 3)), 1 + p.choices.below(min(width, 3))
    stride, filters = p.choices.pick([1, 1, 2]), p.choices.pick([16, 16, 32, 1, 7])
    name, taps, filters = p.choices.pick(
        [
            *[("conv_2d_nchw_fchw", [filters, channels, rows, columns], filters)] * 3,
            ("depthwise_conv_2d_nchw_chw", [channels, rows, columns], channels),
            ("pooling_nchw_max", [rows, columns], channels),
        ]
    )
    shape = [n, filters, (height - rows) // stride + 1, (width - columns) // stride + 1]
    head = f"{name} {{strides = dense<{stride}> : tensor<2xi64>}}"
    p.named(head, [x, weights(p, taps)], p.init(shape, p.element, True))


def add_scaling(p: Program, x: Value) -> None:
    """A few terms that follow one loop, of which one may first be combined with itself."""
    loop = p.choices.pick([1, 1, 1, 3])
    inputs = [x, weights(p, [x.shape[loop]]), weights(p, [x.shape[loop]])]
    maps = [IMAGE, *[IMAGE.split(", ")[loop]] * 2, IMAGE]
    texts = ", ".join(f"affine_map<({IMAGE}) -> ({dims})>" for dims in maps)
    kinds = ", ".join(['"parallel"'] * 4)
    body = [f"^bb0({', '.join(f'%{name}: {p.element}' for name in ['t0', 'p', 'q', 'o'])}):"]
    body.append(f"%r = {arithmetic(p)} %p, %q : {p.element}")
    for step in range(3):
        pair = [f"%t{step}", p.choices.pick(["%p", "%q", "%p", "%r"])]
        sides = ", ".join(pair[:: p.choices.pick([1, -1])])
        body.append(f"%t{step + 1} = {arithmetic(p)} {sides} : {p.element}")
    region = "\n    ".join([" {", *body, f"linalg.yield %t3 : {p.element}"]) + "\n  }"
    head = f"linalg.generic {{indexing_maps = [{texts}], iterator_types = [{kinds}]}}"
    p.values += p.structured(head, listed(inputs), [p.empty(list(x.shape), p.element)], region)


def add_border(p: Program, x: Value) -> None:
    low, high = ([0, 0, p.choices.below(2), p.choices.below(3)] for _ in range(2))
    made = replace(x, shape=tuple(map(sum, zip(x.shape, low, high, strict=True))))
    edge = p.emit(f"arith.constant {p.choices.below(2)}{'.0' * is_float(p.element)} : {p.element}")
    indices = ", ".join(f"%i{n}: index" for n in range(4))
    region = f"{{\n  ^bb0({indices}):\n    tensor.yield {edge} : {p.element}\n  }}"
    text = f"tensor.pad {x.name} low{low} high{high} {region} : {x.type()} to {made.type()}"
    p.values.append(replace(made, name=p.emit(text)))


def add_shortcut(p: Program, x: Value) -> None:
    """Arithmetic on whole tensors, in place or in a function of its own."""
    other = p.choices.pick([v for v in p.values if (v.shape, v.type()) == (x.shape, x.type())])
    op, kind = arithmetic(p), x.type()
    text = f"{op} {x.name}, {other.name} : {kind}"
    if p.choices.chance(40):
        name = f"@combine{p.choices.below(1 << 30)}_{len(p.lines)}"
        p.callees.append(
            f"func.func private {name}(%a: {kind}, %b: {kind}) -> {kind} {{\n"
            f"  %y = {op} %a, %b : {kind}\n  return %y : {kind}\n}}\n"
        )
        text = f"call {name}({x.name}, {other.name}) : ({kind}, {kind}) -> {kind}"
    p.values.append(replace(x, name=p.emit(text)))


def add_concat(p: Program, x: Value) -> None:
    dim = p.choices.below(4)
    made = replace(x, shape=tuple(n * (1 + (i == dim)) for i, n in enumerate(x.shape)))
    text = (
        f"tensor.concat dim({dim}) {x.name}, {x.name} : ({x.type()}, {x.type()}) -> {made.type()}"
    )
    p.values.append(replace(made, name=p.emit(text)))


def add_network(p: Program) -> None:
    if p.kind == "memref":
        return add_elementwise(p)
    c = p.choices
    shape = [c.pick([1, 1, 2]), c.pick([3, 1, 16]), c.pick([5, 1, 4]), c.pick([6, 3, 1])]
    add_window(p, p.argument(shape, p.element))
    layers = [
        add_scaling,
        add_window,
        add_scaling,
        add_window,
        add_shortcut,
        add_border,
        add_concat,
    ]
    for _ in range(1 + c.below(6)):
        if math.prod(p.values[-1].shape) < 2500:
            c.pick(layers)(p, p.values[-1])
