"""Ops as an exporter of models writes them: reshapes, look-ups, and the parts of a softmax."""

import math
from dataclasses import replace

from programs import Program, Value, add_elementwise, listed


def is_static(p: Program, value: Value) -> bool:
    return p.kind == "tensor" and not any(value.dynamic) and 0 not in value.shape


def generic(
    p: Program, operands: list[Value], maps: list[str], body: list[str], inits: int = 1
) -> list[Value]:
    """Over the loops i and j. The body sees %x0, %x1 and so on, and ends in its yield."""
    texts = ", ".join(f"affine_map<(i, j) -> ({dims})>" for dims in maps)
    kinds = ", ".join('"parallel"' if loop in maps[-1] else '"reduction"' for loop in "ij")
    head = f"linalg.generic {{indexing_maps = [{texts}], iterator_types = [{kinds}]}}"
    arguments = ", ".join(f"%x{n}: {value.element}" for n, value in enumerate(operands))
    region = "\n    ".join([f" {{\n  ^bb0({arguments}):", *body]) + "\n  }"
    return p.structured(head, listed(operands[:-inits]), operands[-inits:], region)


def add_reshape(p: Program) -> None:
    """Joins two dims of the last result, or splits one."""
    a, c = p.latest(), p.choices
    if not a or not a.shape or not is_static(p, a):
        return add_elementwise(p)
    dim, shape = c.below(len(a.shape)), list(a.shape)
    joins = dim + 1 < len(shape) and c.chance(50)
    if joins:
        shape[dim : dim + 2] = [math.prod(shape[dim : dim + 2])]
    else:
        part = c.pick([n for n in range(1, shape[dim] + 1) if shape[dim] % n == 0])
        shape[dim : dim + 1] = [part, shape[dim] // part]
    rank = min(len(shape), len(a.shape))
    groups = [[n, n + 1] if n == dim else [n + (n > dim)] for n in range(rank)]
    made = replace(a, shape=tuple(shape), dynamic=(False,) * len(shape))
    op, sizes = ("collapse", "") if joins else ("expand", f" output_shape {shape}")
    name = p.emit(f"tensor.{op}_shape {a.name} {groups}{sizes} : {a.type()} into {made.type()}")
    p.values.append(replace(made, name=name))


def add_look_up(p: Program) -> None:
    rows, width, count = p.sizes(3)
    if p.kind == "memref" or not rows:
        return add_elementwise(p)
    table, ids = p.argument([rows, width], p.element), p.argument([count], "i32")
    body = [
        f"%rows = arith.constant {rows} : index",
        "%id = arith.index_cast %x0 : i32 to index",
        "%row = arith.remui %id, %rows : index",
        "%column = linalg.index 1 : index",
        f"%fits = arith.cmpi ule, {p.choices.pick(['%row, %rows', '%column, %column'])} : index",
        'cf.assert %fits, "out of range"',
        f"%y = tensor.extract {table.name}[%row, %column] : {table.type()}",
        f"linalg.yield %y : {p.element}",
    ]
    p.values += generic(p, [ids, p.empty([count, width], p.element)], ["i", "i, j"], body)


def reduction_start(p: Program, size: int, element: str, number: str) -> Value:
    scalar = p.emit(f"arith.constant {number} : {element}")
    return p.structured("linalg.fill", f"{scalar} : {element}", [p.empty([size], element)])[0]


def add_argmax(p: Program) -> None:
    """Only one of its two results is used."""
    x = p.argument(p.sizes(2), "f32")
    inits = [p.init([x.shape[0]], element, True) for element in ("f32", "i32")]
    body = [
        "%j = linalg.index 1 : index",
        "%at = arith.index_cast %j : index to i32",
        "%more = arith.cmpf ogt, %x0, %x1 : f32",
        "%y = arith.maximumf %x0, %x1 : f32",
        "%z = arith.select %more, %at, %x2 : i32",
        "linalg.yield %y, %z : f32, i32",
    ]
    p.values.append(p.choices.pick(generic(p, [x, *inits], ["i, j", "i", "i"], body, 2)))


def add_masked_row_test(p: Program) -> None:
    x, c = p.argument(p.sizes(2), "f32"), p.choices
    lowest = "%lowest = arith.constant 0xFF800000 : f32"
    hide = [lowest, "%one = arith.constant 1.0 : f32", "%low = arith.cmpf olt, %x0, %one : f32"]
    hide += ["%y = arith.select %low, %lowest, %x0 : f32", "linalg.yield %y : f32"]
    x = generic(p, [x, p.empty(list(x.shape), "f32")], ["i, j", "i, j"], hide)[0]
    start = reduction_start(p, x.shape[0], "f32", c.pick(["0xFF800000"] * 3 + ["0.0"]))
    top = ["%y = arith.maximumf %x0, %x1 : f32", "linalg.yield %y : f32"]
    p.values += generic(p, [x, start], ["i, j", "i"], top)
    predicate, combiner = c.pick([("oeq", "andi"), ("une", "ori")] * 2 + [("oeq", "ori")])
    test = [lowest, f"%is = arith.cmpf {predicate}, %x0, %lowest : f32"]
    test += [f"%y = arith.{combiner} %is, %x1 : i1", "linalg.yield %y : i1"]
    start = reduction_start(p, x.shape[0], "i1", c.pick(["0", "1"]))
    answers = generic(p, [x, start], ["i, j", "i"], test)[0]
    widen = ["%y = arith.extui %x0 : i1 to i32", "linalg.yield %y : i32"]
    p.values += generic(p, [answers, p.empty(list(x.shape), "i32")], ["i", "i, j"], widen)
