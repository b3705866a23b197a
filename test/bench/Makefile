# Builds the harness and the peers' plugins into $(OUT), for `run` and `demo`.
# The user's CC and CFLAGS are for our kernels alone: the peers are always built the same way.
PEER_CC ?= $(if $(shell command -v gcc),gcc,cc)
COMPILE = $(PEER_CC) -std=gnu11 -Wall -Wextra -O3 -march=native -fPIC
HEADERS = harness/bench.h harness/plain.h Makefile
comma = ,
space = $() $()

$(OUT)/harness: harness/main.c harness/problem.c harness/peak.c $(OUT)/compose.o $(HEADERS)
	$(COMPILE) -rdynamic $(filter %.c %.o,$^) -ldl -lm -o $@

# Linking with -ffast-math would make the whole process flush subnormals, so it only compiles.
$(OUT)/compose.o: harness/compose.c $(HEADERS)
	$(COMPILE) -ffast-math -c $< -o $@

# loops-GEMM-32-32-32.so
$(OUT)/loops-%.so: row = $(subst -, ,$*)
$(OUT)/loops-%.so: peers/loops.c $(HEADERS)
	$(COMPILE) -ffast-math -DROW_FAMILY=$(firstword $(row)) \
	    -DROW_DIMS=$(subst $(space),$(comma),$(wordlist 2,6,$(row))) -c $< -o $@.o
	$(COMPILE) -shared $@.o -lm -o $@
	rm $@.o

# PEER_FLAGS says where the library is and links it.
$(OUT)/peer-%.so: $(wildcard peers/*.c) $(HEADERS)
	$(COMPILE) -shared peers/$(firstword $(subst -, ,$*)).c $(PEER_FLAGS) -ldl -lm -o $@

.DELETE_ON_ERROR:
