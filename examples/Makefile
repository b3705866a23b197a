# One rule per kernel. `make` writes and compiles the C; `make check` compares each transformed
# kernel, compiled, with its source.
OUT ?= ../build/examples
BIN ?= ../build/bin
CFLAGS ?= -O2
export PATH := $(abspath $(BIN)):$(PATH)

# Each has its transformed IR in $(OUT)/NAME.mlir, and names its source under check-NAME.
KERNELS = dense stepwise levels packed-matmul im2col winograd

all: $(KERNELS:%=$(OUT)/%.o) $(OUT)/matmul.o

# The planner does everything.
$(OUT)/matmul.c: matmul.mlir | $(OUT)
	ir-compile $< -o $@ --header $(@:.c=.h)

# The core filters with no options.
$(OUT)/dense.mlir: dense.mlir | $(OUT)
	ir-tile $< | ir-fuse | ir-pad | ir-vectorize | ir-lower-vector -o $@
check-dense: dense.mlir

# The same filters, each with an option file.
$(OUT)/stepwise.mlir: matmul.mlir $(wildcard options/*.yaml) | $(OUT)
	ir-tile -c options/tile.yaml $< | ir-fuse -c options/fuse.yaml | ir-pad -c options/pad.yaml | \
	    ir-vectorize -c options/vectorize.yaml | ir-lower-vector -c options/lower-vector.yaml -o $@
$(OUT)/stepwise.c: EMIT_FLAGS = -c options/emit-c.yaml
check-stepwise: matmul.mlir

# One schedule tiles for memory, each cache and the registers in turn.
$(OUT)/levels.mlir: matmul.mlir levels.yaml | $(OUT)
	ir-compile -c levels.yaml --print-ir $< -o $@
check-levels: matmul.mlir

# The caller says which worker it is, and the kernel computes that worker's rows.
$(OUT)/share.mlir: share.mlir | $(OUT)
	ir-tile --op linalg.matmul --sizes 6 --procs workers --proc-ids worker $< | \
	    ir-vectorize | ir-lower-vector -o $@
$(OUT)/share: share-caller.c $(OUT)/share.o
	$(CC) $(CFLAGS) -pthread -I$(OUT) $^ -o $@ -lm
check-share: $(OUT)/share
	$<
check: check-share
.PHONY: check-share

# A schedule that packs both operands for its tile nest.
$(OUT)/packed-matmul.mlir: matmul.mlir packed-matmul.yaml | $(OUT)
	ir-compile -c packed-matmul.yaml --print-ir $< -o $@
check-packed-matmul: matmul.mlir

# One convolution by two algorithms, each a band of rows at a time.
$(OUT)/im2col.mlir $(OUT)/winograd.mlir: $(OUT)/%.mlir: conv.mlir %.yaml | $(OUT)
	ir-compile -c $*.yaml --print-ir $< -o $@
check-im2col check-winograd: conv.mlir

$(OUT)/%.c: $(OUT)/%.mlir
	ir-emit-c $(EMIT_FLAGS) $< -o $@ --header $(@:.c=.h)

$(OUT)/%.o: $(OUT)/%.c
	$(CC) $(CFLAGS) -c $< -o $@

check: $(KERNELS:%=check-%)

$(KERNELS:%=check-%): check-%: $(OUT)/%.mlir
	ir-check --native $(filter-out $<,$^) $< >/dev/null

$(OUT):
	mkdir -p $@

.PHONY: all check $(KERNELS:%=check-%)
.SECONDARY:
