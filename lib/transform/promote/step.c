#include <string.h>

#include "dialect/ops.h"
#include "support/intern.h"
#include "transform/promote/promote.h"

typedef struct {
    Ints operands, full_tiles;
    bool full_tiles_default, alloca;
    int64_t alignment, memory_space;
    Strings mapping;
} PromoteOptions;

static const Option options[] = {
    OPTION(PromoteOptions, operands, INTS, "operands to copy (default: every subview)"),
    OPTION(PromoteOptions, full_tiles, FLAGS,
           "per operand, use the whole bounding buffer, with a neutral border"),
    OPTION(PromoteOptions, full_tiles_default, FLAG, "the same for operands past that list"),
    OPTION(PromoteOptions, alloca, FLAG, "put the buffers on the stack"),
    OPTION(PromoteOptions, alignment, INT, "alignment of the buffers in bytes"),
    OPTION(PromoteOptions, memory_space, INT, "memory space of the buffers"),
    OPTION(PromoteOptions, mapping, STRINGS, "put the buffers in workgroup or private memory",
           .value_name = "SPACE"),
    {0},
};

/* The word alone, or as in #gpu.memory_space<word>. */
static bool maps_to(const PromoteOptions *chosen, const char *word)
{
    const char *text = chosen->mapping.count == 1 ? chosen->mapping.at[0] : "";
    return !strcmp(text, word) || !strcmp(text, formatted("#gpu.memory_space<%s>", word)) ||
           !strcmp(text, formatted("#gpu.address_space<%s>", word));
}

static bool check(const void *given, Diagnostic *error)
{
    const PromoteOptions *chosen = given;
    int64_t alignment = chosen->alignment;
    if (alignment != UNSET &&
        (!alignment || alignment > INT32_MAX || (alignment & (alignment - 1))))
        return fail(error, NULL, "alignment is a power of two below 2^31");
    if (!chosen->mapping.count)
        return true;
    if (!maps_to(chosen, "workgroup") && !maps_to(chosen, "private"))
        return fail(error, NULL, "mapping is one of workgroup and private");
    return chosen->memory_space == UNSET ||
           fail(error, NULL, "mapping names a memory space; leave out memory-space");
}

static Attr *memory_space_of(const PromoteOptions *chosen)
{
    if (!chosen->mapping.count)
        return chosen->memory_space > 0 ? i64_attr(chosen->memory_space) : NULL;
    const char *text = maps_to(chosen, "private") ? "#gpu.address_space<private>"
                                                  : "#gpu.address_space<workgroup>";
    return attr_intern((struct AttrData){.kind = ATTR_OPAQUE, .text = intern_string(text)});
}

static bool apply(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const PromoteOptions *chosen = given;
    Promotion how = {.operands = chosen->operands,
                     .full_tiles = chosen->full_tiles,
                     .full_tiles_default = chosen->full_tiles_default,
                     .on_stack = chosen->alloca || maps_to(chosen, "private"),
                     .alignment = chosen->alignment == UNSET ? 0 : chosen->alignment,
                     .memory_space = memory_space_of(chosen)};
    return expect_structured(op, why) && promote_operands(context, op, how, &(Promoted){0}, why);
}

static const Row rows[] = {
    {"operands", "operands full-tiles full-tiles-default alloca alignment memory-space mapping",
     .wants = wants_structured, .apply = apply},
    {0},
};

const Step promote_step = {
    .name = "promote",
    .summary = "copy memref operands to dense local buffers",
    .options = options,
    .options_size = sizeof(PromoteOptions),
    .check = check,
    .rows = rows,
};
