"""Writes each family of benchmark kernel as linalg on f32 tensors: kernels.py FAMILY DIM..."""

import sys
from collections.abc import Callable
from typing import NamedTuple

Shape = tuple[int, ...]


class Tensor(NamedTuple):
    name: str
    shape: Shape

    @property
    def type(self) -> str:
        return f"tensor<{'x'.join(map(str, self.shape))}xf32>"


def operand_list(keyword: str, *tensors: Tensor) -> str:
    names = ", ".join(tensor.name for tensor in tensors)
    return f"{keyword}({names} : {', '.join(tensor.type for tensor in tensors)})"


class Function:
    """The function @kernel. Each method appends ops and returns the value that they compute."""

    def __init__(self, **arguments: Shape) -> None:
        self.arguments = [Tensor(f"%{name}", shape) for name, shape in arguments.items()]
        self.ops: list[str] = []

    def define(self, op: str) -> str:
        self.ops.append(f"  %{len(self.ops)} = {op}\n")
        return f"%{len(self.ops) - 1}"

    def constant(self, value: float) -> str:
        return self.define(f"arith.constant {value:.9e} : f32")

    def empty(self, *shape: int) -> Tensor:
        return Tensor(self.define(f"tensor.empty() : {Tensor('', shape).type}"), shape)

    def zeros(self, *shape: int) -> Tensor:
        zero = self.constant(0)
        return self.linalg(f"fill ins({zero} : f32)", [], self.empty(*shape))

    def linalg(self, head: str, inputs: list[Tensor], init: Tensor, body: str = "") -> Tensor:
        parts = [head, operand_list("ins", *inputs) if inputs else "", operand_list("outs", init)]
        op = " ".join(filter(None, [*parts, body]))
        return Tensor(self.define(f"linalg.{op} -> {init.type}"), init.shape)

    def generic(self, einsum: str, inputs: list[Tensor], init: Tensor, *steps: str) -> Tensor:
        """`einsum` is like "ik,kj->ij". Steps see %a, %b..., %out, and %s0... before them."""
        indices = einsum.replace("->", ",").split(",")
        loops = list(dict.fromkeys(indices[-1] + "".join(indices)))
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

    def bias_relu(self, x: Tensor, bias: Tensor) -> Tensor:
        dims = "nhij"[-len(x.shape) :]
        steps = "arith.addf %a, %b", f"arith.maximumf %s0, {self.constant(0)}"
        return self.map(f"{dims},j->{dims}", [x, bias], *steps)

    def softmax(self, x: Tensor) -> Tensor:
        return self.linalg(f"softmax dimension({len(x.shape) - 1})", [x], self.empty(*x.shape))

    def returning(self, result: Tensor) -> str:
        arguments = ", ".join(f"{tensor.name}: {tensor.type}" for tensor in self.arguments)
        return (
            f"func.func @kernel({arguments}) -> {result.type} {{\n"
            f"{''.join(self.ops)}  return {result.name} : {result.type}\n}}\n"
        )


def gemm(m: int, n: int, k: int) -> str:
    f = Function(lhs=(m, k), rhs=(k, n))
    return f.returning(f.linalg("matmul", f.arguments, f.zeros(m, n)))


def generic(m: int, n: int, k: int) -> str:
    f = Function(lhs=(m, k), rhs=(k, n))
    return f.returning(f.contract("ik,kj->ij", f.arguments, m, n))


def gemv(m: int, k: int) -> str:
    f = Function(matrix=(m, k), x=(k,))
    return f.returning(f.linalg("matvec", f.arguments, f.zeros(m)))


def bmm(batch: int, m: int, n: int, k: int) -> str:
    f = Function(lhs=(batch, m, k), rhs=(batch, k, n))
    return f.returning(f.linalg("batch_matmul", f.arguments, f.zeros(batch, m, n)))


def dense(m: int, n: int, k: int) -> str:
    f = Function(x=(m, k), weights=(k, n), bias=(n,))
    *factors, bias = f.arguments
    return f.returning(f.bias_relu(f.linalg("matmul", factors, f.zeros(m, n)), bias))


def convolution(op: str, size: int, weights: Shape, stride: int) -> str:
    f = Function(image=(1, size, size, weights[2]), weights=weights, bias=weights[-1:])
    *factors, bias = f.arguments
    side = (size - weights[0]) // stride + 1
    steps = f"dilations = dense<1> : tensor<2xi64>, strides = dense<{stride}> : tensor<2xi64>"
    sums = f.linalg(f"{op} {{{steps}}}", factors, f.zeros(1, side, side, weights[-1]))
    return f.returning(f.bias_relu(sums, bias))


def conv(size: int, channels: int, filters: int, window: int, stride: int) -> str:
    return convolution("conv_2d_nhwc_hwcf", size, (window, window, channels, filters), stride)


def dwconv(size: int, channels: int, window: int, stride: int) -> str:
    return convolution("depthwise_conv_2d_nhwc_hwc", size, (window, window, channels), stride)


def softmax(m: int, n: int) -> str:
    f = Function(x=(m, n))
    return f.returning(f.softmax(f.arguments[0]))


def layernorm(m: int, n: int) -> str:
    f = Function(x=(m, n), scale=(n,), shift=(n,))
    x, scale, shift = f.arguments
    average = f"arith.divf %b, {f.constant(n)}"
    sums = f.generic("ij->i", [x], f.zeros(m), "arith.addf %a, %out")
    centred = f.map("ij,i->ij", [x, sums], average, "arith.subf %a, %s0")
    squares = f.generic("ij->i", [centred], f.zeros(m), "arith.mulf %a, %a", "arith.addf %s0, %out")
    factor = [average, f"arith.addf %s0, {f.constant(1e-5)}", "math.rsqrt %s1"]
    affine = ["arith.mulf %a, %s2", "arith.mulf %s3, %c", "arith.addf %s4, %d"]
    return f.returning(f.map("ij,i,j,j->ij", [centred, squares, scale, shift], *factor, *affine))


def gelu(m: int, n: int) -> str:
    f = Function(x=(m, n), bias=(n,))
    biased = f.map("ij,j->ij", f.arguments, "arith.addf %a, %b")
    root_half, one, half = map(f.constant, (0.70710678, 1, 0.5))
    gate = [f"arith.mulf %a, {root_half}", "math.erf %s0", f"arith.addf %s1, {one}"]
    product = ["arith.mulf %s2, %a", f"arith.mulf %s3, {half}"]
    return f.returning(f.map("ij->ij", [biased], *gate, *product))


def attention(heads: int, length: int, depth: int) -> str:
    shape = heads, length, depth
    f = Function(queries=shape, keys=shape, values=shape)
    *compared, values = f.arguments
    scores = f.contract("hik,hjk->hij", compared, heads, length, length)
    scaled = f.map("hij->hij", [scores], f"arith.mulf %a, {f.constant(depth**-0.5)}")
    return f.returning(f.linalg("batch_matmul", [f.softmax(scaled), values], f.zeros(*shape)))


def transpose(m: int, n: int) -> str:
    f = Function(x=(m, n))
    init = f.empty(n, m)
    operands = f"{operand_list('ins', *f.arguments)} {operand_list('outs', init)}"
    name = f.define(f"linalg.transpose {operands} permutation = [1, 0]")
    return f.returning(Tensor(name, init.shape))


WRITERS: list[Callable[..., str]] = [gemm, generic, gemv, bmm, dense, conv, dwconv]
WRITERS += [softmax, layernorm, gelu, attention, transpose]
FAMILIES = {writer.__name__: writer for writer in WRITERS}

if __name__ == "__main__":
    sys.stdout.write(FAMILIES[sys.argv[1]](*map(int, sys.argv[2:])))
