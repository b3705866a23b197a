#include <ctype.h>
#include <string.h>

#include "support/integer.h"
#include "transform/common/sizes.h"
#include "transform/common/tags.h"
#include "transform/split/reduction.h"
#include "transform/split/split.h"

typedef struct {
    int64_t dim;
    const char *at;
    Strings chunks;
    int64_t factor, insert_dim;
    bool inner_parallel, scaling, use_alloc;
} SplitOptions;

static const Option options[] = {
    OPTION(SplitOptions, dim, INT, "the loop to split, 0 for the outermost"),
    OPTION(SplitOptions, at, STRING,
           "where the second op starts (default: after the last whole vector of the last parallel "
           "loop)",
           .value_name = "SIZE"),
    OPTION(SplitOptions, chunks, SIZES, "make an op of each of these sizes, and one for the rest"),
    OPTION(SplitOptions, factor, INT, "split a reduction into this many partial results"),
    OPTION(SplitOptions, insert_dim, INT, "the dim along which the partial results lie",
           .fallback = "0"),
    OPTION(SplitOptions, inner_parallel, FLAG, "deal neighbouring elements to different results"),
    OPTION(SplitOptions, scaling, FLAG,
           "reshape nothing, and make a partial result of every 'factor' elements"),
    OPTION(SplitOptions, use_alloc, FLAG, "keep partial results in a bufferization.alloc_tensor"),
    {0},
};

static bool check(const void *given, Diagnostic *error)
{
    const SplitOptions *chosen = given;
    for (int i = 0; i < chosen->chunks.count; i++)
        if (!chosen->chunks.at[i][strspn(chosen->chunks.at[i], "0")])
            return fail(error, NULL, "each of 'chunks' must be at least 1");
    if (chosen->at &&
        (!*chosen->at || *chosen->at == '-' ||
         (isdigit((unsigned char)*chosen->at) && chosen->at[strspn(chosen->at, "0123456789")])))
        return fail(error, NULL, "'at' takes a number that is not negative or a value's name");
    if (chosen->at && chosen->dim == UNSET)
        return fail(error, NULL, "'at' needs the option 'dim'");
    if (chosen->dim != UNSET && !chosen->at && !chosen->chunks.count && chosen->factor == UNSET)
        return fail(error, NULL, "'dim' needs one of the options 'at', 'chunks' and 'factor'");
    return chosen->factor || fail(error, NULL, "'factor' must be at least 1");
}

static bool split_with_tail(const Context *context, Op *op, int64_t dim, Exprs chunks,
                            Diagnostic *why)
{
    Ops parts;
    if (!split_op(context, op, dim, chunks, &parts, why))
        return false;
    if (LAST(parts) && LAST(parts) != op)
        tag_as_tail(LAST(parts));
    return true;
}

static bool split_whole_vectors(const Context *context, Op *op, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    int dim = s.num_loops - 1;
    while (dim >= 0 && is_reduction(&s, dim))
        dim--;
    if (dim < 0 || !s.num_inits)
        return refuse(why, op, "it has no parallel loop; give 'dim' and 'at'");
    int64_t lanes = target_lanes(context->target, body_type(structured_init(&s, 0)->type));
    Expr *point = whole_multiples(loop_extents(&s).at[dim], max_int(lanes, 1));
    return split_with_tail(context, op, dim, EXPRS(point), why);
}

static bool apply_chunks(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const SplitOptions *chosen = given;
    Strings written = chosen->at ? LIST(Strings, const char *, chosen->at) : chosen->chunks;
    if (!written.count)
        return split_whole_vectors(context, op, why);
    Exprs chunks;
    return resolve_sizes(op, written, written.count, 0, &chunks, why) &&
           split_with_tail(context, op, chosen->dim, chunks, why);
}

static bool apply_reduction(const Context *context, Op *op, const void *given, Diagnostic *why)
{
    const SplitOptions *chosen = given;
    ReductionSplit how = {.dim = chosen->dim,
                          .factor = chosen->factor,
                          .insert_dim = chosen->insert_dim,
                          .inner_parallel = chosen->inner_parallel,
                          .scaling = chosen->scaling,
                          .use_alloc = chosen->use_alloc};
    SplitReduction made;
    if (!split_reduction(context, op, how, &made, why))
        return false;
    if (made.rest)
        tag_as_tail(made.rest);
    return true;
}

static const Row rows[] = {
    {"at", "dim at", .wants = wants_structured, .apply = apply_chunks},
    {"multiway", "dim! chunks!", .wants = wants_structured, .apply = apply_chunks},
    {"reduction", "factor! dim insert-dim inner-parallel scaling use-alloc",
     .wants = wants_structured, .apply = apply_reduction},
    {0},
};

const Step split_step = {
    .name = "split",
    .summary = "cut structured ops in parts along a loop, or reductions into partial results",
    .options = options,
    .options_size = sizeof(SplitOptions),
    .rows = rows,
    .check = check,
};
