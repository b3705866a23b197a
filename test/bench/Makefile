# Builds the harness and the peers' plugins into $(OUT), for `run` and `demo`.
# The user's CC and CFLAGS are for our kernels alone: the peers are always built the same way.
PEER_CC ?= $(if $(shell command -v gcc),gcc,cc)
COMPILE = $(PEER_CC) -std=gnu11 -Wall -Wextra -O3 -march=native -fPIC
HEADERS = harness/bench.h harness/plain.h Makefile
HARNESS = $(addprefix harness/,main.c problem.c race.c peak.c) $(OUT)/compose.o $(HEADERS)
comma = ,
space = $() $()
rest = $(wordlist 2,9,$1)

$(OUT)/harness: $(HARNESS)
	$(COMPILE) -rdynamic $(filter %.c %.o,$^) -ldl -lm -o $@

$(OUT)/harness.so: $(HARNESS)
	$(COMPILE) -shared $(filter %.c %.o,$^) -ldl -lm -o $@

# Linking with -ffast-math would make the whole process flush subnormals, so it only compiles.
$(OUT)/compose.o: harness/compose.c $(HEADERS)
	$(COMPILE) -ffast-math -c $< -o $@

# loops-GEMM_TA-32-32-32.so. OPENMP is the flag for it, in a folder of builds with threads.
$(OUT)/loops-%.so: row = $(subst -, ,$*)
$(OUT)/loops-%.so: kind = $(subst _, ,$(firstword $(row)))
$(OUT)/loops-%.so: peers/loops.c $(HEADERS)
	$(COMPILE) $(OPENMP) -ffast-math -DROW_FAMILY=$(firstword $(kind)) \
	    -DROW_TRAITS='0 $(addprefix |,$(call rest,$(kind)))' \
	    -DROW_DIMS=$(subst $(space),$(comma),$(call rest,$(row))) -c $< -o $@.o
	$(COMPILE) $(OPENMP) -shared $@.o -lm -o $@
	rm $@.o

# PEER_FLAGS says where the library is and links it.
$(OUT)/peer-%.so: $(wildcard peers/*.c) $(HEADERS)
	$(COMPILE) -shared peers/$(firstword $(subst -, ,$*)).c $(PEER_FLAGS) -ldl -lm -o $@

.DELETE_ON_ERROR:
