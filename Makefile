# all         the programs in $(BUILD)/bin, and $(BUILD)/libir.a
# deps        install missing packages with the system's package manager
# demo        compile examples/dense.mlir through the filters, check it and time it
# test        the bats suite; TESTS=FILE... runs part of it
# test-sanitized, test-mlir, conformance CORPUS=DIR, fuzz, lint, bench, install, clean
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
TESTS ?= $(wildcard test/*.bats)
export BUILD CC PKG_CONFIG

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
SHARED_FILES := $(sort $(shell find share -type f ! -name '.*' ! -name '*~'))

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

test: all
	@test/run $(TESTS)

test-sanitized: packages
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)'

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

lint: packages
	@.ci/packages check lint
	@.ci/lint $(BASE_CFLAGS)

# test/bench/run says what SEED, ROWS, TARGET and PEERS do.
bench: all
	@.ci/packages check bench
	@test/bench/run

demo: all
	@test/bench/demo

install: all
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 $(PROGRAMS) "$(DESTDIR)$(PREFIX)/bin"
	for page in man/*.[1-9]; do \
	    folder="$(DESTDIR)$(PREFIX)/share/man/man$${page##*.}"; \
	    install -d "$$folder" && install -m 644 "$$page" "$$folder" || exit; \
	done

clean:
	rm -rf $(BUILD)

.PHONY: all deps packages test test-sanitized test-mlir conformance fuzz lint bench demo install clean
.DELETE_ON_ERROR:
-include $(LIB_OBJECTS:.o=.d) $(FILTER_OBJECTS:.o=.d)
