#!/usr/bin/env python3
"""Export a Hugging Face model, with its weights, as linalg on tensors at batch 1.

usage: export.py MODEL STEM

Writes STEM.mlir, whose function is @model, and for each trial T of 0, 1 and 2 the arguments
STEM.T.input0.npy, STEM.T.input1.npy, ... and PyTorch's answer STEM.T.output.npy.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

TOKENS = 128
TRIALS = 3

Inputs = tuple[torch.Tensor, ...]
Model = tuple[torch.nn.Module, Callable[[int], Inputs]]  # and how to draw a trial's inputs


class FirstOutput(torch.nn.Module):
    """A transformers model as a function from tensors to its logits or last hidden state."""

    def __init__(self, model: torch.nn.Module, *names: str) -> None:
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.model(**dict(zip(self.names, inputs, strict=True)))[0]


def load_timm(name: str) -> Model:
    import timm

    model = timm.create_model(f"hf_hub:{name}", pretrained=True)
    return model, lambda _: (torch.randn(1, *model.pretrained_cfg["input_size"]),)


def load_transformers(name: str) -> Model:
    import transformers

    config = transformers.AutoConfig.from_pretrained(name)
    config.use_cache = False
    kind = config.architectures[0]
    model = getattr(transformers, kind).from_pretrained(name, config=config, dtype=torch.float32)

    def image(_: int) -> Inputs:
        size = getattr(config, "image_size", 224)
        return (torch.randn(1, config.num_channels, size, size),)

    # Even a causal model gets a mask: without one it looks for packed sequences, with a
    # cumulative sum that torch-mlir does not lower to linalg.
    def tokens(trial: int) -> Inputs:
        is_text = torch.arange(TOKENS) < TOKENS - 37 * trial
        return torch.randint(config.vocab_size, (1, TOKENS)), is_text.long()[None]

    if model.main_input_name == "pixel_values":
        return FirstOutput(model, "pixel_values"), image
    return FirstOutput(model, "input_ids", "attention_mask"), tokens


def load(name: str) -> tuple[torch.nn.Module, list[Inputs]]:
    """The model, ready for inference, and the inputs of each trial."""
    model, draw = (load_timm if name.startswith("timm/") else load_transformers)(name)
    torch.manual_seed(0)
    return model.eval().requires_grad_(False), [draw(trial) for trial in range(TRIALS)]


def export(name: str, stem: str) -> None:
    from torch_mlir import fx

    model, trials = load(name)
    for layer in model.modules():  # torch-mlir finds only the buffers that a checkpoint would hold
        for key, buffer in list(layer.named_buffers(recurse=False)):
            layer.register_buffer(key, buffer, persistent=True)
    for trial, inputs in enumerate(trials):
        for position, tensor in enumerate(inputs):
            np.save(f"{stem}.{trial}.input{position}.npy", tensor.numpy())
        np.save(f"{stem}.{trial}.output.npy", model(*inputs).contiguous().numpy())
    module = fx.export_and_import(
        model, *trials[0], output_type="linalg-on-tensors", func_name="model"
    )
    Path(f"{stem}.mlir").write_text(str(module))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    export(sys.argv[1], sys.argv[2])
