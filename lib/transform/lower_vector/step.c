/* The rows: each stage alone, and `all`, which runs several and then the lowering to registers. */
#include <string.h>

#include "transform/canonicalize/simplify.h"
#include "transform/lower_vector/lower_vector.h"
#include "transform/lower_vector/stages/stages.h"

static const Option options[] = {
    OPTION(Strategies, stages, STRINGS, "run only these rows, in turn, until nothing changes"),
    OPTION(Strategies, contract, CHOICE, "what a contraction becomes (default: outerproduct)",
           CHOICES("outerproduct", "dot", "matmul", "parallel-arith")),
    OPTION(Strategies, skip_rhs_dim0, INT, "leave contractions whose rhs has this first extent"),
    OPTION(Strategies, transpose, CHOICE, "what a transpose becomes (default: eltwise)",
           CHOICES("eltwise", "shuffle", "flat")),
    OPTION(Strategies, avx2_4x8, FLAG, "transpose 4x8 of f32 by a network of shuffles"),
    OPTION(Strategies, avx2_8x8, FLAG, "the same for 8x8"),
    OPTION(Strategies, multi_reduction, CHOICE,
           "which dims of a reduction go last (default: inner-parallel)",
           CHOICES("inner-parallel", "inner-reduction")),
    OPTION(Strategies, rules, YAML, "native shapes to unroll to, as [{ops: [...], shape: [...]}]"),
    OPTION(Strategies, max_rank, INT, "the most dims of a load or a transfer (default: 1)"),
    OPTION(Strategies, split, CHOICE, "the slow path of a split transfer (default: linalg-copy)",
           CHOICES("linalg-copy", "vector-transfer", "force-in-bounds")),
    OPTION(Strategies, full_unroll, FLAG, "make a transfer's rows one by one, without a loop"),
    OPTION(Strategies, lower_tensors, FLAG, "also make loops of transfers on tensors"),
    {0},
};

static const struct {
    const Stage *stage;
    Row row;
} known[] = {
#define STAGE(id, ...) {&id##_stage, {__VA_ARGS__, .apply = NULL}},
#include "transform/lower_vector/stages/stages.def"
#undef STAGE
};

static const Stage *stage_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(known); i++)
        if (!strcmp(known[i].stage->name, name))
            return known[i].stage;
    return NULL;
}

static bool sets_any(const Strategies *how, const char *takes)
{
    for (const Option *option = options; option->field; option++)
        if (option_is_set(option, how) && strstr(takes, option_key(option)))
            return true;
    return false;
}

/* Those that are listed, or else those that the options speak of. */
static Stages chosen_stages(const Strategies *how)
{
    Stages stages = {0};
    for (int i = 0; i < how->stages.count; i++)
        PUSH(stages, stage_named(how->stages.at[i]));
    for (int i = 0; i < COUNT_OF(known) && !how->stages.count; i++)
        if (sets_any(how, known[i].row.takes))
            PUSH(stages, known[i].stage);
    return stages;
}

static bool apply_all(const Context *context, Op *function, const void *given, Diagnostic *why)
{
    (void)why;
    const Strategies *how = given;
    Stages stages = chosen_stages(how);
    /* The networks are a refinement of the transpose stage, so they come before it. */
    for (int i = 0; i < how->stages.count && (how->avx2_4x8 || how->avx2_8x8); i++)
        if (stages.at[i] == &transpose_stage) {
            stages.at[i] = &transpose_avx2_stage;
            PUSH(stages, &transpose_stage);
        }
    run_stages(context, stages, how, function);
    if (!how->stages.count) {
        lower_vectors(context, function);
        simplify(function);
    }
    return true;
}

static bool check(const void *given, Diagnostic *error)
{
    const Strategies *how = given;
    Strings names = {0};
    for (int i = 0; i < COUNT_OF(known); i++)
        PUSH(names, known[i].stage->name);
    for (int i = 0; i < how->stages.count; i++) {
        const char *name = how->stages.at[i];
        if (!stage_named(name))
            return fail(error, NULL, "there is no stage '%s'%s", name,
                        suggestion(name, names, "", "; see ir-lower-vector(1)"));
        if (stage_named(name) == &unroll_stage && !how->rules)
            return fail(error, NULL, "the stage 'unroll' needs the option 'rules'");
    }
    return !how->rules || check_unroll_rules(how->rules, error);
}

#define STAGE(id, ...)                                                                             \
    static bool wants_##id(const Context *context, Op *op, const void *how)                        \
    {                                                                                              \
        (void)context, (void)how;                                                                  \
        return id##_stage.is_for(op);                                                              \
    }                                                                                              \
    static bool apply_##id(const Context *context, Op *op, const void *how, Diagnostic *why)       \
    {                                                                                              \
        return apply_stage(context, &id##_stage, how, op, why);                                    \
    }
#include "transform/lower_vector/stages/stages.def"
#undef STAGE

static const Row rows[] = {
    {"all",
     "stages contract skip-rhs-dim0 transpose avx2-4x8 avx2-8x8 multi-reduction rules max-rank "
     "split full-unroll lower-tensors",
     .apply = apply_all, .skips_cleanup = true},
#define STAGE(id, ...) {__VA_ARGS__, .wants = wants_##id, .apply = apply_##id},
#include "transform/lower_vector/stages/stages.def"
#undef STAGE
    {0},
};

const Step lower_vector_step = {
    .name = "lower-vector",
    .summary = "keep accumulators in registers, and cut vectors to the register width",
    .options = options,
    .options_size = sizeof(Strategies),
    .rows = rows,
    .check = check,
};
