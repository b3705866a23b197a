#include "dialect/affine/parts.h"

const AtomicKind atomic_kinds[] = {
    {"addf", ARITH_ADDF},       {"addi", ARITH_ADDI},         {"andi", ARITH_ANDI},
    {"assign", ATOMIC_ASSIGN},  {"maximumf", ARITH_MAXIMUMF}, {"maxnumf", ARITH_MAXNUMF},
    {"maxs", ARITH_MAXSI},      {"maxu", ARITH_MAXUI},        {"minimumf", ARITH_MINIMUMF},
    {"minnumf", ARITH_MINNUMF}, {"mins", ARITH_MINSI},        {"minu", ARITH_MINUI},
    {"mulf", ARITH_MULF},       {"muli", ARITH_MULI},         {"ori", ARITH_ORI},
    {"xori", ARITH_XORI},
};

const int atomic_kind_count = COUNT_OF(atomic_kinds);

/* The map in attribute `name`, on the operands from `start`. */
static AppliedMap applied(const Op *op, const char *name, int start)
{
    AffineMap *map = op_attr(op, name)->map;
    return (AppliedMap){map, operand_range(op, start, map->num_dims + map->num_symbols)};
}

static AffineRange for_range(const Op *loop)
{
    return (AffineRange){
        .index = op_body(loop)->arguments.at[0],
        .lower = applied(loop, "lowerBoundMap", 0),
        .upper = applied(loop, "upperBoundMap", segment_start(loop, 1)),
        .step = attr_int(op_attr(loop, "step")),
    };
}

/* Takes `count` results of `all`, from `*next`. */
static AppliedMap next_group(AppliedMap all, int *next, int64_t count)
{
    Exprs results = {map_results(all.map).at + *next, (int)count, 0};
    *next += results.count;
    return (AppliedMap){affine_map(all.map->num_dims, all.map->num_symbols, results), all.operands};
}

AffineRanges affine_ranges(const Op *loop)
{
    AffineRanges ranges = {0};
    if (loop->kind == AFFINE_FOR) {
        PUSH(ranges, for_range(loop));
        return ranges;
    }
    AppliedMap lower = applied(loop, "lowerBoundsMap", 0);
    AppliedMap upper = applied(loop, "upperBoundsMap", lower.operands.count);
    Ints lower_groups = attr_ints(op_attr(loop, "lowerBoundsGroups"));
    Ints upper_groups = attr_ints(op_attr(loop, "upperBoundsGroups"));
    Ints steps = attr_ints(op_attr(loop, "steps"));
    for (int i = 0, next_lower = 0, next_upper = 0; i < steps.count; i++)
        PUSH(ranges, (AffineRange){
                         .index = op_body(loop)->arguments.at[i],
                         .lower = next_group(lower, &next_lower, lower_groups.at[i]),
                         .upper = next_group(upper, &next_upper, upper_groups.at[i]),
                         .step = steps.at[i],
                     });
    return ranges;
}

Values affine_inits(const Op *loop)
{
    return op_segment(loop, 2);
}

OpKind affine_reduction(const Op *parallel, int index)
{
    return atomic_kinds[attr_int(op_attr(parallel, "reductions")->items[index])].combiner;
}

AffineAccess affine_access(const Op *op)
{
    bool stores = has_trait(op, WRITES);
    return (AffineAccess){
        .memref = operand(op, stores),
        .stored = stores ? operand(op, 0) : NULL,
        .indices = applied(op, "map", stores + 1),
    };
}

AppliedMap affine_constraints(const Op *op)
{
    return applied(op, "condition", 0);
}

bool is_affine_equality(const Op *op, int constraint)
{
    return op_attr(op, "condition")->bits >> constraint & 1;
}
