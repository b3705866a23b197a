"""Ops that give ir-rewrite something to do, and that few programs have by chance."""

from collections.abc import Callable
from dataclasses import replace

from bodies import is_float
from exported import add_argmax, add_look_up, add_masked_row_test, add_reshape
from networks import add_network
from programs import Program, Value, add_elementwise, add_generic, add_padding, add_product, listed

Add = Callable[[Program], None]
NETWORK_ROWS = ["inline", "arith-to-generic", "hoist-broadcast", "fold-scale", "fold-constants"]
NETWORK_ROWS += ["prefetch-weights"]


def some_value(p: Program) -> Value:
    return p.latest() or p.argument(p.sizes(1 + p.choices.below(3)), p.element)


def index(p: Program, number: int, is_dynamic: bool) -> str:
    return p.emit(f"arith.constant {number} : index") if is_dynamic else str(number)


def box(p: Program, whole: Value) -> tuple[str, Value]:
    """The three lists of a slice, and its type, which may lack dims of size 1."""
    c, lists, dims, drops = p.choices, [], [], p.choices.chance(30)
    for n in whole.shape:
        stride = 2 if c.chance(4) else 1
        offset = c.below(max(n, 1))
        size = 1 + c.below((n - offset - 1) // stride + 1) if n else 0
        is_dynamic = not n or c.chance(p.dynamic_percent)
        start = index(p, offset, not n or c.chance(p.dynamic_percent))
        lists.append((start, index(p, size, is_dynamic), str(stride)))
        if is_dynamic or size != 1 or not drops:
            dims.append((size, is_dynamic))
    text = " ".join(f"[{', '.join(entry[i] for entry in lists)}]" for i in range(3))
    return text, replace(whole, shape=tuple(n for n, _ in dims), dynamic=tuple(d for _, d in dims))


def add_slice(p: Program) -> None:
    if p.kind == "memref" or not p.values or 0 in p.values[-1].shape:
        return
    whole = p.values.pop()
    lists, part = box(p, whole)
    name = p.emit(f"tensor.extract_slice {whole.name}{lists} : {whole.type()} to {part.type()}")
    p.values.append(replace(part, name=name))


def add_insertion(p: Program) -> None:
    whole = some_value(p)
    if p.kind == "memref" or 0 in whole.shape:
        return add_elementwise(p)
    lists, part = box(p, whole)
    part = replace(part, name=f"%a{len(p.arguments)}")
    p.arguments.append(part)
    types = f"{part.type()} into {whole.type()}"
    name = p.emit(f"tensor.insert_slice {part.name} into {whole.name}{lists} : {types}")
    p.values.append(replace(whole, name=name))


def add_any_padding(p: Program) -> None:
    """Its amounts may be values, and its padding may depend on the position."""
    a, c = some_value(p), p.choices
    if p.kind == "memref" or not a.shape:
        return add_padding(p)
    amounts = [[c.pick([0, 1, 2, 5]) for _ in a.shape] for _ in range(2)]
    is_value = [c.chance(p.dynamic_percent // 2) for _ in a.shape]
    dynamic = tuple(map(any, zip(a.dynamic, is_value, strict=True)))
    low, high = (
        ", ".join(index(p, n, d) for n, d in zip(side, is_value, strict=True)) for side in amounts
    )
    lines = ["%seed = arith.constant 3 : i16"]
    if c.chance(30):
        lines = [f"%seed = arith.index_cast %p{c.below(len(a.shape))} : index to i16"]
    convert = "sitofp" if is_float(a.element) else "trunci" if a.element == "i8" else "extsi"
    lines.append(f"%wide = arith.{convert} %seed : i16 to {a.element}")
    if a.element == "i16" or c.chance(60):
        lines = [f"%wide = arith.constant 3{'.0' if is_float(a.element) else ''} : {a.element}"]
    position = ", ".join(f"%p{dim}: index" for dim in range(len(a.shape)))
    region = "\n    ".join([f"^bb0({position}):", *lines, f"tensor.yield %wide : {a.element}"])
    made = replace(a, shape=tuple(map(sum, zip(a.shape, *amounts, strict=True))), dynamic=dynamic)
    head = f"tensor.pad {a.name} low[{low}] high[{high}]"
    name = p.emit(f"{head} {{\n  {region}\n  }} : {a.type()} to {made.type()}")
    p.values.append(replace(made, name=name))


def add_softmax(p: Program) -> None:
    a = p.argument(p.sizes(1 + p.choices.below(3)), "f32")
    init = p.init(list(a.shape), "f32", False)
    head = f"linalg.softmax dimension({p.choices.below(len(a.shape))})"
    text = f"{head} ins({listed([a])}) outs({listed([init])})"
    if p.kind == "memref":
        p.lines.append(text)
    else:
        p.values.append(replace(init, name=p.emit(f"{text} -> {init.type()}")))


def add_pointwise(p: Program, repeats: bool = False) -> None:
    """A generic that transposes, broadcasts or copies; perhaps from spare inputs, or in place."""
    a, c = some_value(p), p.choices
    sizes = p.sizes(len(a.shape) + (not repeats and c.chance(30)), a.shape)
    order = c.shuffled(range(len(sizes))) if c.chance(60) else list(range(len(sizes)))
    init = p.init([sizes[loop] for loop in order], a.element, False)
    reads = [(a, list(range(len(a.shape))))]
    if repeats:
        init = p.operand(list(init.shape), a.element)
        reads += [c.pick([reads[0], (init, order)]) for _ in range(1 + c.below(2))]
    dims = ", ".join(f"d{loop}" for loop in range(len(sizes)))
    maps = ", ".join(
        f"affine_map<({dims}) -> ({', '.join(f'd{loop}' for loop in loops)})>"
        for _, loops in [*reads, (init, order)]
    )
    kinds = ", ".join(['"parallel"'] * len(sizes))
    arguments = ", ".join(f"%x{i}: {a.element}" for i in range(len(reads) + 1))
    body = f"linalg.yield %x0 : {a.element}"
    if repeats:
        lhs, rhs = c.below(len(reads)), c.below(len(reads))
        name = "subf" if is_float(a.element) else "subi"
        body = f"%y = arith.{name} %x{lhs}, %x{rhs} : {a.element}\n    {body.replace('x0', 'y')}"
    head = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
    region = f" {{\n  ^bb0({arguments}):\n    {body}\n  }}"
    p.values += p.structured(head, listed([value for value, _ in reads]), [init], region)


def add_short_product(p: Program) -> None:
    m, n, k = p.sizes(3)
    cast = p.choices.pick(["", "", " {cast = #linalg.type_fn<cast_unsigned>}"])
    factors = [p.operand(shape, p.choices.pick(["i8", "i16"])) for shape in ([m, k], [k, n])]
    p.named(f"matmul{cast}", factors, p.init([m, n], "i32", True))


def provoke(p: Program, row: str) -> None:
    """Adds ops that the row is likely to change."""
    kinds: list[Add] = [add_elementwise, add_generic, add_product, add_pointwise]
    anything = p.choices.pick(kinds)
    steps: dict[str, list[Add]] = {
        "specialize": [add_pointwise],
        "decompose-interface": [add_softmax],
        "transpose-matmul": [add_product],
        "fold-transpose": [add_pointwise, anything],
        "flatten": [add_elementwise],
        "merge-loops": [anything],
        "pairs": [add_short_product],
        "erase-inputs": [lambda p: add_pointwise(p, repeats=True)],
        "erase-outputs": [add_argmax],
        "hoist-asserts": [add_look_up],
        "reuse-maximum": [add_masked_row_test],
        "reshapes": [add_reshape, anything, add_reshape, add_slice, add_reshape, add_elementwise],
        "channels-last": [add_network, add_reshape, add_slice, anything],
        **{row: [add_network] for row in NETWORK_ROWS},
        "dps": [add_any_padding],
        "insert-to-copy": [add_insertion],
        "pad-to-generic": [add_any_padding],
        "pad-to-insert": [add_any_padding],
        "swap-slice-pad": [add_any_padding, add_slice],
        "bubble-slice": [anything, add_slice],
    }
    for step in steps.get(row, []):
        step(p)
