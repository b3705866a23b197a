"""Random vector ops, between reads of a program's arguments and writes of its results."""

import math
from collections.abc import Callable
from dataclasses import replace

from programs import Program

Shape = list[int]


def listed(items: Shape | list[str]) -> str:
    return f"[{', '.join(map(str, items))}]"


def affine_map(rank: int, dims: Shape) -> str:
    results = ", ".join(f"d{d}" if d >= 0 else "0" for d in dims)
    return f"affine_map<({', '.join(f'd{d}' for d in range(rank))}) -> ({results})>"


class Vectors:
    """Each maker gives the name of a vector of the shape asked for."""

    def __init__(self, program: Program, favourites: list[str]) -> None:
        self.p, self.c, self.element = program, program.choices, program.element
        self.favourites, self.depth = favourites, 0
        self.is_float = self.element.startswith("f")

    def type(self, shape: Shape, element: str = "") -> str:
        return f"vector<{''.join(f'{n}x' for n in shape)}{element or self.element}>"

    def size(self, others: Shape) -> int:
        sizes = [2, 1, 1, 3, 4, 4, 5, 8, 8, 12, 17]
        return self.c.pick([n for n in sizes if n == 1 or n * math.prod(others) <= 200])

    def shape(self, rank: int) -> Shape:
        shape: Shape = []
        for _ in range(rank):
            shape.append(self.size(shape))
        return shape

    def constant(self, number: int) -> str:
        text = f"{number}.0" if self.is_float else str(number)
        return self.p.emit(f"arith.constant {text} : {self.element}")

    def index(self, number: int) -> str:
        """Sometimes hidden from the compiler."""
        name = self.p.emit(f"arith.constant {number} : index")
        if self.c.chance(60):
            return name
        splat = self.p.emit(f"vector.broadcast {name} : index to vector<2xindex>")
        return self.p.emit(f"vector.reduction <maxsi>, {splat} : vector<2xindex> into index")

    def kind(self) -> str:
        others = ["maximumf", "minnumf"] if self.is_float else ["mul", "xor", "maxui", "minsi"]
        return self.c.pick(["add", "add", "add", *others])

    def mask(self, shape: Shape) -> str:
        type = self.type(shape, "i1")
        if self.c.chance(30):
            bounds = listed([1 + self.c.below(n) for n in shape])
            return self.p.emit(f"vector.constant_mask {bounds} : {type}")
        names = [self.index(n + 1 - self.c.below(n + 3)) for n in shape]
        return self.p.emit(f"vector.create_mask {', '.join(names)} : {type}")

    def maybe_masked(self, text: str, shape: Shape, type: str) -> str:
        if not shape or self.c.chance(70):
            return self.p.emit(text)
        mask = f"{self.mask(shape)} {{ {text} }} : {self.type(shape, 'i1')}"
        return self.p.emit(f"vector.mask {mask} -> {type}")

    def place(self, shape: Shape, reads: bool) -> tuple[Shape, str, str, Shape]:
        """A base's sizes, then the indices, attributes and mask shape of a transfer on it."""
        rank = len(shape) + self.c.below(2)
        dims = list(range(rank - len(shape), rank))
        if self.c.chance(25):
            dims = self.c.shuffled(range(rank))[: len(shape)]
            dims = [-1 if reads and self.c.chance(25) else d for d in dims]
        is_tight, may_overrun = self.c.chance(40), self.c.chance(40)
        starts = [0 if is_tight else self.c.below(3) for _ in range(rank)]
        sizes, inside = [start + 1 for start in starts], []
        for n, d in zip(shape, dims, strict=True):
            inside.append(d < 0 or not may_overrun or self.c.chance(50))
            if d >= 0:
                sizes[d] = max(1, starts[d] + n - (0 if inside[-1] else self.c.below(4)))
        flags = listed([str(flag).lower() for flag in inside])
        attrs = f"{{in_bounds = {flags}, permutation_map = {affine_map(rank, dims)}}}"
        lanes = [shape[dims.index(d)] for d in range(rank) if d in dims]
        return sizes, listed([self.index(n) for n in starts]), attrs, lanes

    def mask_operand(self, shape: Shape) -> str:
        return f", {self.mask(shape)}" if shape and self.c.chance(20) else ""

    def read(self, shape: Shape) -> str:
        sizes, indices, attrs, lanes = self.place(shape, True)
        base, mask = self.p.argument(sizes, self.element), self.mask_operand(lanes)
        text = f"vector.transfer_read {base.name}{indices}, {self.constant(3)}{mask} {attrs}"
        text += f" : {base.type()}, {self.type(shape)}"
        return self.maybe_masked(text, [] if mask else lanes, self.type(shape))

    def write(self, shape: Shape) -> None:
        """Often reads the place back, and writes it again."""
        sizes, indices, attrs, lanes = self.place(shape, False)
        base, mask = self.p.argument(sizes, self.element), self.mask_operand(lanes)
        vector, type = self.make(shape), self.type(shape)
        for _ in range(1 + self.c.below(2)):
            text = f"vector.transfer_write {vector}, {base.name}{indices}{mask} {attrs}"
            text += f" : {type}, {base.type()}"
            if base.kind == "memref":
                self.p.lines.append(text)
            else:
                base = replace(base, name=self.p.emit(text))
            text = f"vector.transfer_read {base.name}{indices}, {self.constant(3)}{mask} {attrs}"
            back = self.p.emit(f"{text} : {base.type()}, {type}")
            vector = self.binary("add", back, self.read(shape), shape)
        self.p.values.append(base)

    def binary(self, op: str, a: str, b: str, shape: Shape) -> str:
        return self.p.emit(f"arith.{op}{'if'[self.is_float]} {a}, {b} : {self.type(shape)}")

    def make(self, shape: Shape) -> str:
        if self.depth >= 2 or (self.depth and self.c.chance(40)):
            return self.read(shape)
        self.depth += 1
        name = MAKERS[self.c.pick([*MAKERS, *self.favourites * 12])](self, shape)
        self.depth -= 1
        return name

    def elementwise(self, shape: Shape) -> str:
        return self.binary(self.c.pick(["mul", "sub"]), self.make(shape), self.make(shape), shape)

    def convert(self, op: str, source: Shape, shape: Shape, more: str = "") -> str:
        types = f"{self.type(source)} to {self.type(shape)}"
        return self.p.emit(f"vector.{op} {self.make(source)}{more} : {types}")

    def transpose(self, shape: Shape) -> str:
        order = self.c.shuffled(range(len(shape)))[::-1]
        source = [shape[order.index(d)] for d in range(len(shape))]
        return self.convert("transpose", source, shape, f", {listed(order)}")

    def shape_cast(self, shape: Shape) -> str:
        count = math.prod(shape)
        inner = self.c.pick([n for n in range(1, count + 1) if count % n == 0])
        return self.convert("shape_cast", self.c.pick([[count // inner, inner], [count]]), shape)

    def broadcast(self, shape: Shape) -> str:
        source = [1 if self.c.chance(30) else n for n in shape[self.c.below(len(shape)) :]]
        return self.convert("broadcast", source, shape)

    def reduced_to(self, shape: Shape, text: Callable[[str, str], str], space: Shape) -> str:
        """The op's result is a scalar if the space has no dim for `shape`."""
        if shape:
            return self.maybe_masked(
                text(self.make(shape), self.type(shape)), space, self.type(shape)
            )
        return self.maybe_masked(text(self.constant(1), self.element), space, self.element)

    def as_vector(self, name: str, kept: Shape, shape: Shape) -> str:
        if kept:
            return name
        return self.p.emit(f"vector.broadcast {name} : {self.element} to {self.type(shape)}")

    def space(self, shape: Shape) -> tuple[Shape, Shape, Shape]:
        """The shape that is kept, the sizes of some loops round it, and which loops it has."""
        kept = [] if self.c.chance(15) else shape
        count = len(kept) + 1 + self.c.chance(30)
        loops = self.c.shuffled(range(count))[: len(kept)]
        sizes = [
            kept[loops.index(d)] if d in loops else self.c.pick([2, 1, 3, 4]) for d in range(count)
        ]
        return kept, sizes, loops

    def contract(self, shape: Shape) -> str:
        kept, sizes, loops = self.space(shape)
        shared = next(d for d in range(len(sizes)) if d not in loops)
        owners = [self.c.pick([0, 1, 0, 1, 2]) if d in loops else 2 for d in range(len(sizes))]
        dims = [
            self.c.shuffled([d for d, o in enumerate(owners) if o != side or d == shared])
            for side in (1, 0)
        ]
        a, b = ([sizes[d] for d in side] for side in dims)
        maps = listed([affine_map(len(sizes), side) for side in (*dims, loops)])
        iterators = listed(
            ['"parallel"' if d in loops else '"reduction"' for d in range(len(sizes))]
        )
        head = (
            f"vector.contract {{indexing_maps = {maps}, iterator_types = {iterators}, "
            f"kind = #vector.kind<{self.kind()}>}} {self.make(a)}, {self.make(b)}"
        )
        tail = f"{self.type(a)}, {self.type(b)} into"
        name = self.reduced_to(kept, lambda acc, type: f"{head}, {acc} : {tail} {type}", sizes)
        return self.as_vector(name, kept, shape)

    def multi_reduction(self, shape: Shape) -> str:
        kept, sizes, loops = self.space(shape)
        for d, n in zip(sorted(loops), kept, strict=True):
            sizes[d] = n
        head = f"vector.multi_reduction <{self.kind()}>, {self.elementwise(sizes)}"
        tail = f"{listed([d for d in range(len(sizes)) if d not in loops])} : {self.type(sizes)} to"
        name = self.reduced_to(kept, lambda acc, type: f"{head}, {acc} {tail} {type}", sizes)
        return self.as_vector(name, kept, shape)

    def outerproduct(self, shape: Shape) -> str:
        if len(shape) > 2:
            return self.broadcast(shape)
        b = self.make(shape[1:]) if shape[1:] else self.constant(2)
        head = f"vector.outerproduct {self.make(shape[:1])}, {b}"
        tail = f"{{kind = #vector.kind<{self.kind()}>}} : {self.type(shape[:1])}, "
        tail += self.type(shape[1:]) if shape[1:] else self.element
        return self.reduced_to(shape, lambda acc, _: f"{head}, {acc} {tail}", shape)

    def scan(self, shape: Shape) -> str:
        dim = self.c.below(len(shape))
        rest = shape[:dim] + shape[dim + 1 :]
        operands = f"{self.make(shape)}, {self.read(rest)}"
        name, inclusive = f"%v{len(self.p.lines)}", self.c.pick(["true", "false"])
        self.p.lines.append(
            f"{name}:2 = vector.scan <{self.kind()}>, {operands} {{reduction_dim = {dim}, "
            f"inclusive = {inclusive}}} : {self.type(shape)}, {self.type(rest)}"
        )
        return f"{name}#0"

    def insert(self, shape: Shape) -> str:
        part = [1 + self.c.below(n) for n in shape]
        offsets = [self.c.below(n - m + 1) for n, m in zip(shape, part, strict=True)]
        return self.p.emit(
            f"vector.insert_strided_slice {self.make(part)}, {self.make(shape)} "
            f"{{offsets = {offsets}, strides = {[1] * len(shape)}}} "
            f": {self.type(part)} into {self.type(shape)}"
        )

    def shuffle(self, shape: Shape) -> str:
        a, b = ([self.size(shape[1:]), *shape[1:]] for _ in range(2))
        mask = [self.c.below(a[0] + b[0]) for _ in range(shape[0])]
        types = f"{self.type(a)}, {self.type(b)}"
        return self.p.emit(f"vector.shuffle {self.make(a)}, {self.make(b)} {mask} : {types}")

    def bitcast(self, shape: Shape) -> str:
        """To bytes and back, with a slice between that may cut an element."""
        if self.is_float or self.element == "i8":
            return self.insert(shape)
        size, wide = int(self.element[1:]) // 8, [*shape[:-1], shape[-1] + 2]
        whole, part = ([*s[:-1], s[-1] * size] for s in (wide, shape))
        cast = f"{self.insert(wide)} : {self.type(wide)} to {self.type(whole, 'i8')}"
        offsets = [0] * (len(shape) - 1) + [self.c.pick([0, size, 1])]
        cut = self.p.emit(
            f"vector.extract_strided_slice {self.p.emit(f'vector.bitcast {cast}')} "
            f"{{offsets = {offsets}, sizes = {part}, strides = {[1] * len(shape)}}} "
            f": {self.type(whole, 'i8')} to {self.type(part, 'i8')}"
        )
        return self.p.emit(f"vector.bitcast {cut} : {self.type(part, 'i8')} to {self.type(shape)}")


MAKERS: dict[str, Callable[[Vectors, Shape], str]] = {
    "elementwise": Vectors.elementwise,
    "transpose": Vectors.transpose,
    "shape-cast": Vectors.shape_cast,
    "broadcast": Vectors.broadcast,
    "contract": Vectors.contract,
    "multi-reduction": Vectors.multi_reduction,
    "outerproduct": Vectors.outerproduct,
    "scan": Vectors.scan,
    "insert": Vectors.insert,
    "shuffle": Vectors.shuffle,
    "bitcast": Vectors.bitcast,
}


def add_vector_ops(p: Program, words: list[str]) -> None:
    """Favours the ops that the words of a command line name."""
    vectors = Vectors(p, [name for name in MAKERS if any(name in word for word in words)])
    is_network = any("avx2" in word for word in words)
    vectors.write(
        [8, p.choices.pick([4, 8])] if is_network else vectors.shape(1 + p.choices.below(3))
    )
