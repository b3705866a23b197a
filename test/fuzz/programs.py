"""Random structured programs: a private @NAME_kernel, and a static public @NAME that calls it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bodies import Body, is_float
from choices import Choices
from transfers import COLUMNS, ROWS, TransferNest

SIZES = [3, 1, 2, 4, 5, 7, 8, 9, 13, 16, 17, 19, 32, 35, 70]
MAX_POINTS = 8000


@dataclass(frozen=True)
class Value:
    name: str
    shape: tuple[int, ...]
    element: str
    dynamic: tuple[bool, ...]
    kind: str

    def type(self, static: bool = False) -> str:
        sizes = zip(self.shape, self.dynamic, strict=True)
        dims = "".join("?x" if dynamic and not static else f"{n}x" for n, dynamic in sizes)
        return f"{self.kind}<{dims}{self.element}>"


def listed(values: list[Value]) -> str:
    return f"{', '.join(v.name for v in values)} : {', '.join(v.type() for v in values)}"


class Program:
    def __init__(
        self,
        choices: Choices,
        is_exact: bool,
        has_convolution: bool = False,
        more: Sequence[Callable[["Program"], None]] = (),
    ) -> None:
        self.choices, self.is_exact = choices, is_exact
        self.kind = "memref" if choices.chance(15) else "tensor"
        self.dynamic_percent = choices.pick([0, 0, 0, 30, 100])
        self.element = choices.pick(["i32", "f32", "f32", "f32", "i32", "f64", "i8", "i64"])
        self.arguments: list[Value] = []
        self.values: list[Value] = []
        self.lines: list[str] = []
        self.callees: list[str] = []
        if has_convolution:
            add_convolution(self)
        for _ in range(choices.below(4) + (not has_convolution)):
            choices.pick(OPS)(self)
        for add in more:
            add(self)
        made = [value for value in self.values if value not in self.arguments]
        self.results = [*choices.subset(made[:-1], 20), *made[-1:]]

    def emit(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def size(self, points: int) -> int:
        if self.choices.chance(1):
            return 0
        return self.choices.pick([n for n in SIZES if n == 1 or n * points <= MAX_POINTS])

    def sizes(self, count: int, known: tuple[int, ...] = ()) -> list[int]:
        sizes = list(known)
        while len(sizes) < count:
            sizes.append(self.size(math.prod(max(n, 1) for n in sizes)))
        return sizes

    def other_element(self) -> str:
        if not self.choices.chance(15):
            return self.element
        if self.is_exact:
            return self.choices.pick(["i32", "f32", "i8", "f64", "f16", "i16"])
        return self.choices.pick(["f32", "f64"] if is_float(self.element) else ["i8", "i32", "i64"])

    def argument(self, shape: list[int], element: str) -> Value:
        dynamic = tuple(self.choices.chance(self.dynamic_percent) for _ in shape)
        value = Value(f"%a{len(self.arguments)}", tuple(shape), element, dynamic, self.kind)
        self.arguments.append(value)
        return value

    def operand(self, shape: list[int], element: str) -> Value:
        known = self.arguments + self.values
        fitting = [v for v in known if v.shape == tuple(shape) and v.element == element]
        if fitting and self.choices.chance(60):
            return self.choices.pick(fitting[::-1])
        if self.kind == "tensor" and self.choices.chance(8):
            return self.constant(shape, element)
        return self.argument(shape, element)

    def constant(self, shape: list[int], element: str) -> Value:
        """A fill, a splat, or different elements."""
        if self.choices.chance(30):
            return self.filled(self.empty(shape, element))

        def literal(dims: list[int], start: int) -> str:
            if not dims:
                return f"{start % 11 + 1}{'.0' if is_float(element) else ''}"
            return f"[{', '.join(literal(dims[1:], 3 * start + i) for i in range(dims[0]))}]"

        is_dense = 0 < math.prod(shape) <= 300 and self.choices.chance(60)
        value = Value("", tuple(shape), element, (False,) * len(shape), self.kind)
        elements = literal(shape if is_dense else [], 1)
        return replace(value, name=self.emit(f"arith.constant dense<{elements}> : {value.type()}"))

    def filled(self, empty: Value) -> Value:
        number = f"{self.choices.below(3)}{'.0' if is_float(empty.element) else ''}"
        scalar = self.emit(f"arith.constant {number} : {empty.element}")
        return self.structured("linalg.fill", f"{scalar} : {empty.element}", [empty])[0]

    def latest(self, rank: int | None = None) -> Value | None:
        """Usually the last result, so that ops form chains."""
        fitting = [v for v in self.values[::-1] if rank in (None, len(v.shape))]
        if not fitting or self.choices.chance(10):
            return None
        return self.choices.pick(fitting) if self.choices.chance(25) else fitting[0]

    def dynamic_size(self, size: int) -> str | None:
        for value in self.arguments:
            for dim, n in enumerate(value.shape):
                if n == size and value.dynamic[dim]:
                    position = self.emit(f"arith.constant {dim} : index")
                    return self.emit(f"tensor.dim {value.name}, {position} : {value.type()}")
        return None

    def empty(self, shape: list[int], element: str) -> Value:
        if self.kind == "memref":
            return self.argument(shape, element)
        sizes = [self.dynamic_size(n) for n in shape]
        value = Value("", tuple(shape), element, tuple(n is not None for n in sizes), self.kind)
        name = self.emit(f"tensor.empty({', '.join(n for n in sizes if n)}) : {value.type()}")
        return Value(name, value.shape, element, value.dynamic, self.kind)

    def structured(self, head: str, inputs: str, inits: list[Value], tail: str = "") -> list[Value]:
        text = f"{head} {f'ins({inputs}) ' if inputs else ''}outs({listed(inits)}){tail}"
        if self.kind == "memref":
            self.lines.append(text)
            return inits
        name = f"%v{len(self.lines)}"
        arrow = "" if "=" in tail[:16] else f" -> ({', '.join(v.type() for v in inits)})"
        names = [f"{name}_{i}" for i in range(len(inits))]
        self.lines.append(f"{', '.join(names)} = {text}{arrow}")
        pairs = zip(names, inits, strict=True)
        return [Value(n, v.shape, v.element, v.dynamic, v.kind) for n, v in pairs]

    def init(self, shape: list[int], element: str, is_read: bool) -> Value:
        if self.choices.chance(25):
            return self.operand(shape, element)
        empty = self.empty(shape, element)
        return self.filled(empty) if is_read else empty

    def named(self, head: str, inputs: list[Value], init: Value, tail: str = "") -> None:
        self.values += self.structured(f"linalg.{head}", listed(inputs), [init], tail)

    def text(self, name: str) -> str:
        def signature(static: bool) -> str:
            arguments = ", ".join(f"{v.name}: {v.type(static)}" for v in self.arguments)
            return f"({arguments}) -> ({', '.join(v.type(static) for v in self.results)})"

        returned = f"return {listed(self.results)}" if self.results else "return"
        kernel = "\n  ".join([*self.lines, returned])
        callees = "".join(self.callees)
        if not self.dynamic_percent:
            return f"{callees}func.func @{name}{signature(False)} {{\n  {kernel}\n}}\n"
        return (
            f"{callees}func.func private @{name}_kernel{signature(False)} {{\n  {kernel}\n}}\n"
            f"func.func @{name}{signature(True)} {{\n  {self.call(name)}\n}}\n"
        )

    def call(self, name: str) -> str:
        """The kernel's sizes stay unknown to it, while the caller's are static."""
        lines = [
            f"{v.name}_d = {v.kind}.cast {v.name} : {v.type(True)} to {v.type()}"
            for v in self.arguments
        ]
        names = [f"%r{i}" for i in range(len(self.results))]
        lines.append(
            f"{', '.join(names)}{' = ' if names else ''}"
            f"call @{name}_kernel({', '.join(f'{v.name}_d' for v in self.arguments)}) : "
            f"({', '.join(v.type() for v in self.arguments)}) -> "
            f"({', '.join(v.type() for v in self.results)})"
        )
        for n, v in zip(names, self.results, strict=True):
            lines.append(f"{n}_s = tensor.cast {n} : {v.type()} to {v.type(True)}")
        types = ", ".join(v.type(True) for v in self.results)
        returned = f"return {', '.join(f'{n}_s' for n in names)} : {types}" if names else "return"
        return "\n  ".join([*lines, returned])


def position(p: Program, loop: int, sizes: list[int]) -> tuple[str, int]:
    """One result of an indexing map, and the size that it needs."""
    size, other = sizes[loop], p.choices.below(len(sizes))
    if not p.choices.chance(20) or 0 in sizes:
        return f"d{loop}", size
    return p.choices.pick(
        [
            (f"d{loop} + d{other}", size + sizes[other] - 1),
            (f"d{loop} * 2 + d{other}", 2 * size + sizes[other] - 2),
            (f"d{loop} * 3 + 1", 3 * size),
            (f"{size - 1} - d{loop}", size),
            (f"d{loop} floordiv 3", (size + 2) // 3),
            (f"d{loop} mod 4", min(size, 4)),
            ("0", 1),
        ]
    )


def add_generic(p: Program) -> None:
    choices, first = p.choices, p.latest()
    known = first.shape if first else ()
    count = min(max(len(known), 1) + choices.below(3 if not known else 2), max(len(known), 4))
    order = choices.shuffled(range(count)) if choices.chance(40) else list(range(count))
    drawn = p.sizes(count, known)
    sizes = [drawn[order.index(loop)] for loop in range(count)]
    reductions = choices.subset(range(count), choices.pick([0, 0, 40, 40, 90]))
    parallel = [loop for loop in range(count) if loop not in reductions]
    inputs, maps = [], []
    if first:
        inputs, maps = [first], [[f"d{loop}" for loop in order[: len(known)]]]
    for _ in range(choices.below(3) + (not first)):
        loops = choices.subset(range(count), 70)
        loops = choices.shuffled(loops) if choices.chance(30) else loops
        results = [position(p, loop, sizes) for loop in loops]
        inputs.append(p.operand([size for _, size in results], p.other_element()))
        maps.append([text for text, _ in results])
    unbounded = [loop for loop in reductions if not any(f"d{loop}" in m for m in maps)]
    if unbounded:
        inputs.append(p.operand([sizes[loop] for loop in unbounded], p.element))
        maps.append([f"d{loop}" for loop in unbounded])

    body, inits, yielded = Body(choices, p.is_exact), [], []
    scalars = [(f"%x{i}", v.element) for i, v in enumerate(inputs)]
    if choices.chance(15):
        scalars.append((body.emit(f"linalg.index {choices.below(count)} : index"), "index"))
    is_argmax = bool(reductions) and (p.is_exact or not is_float(p.element)) and choices.chance(10)
    for i in range(2 if is_argmax or choices.chance(12) else 1):
        loops = choices.shuffled(parallel) if choices.chance(20) else parallel
        element, is_read = p.other_element(), bool(reductions) or choices.chance(15)
        inits.append(p.init([sizes[loop] for loop in loops], element, is_read))
        maps.append([f"d{loop}" for loop in loops])
        term = body.expression(scalars if i == 0 else choices.subset(scalars), element)
        yielded.append(body.combine(f"%o{i}", term, element) if is_read and not is_argmax else term)
    if is_argmax:
        best, place = ("%o0", inits[0].element), ("%o1", inits[1].element)
        yielded = body.argmax(best, place, yielded[0], reductions[-1])

    dims = ", ".join(f"d{loop}" for loop in range(count))
    kinds = ", ".join('"reduction"' if n in reductions else '"parallel"' for n in range(count))
    all_maps = ", ".join(f"affine_map<({dims}) -> ({', '.join(m)})>" for m in maps)
    arguments = [f"%x{i}: {v.element}" for i, v in enumerate(inputs)]
    arguments += [f"%o{i}: {v.element}" for i, v in enumerate(inits)]
    end = f"linalg.yield {', '.join(yielded)} : {', '.join(v.element for v in inits)}"
    region = "\n    ".join([f" {{\n  ^bb0({', '.join(arguments)}):", *body.lines, end]) + "\n  }"
    head = f"linalg.generic {{indexing_maps = [{all_maps}], iterator_types = [{kinds}]}}"
    p.values += p.structured(head, listed(inputs), inits, region)


def add_product(p: Program) -> None:
    batched = p.choices.chance(20)
    lhs = p.latest(2 + batched)
    *batch, m, k, n = p.sizes(3 + batched, lhs.shape if lhs else ())
    element = lhs.element if lhs else p.element
    lhs = lhs or p.operand([*batch, m, k], element)
    head, shape = "batch_matmul" if batched else "matmul", [*batch, k, n]
    if not batched and p.choices.chance(25):
        maps = ", ".join(f"affine_map<(m, n, k) -> ({m})>" for m in ("m, k", "n, k", "m, n"))
        head, shape = f"matmul indexing_maps = [{maps}]", [n, k]
    p.named(head, [lhs, p.operand(shape, element)], p.init([*batch, m, n], element, True))


def add_convolution(p: Program) -> None:
    choices, element = p.choices, p.element
    stride, dilation = choices.pick([1, 1, 2]), choices.pick([1, 1, 1, 2])
    rows, columns = choices.pick([(3, 3), (3, 3), (1, 1), (2, 3), (1, 3), (3, 1), (5, 5)])
    _, _, f, height, width, c, n = p.sizes(7, (rows, columns))
    height, width = max(height, 1), max(width, 1)
    h = (height - 1) * stride + (rows - 1) * dilation + 1
    w = (width - 1) * stride + (columns - 1) * dilation + 1
    name, image, window, output = choices.pick(
        [
            ("conv_2d_nhwc_hwcf", [n, h, w, c], [rows, columns, c, f], [n, height, width, f]),
            ("conv_2d_nhwc_fhwc", [n, h, w, c], [f, rows, columns, c], [n, height, width, f]),
            ("conv_2d_nchw_fchw", [n, c, h, w], [f, c, rows, columns], [n, f, height, width]),
            ("depthwise_conv_2d_nhwc_hwc", [n, h, w, f], [rows, columns, f], [n, height, width, f]),
            ("pooling_nhwc_max", [n, h, w, f], [rows, columns], [n, height, width, f]),
        ]
    )
    steps = (
        f"{{dilations = dense<{dilation}> : tensor<2xi64>, "
        f"strides = dense<{stride}> : tensor<2xi64>}}"
    )
    inputs = [p.operand(image, element), p.operand(window, element)]
    p.named(f"{name} {steps}", inputs, p.init(output, element, True))


def add_elementwise(p: Program) -> None:
    a = p.latest() or p.operand(p.sizes(1 + p.choices.below(3)), p.element)
    shape = list(a.shape)
    if p.choices.chance(30) and shape and not p.dynamic_percent:
        order = p.choices.shuffled(range(len(shape)))
        init = p.empty([shape[dim] for dim in order], a.element)
        p.named("transpose", [a], init, f" permutation = {order}")
    else:
        inputs = [a, p.operand(shape, a.element)]
        p.named(p.choices.pick(["add", "mul", "max"]), inputs, p.init(shape, a.element, False))


def add_padding(p: Program) -> None:
    if p.kind == "memref":
        return add_elementwise(p)
    a = p.latest() or p.argument(p.sizes(1 + p.choices.below(2)), p.element)
    low, high = ([p.choices.pick([0, 0, 1, 5]) for _ in a.shape] for _ in range(2))
    shape = tuple(sum(parts) for parts in zip(a.shape, low, high, strict=True))
    padded = Value("", shape, a.element, a.dynamic, a.kind)
    scalar = p.emit(f"arith.constant 2{'.0' if is_float(a.element) else ''} : {a.element}")
    position = ", ".join(f"%p{dim}: index" for dim in range(len(shape)))
    region = f"{{\n  ^bb0({position}):\n    tensor.yield {scalar} : {a.element}\n  }}"
    head = f"tensor.pad {a.name} low{low} high{high}"
    name = p.emit(f"{head} {region} : {a.type()} to {padded.type()}")
    p.values.append(Value(name, shape, a.element, a.dynamic, a.kind))


def add_packing(p: Program) -> None:
    """A pack, and often the unpack that undoes it."""
    a = p.latest(2) or p.argument(p.sizes(2), p.element)
    if p.kind == "memref" or 0 in a.shape:
        return add_elementwise(p)
    order = p.choices.shuffled(range(2))
    dims = p.choices.shuffled(range(2))[: 1 + p.choices.below(2)]
    tiles = {dim: p.choices.pick([2, 3, 4]) for dim in dims}
    outer = [-(-a.shape[dim] // tiles.get(dim, 1)) for dim in order]
    dynamic = (*(a.dynamic[dim] for dim in order), *[False] * len(dims))
    into = Value(f"%a{len(p.arguments)}", (*outer, *tiles.values()), a.element, dynamic, a.kind)
    p.arguments.append(into)
    scalar = p.emit(f"arith.constant 1{'.0' if is_float(a.element) else ''} : {a.element}")
    how = f"outer_dims_perm = {order} inner_dims_pos = {dims} inner_tiles = {[*tiles.values()]}"
    head = f"linalg.pack {a.name} padding_value({scalar} : {a.element}) {how}"
    name = p.emit(f"{head} into {into.name} : {a.type()} -> {into.type()}")
    if p.choices.chance(30):
        return p.values.append(Value(name, into.shape, a.element, dynamic, a.kind))
    name = p.emit(f"linalg.unpack {name} {how} into {a.name} : {into.type()} -> {a.type()}")
    p.values.append(Value(name, a.shape, a.element, a.dynamic, a.kind))


def add_reshape(p: Program) -> None:
    """Joins two dims or splits one, usually between two ops."""
    if p.kind == "memref":
        return add_elementwise(p)
    a = p.latest() or p.argument(p.sizes(1 + p.choices.below(3)), p.element)
    if not a.shape or 0 in a.shape:
        return add_elementwise(p)
    joins = len(a.shape) > 1 and p.choices.chance(50)
    rank = len(a.shape) - joins
    dim = p.choices.below(rank)
    groups = [[d, d + 1] if d == dim else [d + (d > dim)] for d in range(rank)]
    dims = list(zip(a.shape, a.dynamic, strict=True))
    if joins:
        dims[dim : dim + 2] = [(math.prod(a.shape[dim : dim + 2]), any(a.dynamic[dim : dim + 2]))]
    else:
        inner = p.choices.pick([n for n in (2, 3, 4, 5, 7, 1) if a.shape[dim] % n == 0])
        dims[dim : dim + 1] = [(a.shape[dim] // inner, a.dynamic[dim]), (inner, False)]
    made = replace(a, shape=tuple(n for n, _ in dims), dynamic=tuple(d for _, d in dims))
    head = f"tensor.{'collapse' if joins else 'expand'}_shape {a.name} {groups}"
    if not joins:
        sizes = [
            p.dynamic_size(n) or p.emit(f"arith.constant {n} : index") if d else str(n)
            for n, d in dims
        ]
        head += f" output_shape [{', '.join(sizes)}]"
    p.values.append(replace(made, name=p.emit(f"{head} : {a.type()} into {made.type()}")))
    if p.choices.chance(80):
        p.choices.pick([add_elementwise, add_generic])(p)


def add_transfer_nest(p: Program) -> None:
    if "%pad = arith.constant 5 : i32" in p.lines:
        return
    buffer, nest = p.argument([ROWS, COLUMNS], "i32"), TransferNest(p.choices, p.kind)
    nest.type = buffer.type()
    p.values.append(replace(buffer, name=nest.build(buffer.name)))
    p.lines += nest.lines


OPS: list[Callable[[Program], None]] = [
    add_elementwise,
    *[add_generic] * 4,
    *[add_product] * 2,
    add_convolution,
    add_reshape,
    add_transfer_nest,
    lambda p: p.choices.pick([add_padding, add_packing])(p),
]
