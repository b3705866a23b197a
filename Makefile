# all         the programs in $(BUILD)/bin, and $(BUILD)/libir.a
# deps        install missing packages with the system's package manager
# demo        compile examples/dense.mlir through the filters, check it and time it
# test        the bats suite; TESTS=FILE... runs part of it
# install     into $(DESTDIR)$(PREFIX), which uninstall undoes
# dist        the source as $(BUILD)/ir-VERSION.tar.gz
# test-sanitized, test-mlir, conformance CORPUS=DIR, fuzz, fuzz-readers, lint, bench,
# bench-models, clean
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
TESTS ?= $(wildcard test/*.bats)
export BUILD CC DESTDIR PKG_CONFIG PREFIX

# Asked once, and only when a recipe needs the answer: `deps` may be about to install them.
PACKAGES = yaml-0.1 libxxhash
ask_once = $(eval $1 := $$(shell $(PKG_CONFIG) $2 $(PACKAGES) 2>/dev/null))$($1)
PACKAGE_CFLAGS = $(call ask_once,PACKAGE_CFLAGS,--cflags)
PACKAGE_LIBS = $(call ask_once,PACKAGE_LIBS,--libs)

# Folding and the interpreter must round as written, on every compiler.
BASE_CFLAGS = -std=c11 -D_XOPEN_SOURCE=700 -Wall -Wextra -ffp-contract=off -Ilib $(PACKAGE_CFLAGS)
COMPILE = $(CC) $(BASE_CFLAGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS)
LIBS = $(PACKAGE_LIBS) $(LDLIBS) -lm
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all

LIB_SOURCES := $(sort $(shell find lib -name '*.c'))
LIB_OBJECTS = $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/share.o
FILTER_OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard filters/*.c))
PROGRAMS = $(FILTER_OBJECTS:$(BUILD)/obj/filters/%.o=$(BUILD)/bin/%)
READERS = $(patsubst test/fuzz/readers/%.c,%,$(wildcard test/fuzz/readers/*.c))
FUZZERS = $(READERS:%=$(BUILD)/bin/fuzz-%)
# These two folders are installed as files; the rest of share/ is built into the library.
SHARED_FILES := $(filter-out share/make/% share/completion/%, \
    $(sort $(shell find share -type f ! -name '.*' ! -name '*~')))

all: $(BUILD)/libir.a $(PROGRAMS)

deps:
	@.ci/packages install build test

# Everything that is built waits for this, and this for `deps` when that is asked for.
packages: $(filter deps,$(MAKECMDGOALS))
	@.ci/packages check build

ifneq ($(filter clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

# A stamp changes when its text does, so other flags or a deleted file rebuild what they affect.
STAMP_compile = $(COMPILE)
STAMP_link = $(LINK) $(LIBS)
STAMP_sources = $(LIB_SOURCES)
STAMP_share = $(SHARED_FILES)
$(addprefix $(BUILD)/stamp/,compile link sources share): packages
	@mkdir -p $(@D)
	@text='$(subst ','\'',$(STAMP_$(@F)))'; \
	printf '%s\n' "$$text" | cmp -s - $@ || printf '%s\n' "$$text" >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/stamp/compile
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/share.c: lib/support/embed.sh $(SHARED_FILES) $(BUILD)/stamp/share
	@sh $< $(SHARED_FILES) >$@

$(BUILD)/obj/share.o: $(BUILD)/share.c $(BUILD)/stamp/compile
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

# Objects in different folders share base names, so they are appended, never replaced.
$(BUILD)/libir.a: $(LIB_OBJECTS) $(BUILD)/stamp/sources
	@rm -f $@
	@$(AR) qcs $@ $(LIB_OBJECTS)

$(PROGRAMS): $(BUILD)/bin/%: $(BUILD)/obj/filters/%.o $(BUILD)/libir.a $(BUILD)/stamp/link
	@mkdir -p $(@D)
	$(LINK) $< $(BUILD)/libir.a $(LIBS) -o $@

$(FUZZERS): $(BUILD)/bin/fuzz-%: $(BUILD)/obj/test/fuzz/readers/%.o $(BUILD)/libir.a $(BUILD)/stamp/link
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $< $(BUILD)/libir.a $(LIBS) -o $@

test: all
	@test/run $(TESTS)

# The tests that are left out check the Makefile and the manual, not the programs.
test-sanitized: packages
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g1 $(SANITIZERS)' \
	    TESTS='$(filter-out test/make.bats test/manual.bats,$(TESTS))'

test-mlir: all
	@.ci/packages check mlir
	@test/run $(wildcard test/mlir/*.bats)

conformance: all
	@test -n "$(CORPUS)" || { echo 'usage: make conformance CORPUS=DIR' >&2; exit 2; }
	@PATH="$(abspath $(BUILD))/bin:$$PATH" test/conformance "$(CORPUS)"

# SEED=N and CASES=N choose the run; FUZZ_FLAGS go to the tester, whose --help lists them.
fuzz: all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" python3 test/fuzz/differential.py \
	    --seed $(or $(SEED),1) --cases $(or $(CASES),20000) $(FUZZ_FLAGS)

# libFuzzer on each of READERS (ir, options and npy) for FUZZ_SECONDS.
FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
fuzz-readers: fuzzers
	@test/fuzz/readers/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(READERS)

fuzzers: packages
	@.ci/packages check fuzz
	@$(MAKE) --no-print-directory $(READERS:%=$(BUILD)/fuzz/bin/fuzz-%) BUILD=$(BUILD)/fuzz \
	    CC='$(FUZZ_CC)' CFLAGS='-O1 -g1 $(SANITIZERS) -fsanitize=fuzzer-no-link'

lint: packages
	@.ci/packages check lint
	@.ci/lint $(BASE_CFLAGS)

# test/bench/README.md says what TABLES, ROWS, SEED, PEERS and the other variables do.
bench: all
	@.ci/packages check bench
	@test/bench/run

bench-models: all
	@test/bench/models/run

demo: all
	@test/bench/demo

install: all
install uninstall dist:
	@share/make/release.sh $@

clean:
	rm -rf $(BUILD)

.PHONY: all deps packages test test-sanitized test-mlir conformance fuzz fuzz-readers fuzzers
.PHONY: lint bench bench-models demo install uninstall dist clean
.DELETE_ON_ERROR:
-include $(LIB_OBJECTS:.o=.d) $(FILTER_OBJECTS:.o=.d) $(READERS:%=$(BUILD)/obj/test/fuzz/readers/%.d)
