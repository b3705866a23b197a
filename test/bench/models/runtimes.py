"""The peers that run a whole model. Each enters every promising way it has, built once and kept."""

import copy
import functools
import importlib.util
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import iree_peer
import numpy as np
from settings import ROOT, THREADS

Arrays = list[Any]


class Model(NamedTuple):
    name: str
    stem: Path

    def file(self, suffix: str) -> Path:
        return Path(f"{self.stem}.{suffix}")

    def inputs(self, trial: int) -> Arrays:
        files = self.stem.parent.glob(f"{self.stem.name}.{trial}.input*.npy")
        return [np.load(file) for file in sorted(files)]

    def is_of_images(self) -> bool:
        return bool(self.inputs(0)[0].ndim == 4)


class Call(NamedTuple):
    """A model that has its inputs: `run` is what is timed, and `output` then gives the result."""

    run: Callable[[], object]
    output: Callable[[], Any]


class Way(NamedTuple):
    runtime: str
    name: str
    bind: Callable[[Arrays], Call]


def cached(file: Path, build: Callable[[Path], object]) -> bool:
    """Whether the file could be built, now or before. A failure is kept too, with its reason."""
    failure, partial = Path(f"{file}.failed"), file.with_name(f"partial-{file.name}")
    if not file.exists() and not failure.exists():
        print(f"building {file.name}", file=sys.stderr, flush=True)
        try:
            build(partial)
            partial.rename(file)
        except Exception as error:  # each of these tools has errors of its own
            detail = error.stderr if isinstance(error, subprocess.CalledProcessError) else b""
            failure.write_text(f"{error}\n{(detail or b'').decode()}")
    if not file.exists():
        print(f"NOT BUILT: see {failure}, and delete it to try again", flush=True)
    return file.exists()


@functools.cache
def module_of(model: Model) -> tuple[Any, Any]:
    """PyTorch's module, and inputs for it."""
    sys.path.append(str(ROOT / "examples" / "model"))
    import export

    module, trials = export.load(model.name)
    return module, trials[0]


def onnx_way(name: str, file: Path) -> Way:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])

    def bind(inputs: Arrays) -> Call:
        binding = session.io_binding()
        for argument, array in zip(session.get_inputs(), inputs, strict=True):
            binding.bind_cpu_input(argument.name, array)
        binding.bind_output(session.get_outputs()[0].name)
        run = functools.partial(session.run_with_iobinding, binding)
        return Call(run, lambda: binding.copy_outputs_to_cpu()[0])

    return Way("ONNX Runtime", name, bind)


def export_onnx(model: Model, opset: int, file: Path) -> None:
    import torch

    options = {"opset_version": opset, "external_data": False, "verbose": False}
    torch.onnx.export(*module_of(model), file, **options)


def fuse_transformer(source: Path, file: Path) -> None:
    from onnxruntime.transformers.optimizer import optimize_model

    optimize_model(str(source), opt_level=0).save_model_to_file(str(file))


def onnx_ways(model: Model) -> Iterator[Way]:
    """Opset 23 has attention as one op."""
    is_transformer = not model.name.startswith("timm/")
    for opset in (20, 23) if is_transformer else (20,):
        plain, fused = model.file(f"{opset}.onnx"), model.file(f"{opset}.fused.onnx")
        if cached(plain, functools.partial(export_onnx, model, opset)):
            yield onnx_way(f"opset {opset}", plain)
            if is_transformer and cached(fused, functools.partial(fuse_transformer, plain)):
                yield onnx_way(f"opset {opset}, fused", fused)


def iree_way(name: str, file: Path) -> Way:
    function = iree_peer.Function(file, "model", THREADS)

    def bind(inputs: Arrays) -> Call:
        function.set_inputs(inputs)
        return Call(function.run, function.output)

    return Way("IREE", name, bind)


def iree_ways(model: Model) -> Iterator[Way]:
    for name, flags in iree_peer.flag_sets(model.is_of_images(), THREADS).items():
        file = model.file(f"{name}-{THREADS}.vmfb")
        if cached(file, functools.partial(iree_peer.compile_file, model.file("mlir"), flags)):
            yield iree_way(name, file)


def torch_way(name: str, function: Any) -> Way:
    import torch

    def bind(inputs: Arrays) -> Call:
        run = functools.partial(function, *map(torch.from_numpy, inputs))
        return Call(run, lambda: run().numpy())

    return Way("PyTorch", name, bind)


def torch_ways(model: Model) -> Iterator[Way]:
    import torch
    import torch._inductor

    def compile_ahead(file: Path) -> None:
        with torch._inductor.config.patch(freezing=True):
            program = torch.export.export(*module_of(model))
            torch._inductor.aoti_compile_and_package(program, package_path=str(file))

    torch.set_num_threads(THREADS)
    torch.set_grad_enabled(False)
    yield torch_way("eager", module_of(model)[0])
    if model.is_of_images():
        last = torch.channels_last
        turned = copy.deepcopy(module_of(model)[0]).to(memory_format=last)
        yield torch_way("eager, channels last", lambda x: turned(x.contiguous(memory_format=last)))
    if cached(file := model.file(f"inductor-{THREADS}.pt2"), compile_ahead):
        yield torch_way("Inductor", torch._inductor.aoti_load_package(str(file)))


# Name, the module that it needs, and its ways.
RUNTIMES = [
    ("ONNX Runtime", "onnxruntime", onnx_ways),
    ("IREE", "iree", iree_ways),
    ("PyTorch", "torch", torch_ways),
]


def peer_ways(model: Model) -> list[Way]:
    found = (ways for _, module, ways in RUNTIMES if importlib.util.find_spec(module))
    return [way for ways in found for way in ways(model)]
