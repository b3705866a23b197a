"""IREE on the host processor: its promising sets of flags, and calls with little Python."""

import subprocess
from pathlib import Path
from typing import Any

from settings import PYTHON

HOST = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    "--iree-llvmcpu-stack-allocation-limit=131072",  # a layer normalisation passes the default
]
TILED = ["--iree-opt-data-tiling", "--iree-llvmcpu-enable-ukernels=all"]
CHANNELS_LAST = "builtin.module(iree-preprocessing-convert-conv-to-channels-last)"


def flag_sets(has_convolutions: bool, threads: int) -> dict[str, list[str]]:
    """No one set is the best for every program, so each is raced."""
    sets: dict[str, list[str]] = {"plain": [], "tiled": TILED}
    if has_convolutions:
        sets["im2col"] = [*TILED, "--iree-global-opt-use-im2col-for-convs"]
        sets["nhwc"] = [*TILED, f"--iree-preprocessing-pass-pipeline={CHANNELS_LAST}"]
    common = [*HOST, f"--iree-llvmcpu-number-of-threads={threads}"]
    return {name: [*common, *flags] for name, flags in sets.items()}


def compile_file(source: Path, flags: list[str], module: Path) -> None:
    compiler = [PYTHON, "-m", "iree.compiler.tools.scripts.iree_compile"]
    subprocess.run([*compiler, *flags, source, "-o", module], check=True, capture_output=True)


class Function:
    """Its inputs stay on the device, and so does its result until it is asked for."""

    def __init__(self, module: Path, name: str, threads: int) -> None:
        import iree.runtime as rt

        rt.flags.parse_flags(f"--task_topology_group_count={threads}")
        config = rt.Config("local-task" if threads > 1 else "local-sync")
        loaded = rt.VmModule.mmap(config.vm_instance, str(module))
        self.runtime, self.device = rt, config.device
        self.context = rt.VmContext(config.vm_instance, [*config.default_vm_modules, loaded])
        self.function = loaded.lookup_function(name)
        self.results = rt.VmVariantList(1)

    def set_inputs(self, inputs: list[Any]) -> None:
        self.arguments = self.runtime.VmVariantList(len(inputs))
        for array in inputs:
            self.arguments.push_ref(self.runtime.asdevicearray(self.device, array)._buffer_view)

    def run(self) -> None:
        self.context.invoke(self.function, self.arguments, self.results)

    def output(self) -> Any:
        view = self.results.get_as_object(0, self.runtime.HalBufferView)
        return self.runtime.DeviceArray(self.device, view).to_host()
