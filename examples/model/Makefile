# From the name of a Hugging Face model to a C program that runs it and checks it against PyTorch:
#
#     pip install torch torch-mlir timm transformers
#     make MODEL=sentence-transformers/all-MiniLM-L6-v2
#     make IRFLAGS='--fp fast --threads 2' CFLAGS='-O2 -fopenmp'
#
# What you would ship is model.c, model.h and model.weights, in $(OUT).
MODEL ?= timm/resnet18.a1_in1k
OUT ?= ../../build/examples/$(notdir $(MODEL))
BIN ?= ../../build/bin
PYTHON ?= python3
CFLAGS ?= -O2
export PATH := $(abspath $(BIN)):$(PATH)

check: $(OUT)/main
	@for trial in 0 1 2; do \
	    $< $(OUT)/model.weights $(OUT)/model.$$trial.input*.npy $(OUT)/model.$$trial.output.npy || exit; \
	done

$(OUT)/model.mlir:
	@mkdir -p $(@D)
	$(PYTHON) export.py $(MODEL) $(OUT)/model

# The flags are kept in a file that changes when they do.
$(OUT)/flags: force
	@mkdir -p $(@D)
	@echo $(IRFLAGS) $(CC) $(CFLAGS) | cmp -s - $@ || echo $(IRFLAGS) $(CC) $(CFLAGS) >$@

$(OUT)/model.c: $(OUT)/model.mlir $(OUT)/flags $(wildcard $(BIN)/ir-compile)
	ir-compile $(IRFLAGS) $< -o $@ --header $(OUT)/model.h --weights $(OUT)/model.weights

$(OUT)/main: main.c $(OUT)/model.c
	$(CC) $(CFLAGS) -DINPUTS=$$(($$(ls $(OUT)/model.0.input*.npy | wc -l))) -I$(OUT) $^ -lm -o $@

.PHONY: check force
.DELETE_ON_ERROR:
