"""Builds the text of a function of linalg ops on tensors."""

import re
from typing import NamedTuple

Shape = tuple[int, ...]


class Tensor(NamedTuple):
    name: str
    shape: Shape  # with -1 for a dynamic size
    element: str = "f32"
    kind: str = "tensor"

    @property
    def type(self) -> str:
        sizes = "".join("?x" if size < 0 else f"{size}x" for size in self.shape)
        return f"{self.kind}<{sizes}{self.element}>"


def shapes_in(text: str) -> list[Shape]:
    """Those of the arguments of @kernel and then of its result, where they are static."""
    signature = "".join(re.findall(r"func\.func @kernel(\([^)]*\)[^{]*)", text))
    return [tuple(map(int, sizes.split("x"))) for sizes in re.findall(r"<([\dx]+)xf32", signature)]


def operand_list(keyword: str, *tensors: Tensor) -> str:
    names = ", ".join(tensor.name for tensor in tensors)
    return f"{keyword}({names} : {', '.join(tensor.type for tensor in tensors)})"


class Function:
    """The function @kernel. Each method appends ops and returns the value that they compute."""

    def __init__(self, element: str = "f32", /, **arguments: Shape) -> None:
        self.arguments = [Tensor(f"%{name}", shape, element) for name, shape in arguments.items()]
        self.ops: list[str] = []

    def define(self, op: str) -> str:
        self.ops.append(f"  %{len(self.ops)} = {op}\n")
        return f"%{len(self.ops) - 1}"

    def constant(self, value: float, element: str = "f32") -> str:
        literal = f"{value:.9e}" if element.startswith("f") else f"{value:.0f}"
        return self.define(f"arith.constant {literal} : {element}")

    def dim(self, x: Tensor, index: int) -> str:
        return self.define(f"tensor.dim {x.name}, {self.constant(index, 'index')} : {x.type}")

    def empty(self, *shape: int | str, element: str = "f32") -> Tensor:
        """A size that is a string is the name of a dynamic one."""
        tensor = Tensor("", tuple(-1 if isinstance(s, str) else s for s in shape), element)
        dynamic = ", ".join(size for size in shape if isinstance(size, str))
        return tensor._replace(name=self.define(f"tensor.empty({dynamic}) : {tensor.type}"))

    def full(self, value: str, *shape: int | str, element: str = "f32") -> Tensor:
        return self.linalg(
            f"fill ins({value} : {element})", [], self.empty(*shape, element=element)
        )

    def zeros(self, *shape: int | str, element: str = "f32") -> Tensor:
        return self.full(self.constant(0, element), *shape, element=element)

    def slice(self, x: Tensor, offsets: Shape, shape: Shape) -> Tensor:
        part = x._replace(shape=shape)
        where = f"{list(offsets)} {list(shape)} {[1] * len(shape)}"
        name = self.define(f"tensor.extract_slice {x.name}{where} : {x.type} to {part.type}")
        return part._replace(name=name)

    def linalg(self, head: str, inputs: list[Tensor], init: Tensor, body: str = "") -> Tensor:
        parts = [head, operand_list("ins", *inputs) if inputs else "", operand_list("outs", init)]
        op = " ".join(filter(None, [*parts, body]))
        return init._replace(name=self.define(f"linalg.{op} -> {init.type}"))

    def generic(self, einsum: str, inputs: list[Tensor], init: Tensor, *steps: str) -> Tensor:
        """`einsum` is like "ik,kj->ij", and an index may be a sum: "i+k".

        Steps see %a, %b..., %out, and %s0... before them.
        """
        indices = [re.findall(r"\w(?:\+\w)?", each) for each in re.split(",|->", einsum)]
        loops = list(dict.fromkeys([*indices[-1], *re.findall(r"\w", einsum)]))
        maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(each)})>" for each in indices]
        kinds = ['"parallel"' if loop in indices[-1] else '"reduction"' for loop in loops]
        elements = [*"abcd"[: len(inputs)], "out"]
        body = [
            "{",
            f"^bb0({', '.join(f'%{name}: f32' for name in elements)}):",
            *(f"  %s{i} = {step} : f32" for i, step in enumerate(steps)),
            f"  linalg.yield %s{len(steps) - 1} : f32",
            "}",
        ]
        traits = f"indexing_maps = [{', '.join(maps)}], iterator_types = [{', '.join(kinds)}]"
        return self.linalg(f"generic {{{traits}}}", inputs, init, "\n  ".join(body))

    def map(self, einsum: str, inputs: list[Tensor], *steps: str) -> Tensor:
        return self.generic(einsum, inputs, self.empty(*inputs[0].shape), *steps)

    def contract(self, einsum: str, inputs: list[Tensor], *shape: int) -> Tensor:
        steps = "arith.mulf %a, %b", "arith.addf %out, %s0"
        return self.generic(einsum, inputs, self.zeros(*shape), *steps)

    def bias_relu(self, x: Tensor, bias: Tensor, axis: int = -1) -> Tensor:
        dims = "nhij"[-len(x.shape) :]
        steps = "arith.addf %a, %b", f"arith.maximumf %s0, {self.constant(0)}"
        return self.map(f"{dims},{dims[axis]}->{dims}", [x, bias], *steps)

    def softmax(self, x: Tensor) -> Tensor:
        return self.linalg(f"softmax dimension({len(x.shape) - 1})", [x], self.empty(*x.shape))

    def returning(self, result: Tensor | None = None) -> str:
        arguments = ", ".join(f"{tensor.name}: {tensor.type}" for tensor in self.arguments)
        arrow, value = (
            (f" -> {result.type}", f" {result.name} : {result.type}") if result else ("", "")
        )
        return f"func.func @kernel({arguments}){arrow} {{\n{''.join(self.ops)}  return{value}\n}}\n"
