BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES = yaml-0.1 libxxhash

ALL_CFLAGS = -std=c11 -D_XOPEN_SOURCE=700 -Wall -Wextra -ffp-contract=off -Ilib $(CFLAGS)
LDLIBS := $(shell pkg-config --libs $(PACKAGES)) -lm

LIB_SOURCES := $(sort $(shell find lib -name '*.c'))
LIB_OBJECTS = $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/share.o
PROGRAMS = $(patsubst filters/%.c,$(BUILD)/bin/%,$(wildcard filters/*.c))
SHARED_FILES := $(sort $(shell find share -type f))

all: $(BUILD)/libir.a $(PROGRAMS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/share.c: lib/support/embed.sh $(SHARED_FILES)
	@mkdir -p $(@D)
	sh $^ >$@

$(BUILD)/obj/share.o: $(BUILD)/share.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -c $< -o $@

# Objects in different folders share base names, so they are appended, never replaced.
$(BUILD)/libir.a: $(LIB_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/filters/%.o $(BUILD)/libir.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

clean:
	rm -rf $(BUILD)

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:
-include $(LIB_OBJECTS:.o=.d)
