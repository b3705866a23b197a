"""Compiles a row with Halide, shapes known: halide_peer.py SCHEDULER STEM FAMILY DIM...

SCHEDULER is `written`, for the schedules here, or an autoscheduler. Writes STEM.a, STEM.h, and
STEM.c with the function `caller`. Halide lists dims from the innermost.
"""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import halide as hl
from families import FAMILIES
from function import Shape, shapes_in

TARGET = hl.Target("host-no_asserts-no_bounds_query")
LANES = TARGET.natural_vector_size(hl.Float(32))
x, y, z, n, xi, yi = map(hl.Var, ("x", "y", "z", "n", "xi", "yi"))

Pipeline = tuple[Any, Callable[[], object]]  # the result, and what schedules it by hand


def func(variables: list[Any], value: Any, name: str = "stage") -> Any:
    stage = hl.Func(name)
    stage[variables] = value
    return stage


def register_tiles(out: Any, sums: Any, taps: list[Any], width: int, height: int) -> None:
    """A tile of sums stays in registers while the taps run, and the tiles go down a column."""
    vectors = max(1, min(4 if LANES > 8 else 2, width // LANES))
    out.tile(x, y, xi, yi, min(width, vectors * LANES), min(height, 6))
    out.reorder(xi, yi, y, *out.args()[2:], x).vectorize(xi, min(width, LANES)).unroll(xi).unroll(
        yi
    )
    sums.compute_at(out, y)
    sums.update().reorder(x, y, *taps)
    for stage in sums, sums.update():
        stage.vectorize(x, min(width, LANES)).unroll(x).unroll(y)


def product(inputs: list[Any], *dims: int) -> Pipeline:
    a, b, *bias = inputs
    m, width, depth = dims[-3:]
    batch, k = [z] * (len(dims) - 3), hl.RDom([(0, depth)])
    panel = func([x, y, *batch], b[[x, y, *batch]])
    sums = func([x, y, *batch], 0.0)
    sums[[x, y, *batch]] += a[[k.x, y, *batch]] * panel[[x, k.x, *batch]]
    total = sums[[x, y, *batch]]
    out = func([x, y, *batch], hl.max(total + bias[0][x], 0.0) if bias else total)

    def schedule() -> None:
        register_tiles(out, sums, [k.x], width, m)
        if not batch and depth * width > 1 << 14:
            panel.compute_at(out, x).vectorize(x, min(width, LANES)).unroll(x)

    return out, schedule


def layer(inputs: list[Any], size: int, channels: int, *rest: int) -> Pipeline:
    """A convolution, a depthwise one if `rest` has no filters, or with one input a max pooling."""
    filters, window, stride = (channels, *rest)[-3:]
    depth = channels if len(rest) == 3 else 1
    r = hl.RDom([(0, depth), (0, window), (0, window)])
    at = [x, y, z, n]
    pixel = inputs[0][r.x if len(rest) == 3 else x, y * stride + r.y, z * stride + r.z, n]
    if len(inputs) == 1:
        sums = func(at, hl.f32(-math.inf))
        sums[at] = hl.max(sums[at], pixel)
        out = func(at, sums[at])
    else:
        sums = func(at, 0.0)
        sums[at] += pixel * inputs[1][[x, r.x, r.y, r.z] if len(rest) == 3 else [x, r.y, r.z]]
        out = func(at, hl.max(sums[at] + inputs[2][x], 0.0))

    def schedule() -> None:
        register_tiles(out, sums, [r.x, r.y, r.z], filters, (size - window) // stride + 1)
        if depth == 1:
            out.reorder(xi, yi, x, y, z, n)
            sums.compute_at(out, x).update().unroll(r.y)

    return out, schedule


def blur(inputs: list[Any], rows: int, columns: int) -> Pipeline:
    image = inputs[0]
    across = func([x, y], (image[x, y] + image[x + 1, y] + image[x + 2, y]) / 3)
    out = func([x, y], (across[x, y] + across[x, y + 1] + across[x, y + 2]) / 3)

    def schedule() -> None:
        out.vectorize(x, LANES)
        across.store_root().compute_at(out, y).vectorize(x, LANES)

    return out, schedule


def transpose(inputs: list[Any], rows: int, columns: int) -> Pipeline:
    block = func([x, y], inputs[0][x, y])
    turned = func([x, y], block[y, x])
    out = func([x, y], turned[x, y])

    def schedule() -> None:
        out.tile(x, y, xi, yi, 8, 8).vectorize(xi).unroll(yi)
        block.compute_at(out, x).vectorize(x).unroll(y)
        turned.compute_at(out, x).vectorize(x).unroll(y)

    return out, schedule


class RowReductions:
    """Reductions along rows, to be computed row by row with a vector of partial results."""

    def __init__(self, columns: int) -> None:
        self.r = hl.RDom([(0, columns)])
        self.stages: list[Any] = []

    def of(self, element: Callable[[Any], Any], is_maximum: bool = False) -> Any:
        stage = func([y], hl.Float(32).min() if is_maximum else 0.0)
        term = element(self.r.x)
        stage[y] = hl.max(stage[y], term) if is_maximum else stage[y] + term
        self.stages.append(stage)
        return stage[y]

    def schedule(self, out: Any) -> None:
        out.vectorize(x, LANES)
        for stage in self.stages:
            outer, inner = hl.RVar("outer"), hl.RVar("inner")
            parts = stage.update().split(self.r.x, outer, inner, 4 * LANES).rfactor(inner, xi)
            parts.compute_at(out, y).vectorize(xi).update().reorder(xi, outer).vectorize(xi)
            stage.compute_at(out, y).update().atomic().vectorize(inner)


def softmax(inputs: list[Any], rows: int, columns: int) -> Pipeline:
    reductions = RowReductions(columns)
    largest = reductions.of(lambda j: inputs[0][j, y], is_maximum=True)
    powers = func([x, y], hl.exp(inputs[0][x, y] - largest))
    out = func([x, y], powers[x, y] * (1 / reductions.of(lambda j: powers[j, y])))

    def schedule() -> None:
        reductions.schedule(out)
        powers.compute_at(out, y).vectorize(x, LANES)

    return out, schedule


def layernorm(inputs: list[Any], rows: int, columns: int) -> Pipeline:
    values, scale, shift = inputs
    reductions = RowReductions(columns)
    mean = reductions.of(lambda j: values[j, y]) / columns
    squares = reductions.of(lambda j: (values[j, y] - mean) * (values[j, y] - mean))
    factor = 1 / hl.sqrt(squares / columns + hl.f32(1e-5))
    out = func([x, y], (values[x, y] - mean) * factor * scale[x] + shift[x])
    return out, lambda: reductions.schedule(out)


PIPELINES: dict[str, Callable[..., Pipeline]] = {
    "gemm": product,
    "bmm": product,
    "dense": product,
    "conv": layer,
    "dwconv": layer,
    "maxpool": layer,
    "blur": blur,
    "transpose": transpose,
    "softmax": softmax,
    "layernorm": layernorm,
}


def extents_and_strides(shape: Shape) -> list[tuple[int, int]]:
    return [(shape[at], math.prod(shape[at + 1 :])) for at in reversed(range(len(shape)))]


def fix_shape(buffer: Any, shape: Shape) -> None:
    buffer.set_host_alignment(64)
    for index, (extent, stride) in enumerate(extents_and_strides(shape)):
        buffer.dim(index).set_bounds(0, extent).set_stride(stride).set_estimate(0, extent)


def caller(header: str, shapes: list[Shape]) -> str:
    lines = [f'#include "{header}"']
    for i, shape in enumerate(shapes):
        dims = ", ".join(f"{{0, {size}, {step}}}" for size, step in extents_and_strides(shape))
        lines.append(f"static halide_dimension_t dims{i}[] = {{{dims}}};")
        fields = f".type = {{halide_type_float, 32, 1}}, .dimensions = {len(shape)}, .dim = dims{i}"
        lines.append(f"static halide_buffer_t buffer{i} = {{{fields}}};")
    operands = range(len(shapes))
    lines.append(f"int caller({', '.join(f'void *data{i}' for i in operands)}) {{")
    lines += [f"    buffer{i}.host = data{i};" for i in operands]
    lines.append(f"    return kernel({', '.join(f'&buffer{i}' for i in operands)});\n}}\n")
    return "\n".join(lines)


def main(scheduler: str, stem: str, family: str, *words: str) -> None:
    dims = [int(word) for word in words]
    shapes = shapes_in(FAMILIES[family](*dims))
    inputs = [hl.ImageParam(hl.Float(32), len(s), f"in{i}") for i, s in enumerate(shapes[:-1])]
    out, schedule = PIPELINES[family](inputs, *dims)
    for buffer, shape in zip([*inputs, out.output_buffer()], shapes, strict=True):
        fix_shape(buffer, shape)
    for variable, extent in zip(out.args(), reversed(shapes[-1]), strict=True):
        out.set_estimate(variable, 0, extent)
    pipeline = hl.Pipeline(out)
    if scheduler == "written":
        schedule()
    else:
        plugin = f"lib*/libautoschedule_{scheduler.lower()}.so"
        hl.load_plugin(str(next(Path(hl.install_dir()).glob(plugin))))
        pipeline.apply_autoscheduler(
            TARGET, hl.AutoschedulerParams(scheduler, {"parallelism": "1"})
        )
    pipeline.compile_to_static_library(stem, inputs, "kernel", TARGET)
    Path(f"{stem}.c").write_text(caller(f"{Path(stem).name}.h", shapes))


if __name__ == "__main__":
    main(*sys.argv[1:])
