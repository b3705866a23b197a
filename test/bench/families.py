"""Writes each family of benchmark kernel as linalg: families.py FAMILY DIM..."""

import inspect
import sys
from collections.abc import Callable
from functools import partial

from function import Function, Shape, Tensor, operand_list


def gemm(
    m: int, n: int, k: int, *, element: str = "f32", ta: bool = False, tb: bool = False
) -> str:
    f = Function(element, lhs=(k, m) if ta else (m, k), rhs=(n, k) if tb else (k, n))
    indices = "k, m" if ta else "m, k", "n, k" if tb else "k, n", "m, n"
    maps = ", ".join(f"affine_map<(m, n, k) -> ({each})>" for each in indices)
    op = f"matmul indexing_maps = [{maps}]" if ta or tb else "matmul"
    zeros = f.zeros(m, n, element="i32" if element == "i8" else element)
    return f.returning(f.linalg(op, f.arguments, zeros))


def gemm_dynamic(m: int, n: int, k: int) -> str:
    f = Function(lhs=(-1, -1), rhs=(-1, -1))
    lhs, rhs = f.arguments
    return f.returning(f.linalg("matmul", f.arguments, f.zeros(f.dim(lhs, 0), f.dim(rhs, 1))))


def gemm_memref(m: int, n: int, k: int) -> str:
    f = Function(lhs=(m, k), rhs=(k, n), out=(m, n))
    f.arguments = [argument._replace(kind="memref") for argument in f.arguments]
    *factors, out = f.arguments
    f.ops.append(f"  linalg.matmul {operand_list('ins', *factors)} {operand_list('outs', out)}\n")
    return f.returning()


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


def einsum(a: int, b: int, c: int, d: int, e: int, f: int) -> str:
    function = Function(lhs=(a, e, b, f), rhs=(e, c, f, d))
    return function.returning(function.contract("aebf,ecfd->abcd", function.arguments, a, b, c, d))


def scores(batch: int, heads: int, queries: int, keys: int, depth: int) -> str:
    f = Function(queries=(batch, queries, heads, depth), keys=(batch, keys, heads, depth))
    return f.returning(f.contract("bqhd,bkhd->bhqk", f.arguments, batch, heads, queries, keys))


def image(size: int, channels: int, nchw: bool = False) -> Shape:
    return (1, channels, size, size) if nchw else (1, size, size, channels)


def strided(op: str, stride: int) -> str:
    steps = f"dilations = dense<1> : tensor<2xi64>, strides = dense<{stride}> : tensor<2xi64>"
    return f"{op} {{{steps}}}"


def convolution(op: str, x: Shape, weights: Shape, result: Shape, axis: int = -1) -> str:
    f = Function(image=x, weights=weights, bias=(result[axis],))
    *factors, bias = f.arguments
    return f.returning(f.bias_relu(f.linalg(op, factors, f.zeros(*result)), bias, axis))


def conv(
    size: int, channels: int, filters: int, window: int, stride: int, *, nchw: bool = False
) -> str:
    op = strided("conv_2d_nchw_fchw" if nchw else "conv_2d_nhwc_hwcf", stride)
    weights = (filters, channels, window, window) if nchw else (window, window, channels, filters)
    result = image((size - window) // stride + 1, filters, nchw)
    return convolution(op, image(size, channels, nchw), weights, result, 1 if nchw else -1)


def dwconv(size: int, channels: int, window: int, stride: int) -> str:
    op = strided("depthwise_conv_2d_nhwc_hwc", stride)
    result = image((size - window) // stride + 1, channels)
    return convolution(op, image(size, channels), (window, window, channels), result)


def pool(size: int, channels: int, window: int, stride: int, *, by: str, nchw: bool = False) -> str:
    f = Function(image=image(size, channels, nchw))
    op = strided(f"pooling_{'nchw' if nchw else 'nhwc'}_{by}", stride)
    start = f.define("arith.constant 0xFF800000 : f32") if by == "max" else f.constant(0)
    init = f.full(start, *image((size - window) // stride + 1, channels, nchw))
    result = f.linalg(op, [*f.arguments, f.empty(window, window)], init)
    if by == "sum":
        result = f.map("nhij->nhij", [result], f"arith.divf %a, {f.constant(window * window)}")
    return f.returning(result)


def sums(m: int, n: int, *, keep: str) -> str:
    f = Function(x=(m, n))
    init = f.zeros(m if keep == "i" else n)
    return f.returning(f.generic(f"ij->{keep}", f.arguments, init, "arith.addf %a, %out"))


def blur(m: int, n: int) -> str:
    """Each stage adds three shifted slices."""
    f = Function(image=(m + 2, n + 2))
    mean = "arith.addf %a, %b", "arith.addf %s0, %c", f"arith.divf %s1, {f.constant(3)}"
    columns = [f.slice(f.arguments[0], (0, j), (m + 2, n)) for j in range(3)]
    across = f.map("ij,ij,ij->ij", columns, *mean)
    rows = [f.slice(across, (i, 0), (m, n)) for i in range(3)]
    return f.returning(f.map("ij,ij,ij->ij", rows, *mean))


def blur_window(m: int, n: int) -> str:
    """Each stage is a reduction over three taps."""
    f = Function(image=(m + 2, n + 2))
    taps = f.full(f.constant(1 / 3), 3)
    across = f.contract("ij+k,k->ij", [*f.arguments, taps], m + 2, n)
    return f.returning(f.contract("i+kj,k->ij", [across, taps], m, n))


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
    products = f.contract("hik,hjk->hij", compared, heads, length, length)
    scaled = f.map("hij->hij", [products], f"arith.mulf %a, {f.constant(depth**-0.5)}")
    return f.returning(f.linalg("batch_matmul", [f.softmax(scaled), values], f.zeros(*shape)))


def transpose(m: int, n: int) -> str:
    f = Function(x=(m, n))
    init = f.empty(n, m)
    operands = f"{operand_list('ins', *f.arguments)} {operand_list('outs', init)}"
    name = f.define(f"linalg.transpose {operands} permutation = [1, 0]")
    return f.returning(Tensor(name, init.shape))


WRITERS: list[Callable[..., str]] = [gemm, gemm_dynamic, gemm_memref, generic, gemv, bmm, dense]
WRITERS += [einsum, scores, conv, dwconv, blur, blur_window]
WRITERS += [softmax, layernorm, gelu, attention, transpose]
FAMILIES: dict[str, Callable[..., str]] = {writer.__name__: writer for writer in WRITERS} | {
    "gemm_ta": partial(gemm, ta=True),
    "gemm_tb": partial(gemm, tb=True),
    "gemm_ta_tb": partial(gemm, ta=True, tb=True),
    "gemm_f64": partial(gemm, element="f64"),
    "gemm_i8": partial(gemm, element="i8"),
    "conv_nchw": partial(conv, nchw=True),
    "maxpool": partial(pool, by="max"),
    "avgpool": partial(pool, by="sum"),
    "maxpool_nchw": partial(pool, by="max", nchw=True),
    "avgpool_nchw": partial(pool, by="sum", nchw=True),
    "rowsum": partial(sums, keep="i"),
    "colsum": partial(sums, keep="j"),
}

# The harness's name for the problem of each family that is only another way to write it.
PROBLEMS = {"generic": "gemm", "gemm_dynamic": "gemm", "gemm_memref": "gemm_add"}
PROBLEMS |= {"blur_window": "blur"}

# C that passes a row's dims to a kernel with dynamic sizes.
CALLERS = {
    "gemm_dynamic": """#include <stdint.h>
int kernel(const float *, int64_t, int64_t, const float *, int64_t, int64_t, float *);
int caller(float *a, float *b, float *c) {{ return kernel(a, {0}, {2}, b, {2}, {1}, c); }}
"""
}


def dim_names(family: str) -> list[str]:
    parameters = inspect.signature(FAMILIES[family]).parameters.values()
    return [each.name for each in parameters if each.kind != each.KEYWORD_ONLY]


if __name__ == "__main__":
    sys.stdout.write(FAMILIES[sys.argv[1]](*map(int, sys.argv[2:])))
