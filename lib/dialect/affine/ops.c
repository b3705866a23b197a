/* The affine dialect: the checks that its rows cannot state. */
#include "dialect/affine/hooks.h"
#include "dialect/arith/rows.h"
#include "dialect/memref/access.h"

static int input_count(const Op *op, const char *map_name)
{
    AffineMap *map = op_attr(op, map_name)->map;
    return map->num_dims + map->num_symbols;
}

static bool verify_input_count(Op *op, Diagnostic *error, const char *map_name, int count)
{
    REQUIRE(input_count(op, map_name) == count, "has %d operands for the %d inputs of its %s",
            count, input_count(op, map_name), map_name);
    return true;
}

static bool verify_roles(Op *op, Diagnostic *error, AppliedMap applied)
{
    for (int i = 0; i < applied.operands.count; i++) {
        Value *value = applied.operands.at[i];
        if (i < applied.map->num_dims)
            REQUIRE(may_be_affine_dim(value),
                    "needs dim %d to follow only affine loops and values fixed in the function; "
                    "scf and memref ops take any index",
                    i);
        else
            REQUIRE(
                may_be_affine_symbol(value),
                "needs symbol %d to be fixed in the function; scf and memref ops take any index",
                i - applied.map->num_dims);
    }
    return true;
}

static bool verify_extremum(Op *op, Diagnostic *error)
{
    REQUIRE(op_attr(op, "map")->map->count > 0, "needs a map with a result");
    return verify_input_count(op, error, "map", op->num_operands);
}

static bool verify_apply(Op *op, Diagnostic *error)
{
    AffineMap *map = op_attr(op, "map")->map;
    REQUIRE(map->count == 1, "needs a map with one result, not %d", map->count);
    for (int i = map->num_dims; i < op->num_operands; i++)
        REQUIRE(!is_affine_dim_only(operand(op, i)),
                "has the index of an affine loop as symbol %d; make it a dim", i - map->num_dims);
    return verify_input_count(op, error, "map", op->num_operands);
}

/* The basis may leave out the outermost size, which no index depends on. */
static bool verify_basis(Op *op, Diagnostic *error)
{
    Ints basis = attr_ints(op_attr(op, "static_basis"));
    bool splits = op->kind == AFFINE_DELINEARIZE_INDEX;
    int indices = splits ? op->num_results : segment_size(op, 0);
    REQUIRE(indices > 0 && (indices == basis.count || indices == basis.count + 1),
            "has %d indices for a basis of %d sizes", indices, basis.count);
    for (int i = 0; splits && i < basis.count; i++)
        REQUIRE(basis.at[i] > 0 || basis.at[i] == DYNAMIC, "needs positive sizes in its basis");
    return true;
}

static bool verify_ranges(Op *op, Diagnostic *error)
{
    AffineRanges ranges = affine_ranges(op);
    for (int i = 0; i < ranges.count; i++) {
        REQUIRE(ranges.at[i].step > 0, "needs a positive step");
        REQUIRE(ranges.at[i].lower.map->count && ranges.at[i].upper.map->count,
                "needs a result in each bound");
    }
    /* The loops of an affine.parallel share their operands. */
    return !ranges.count || (verify_roles(op, error, ranges.at[0].lower) &&
                             verify_roles(op, error, ranges.at[0].upper));
}

static bool verify_for(Op *op, Diagnostic *error)
{
    Types carried = types_of(op_results(op)), arguments = TYPES(index_type());
    PUSH_ALL(arguments, carried);
    return verify_input_count(op, error, "lowerBoundMap", segment_size(op, 0)) &&
           verify_input_count(op, error, "upperBoundMap", segment_size(op, 1)) &&
           verify_types(op, error, "initial values", types_of(affine_inits(op)), carried) &&
           verify_yielding_body(op, error, 0, arguments, AFFINE_YIELD, carried) &&
           verify_ranges(op, error);
}

static bool verify_groups(Op *op, Diagnostic *error, const char *map_name, const char *groups_name)
{
    int loops = op_attr(op, "steps")->count;
    Attr *groups = op_attr(op, groups_name);
    REQUIRE(groups->type == tensor_type(INTS(loops), integer_type(32)) && (!loops || groups->data),
            "needs a lower bound, an upper bound and a step for each loop");
    Ints sizes = attr_ints(groups);
    int64_t total = 0;
    for (int i = 0; i < loops; i++) {
        REQUIRE(sizes.at[i] > 0, "needs a result in each bound");
        total += sizes.at[i];
    }
    REQUIRE(total == op_attr(op, map_name)->map->count, "needs its %s to add up to its %s",
            groups_name, map_name);
    return true;
}

static bool verify_reductions(Op *op, Diagnostic *error)
{
    Ints kinds = attr_ints(op_attr(op, "reductions"));
    REQUIRE(kinds.count == op->num_results, "needs a reduction for each result");
    for (int i = 0; i < kinds.count; i++) {
        REQUIRE(kinds.at[i] >= 0 && kinds.at[i] < atomic_kind_count, "has an unknown reduction");
        OpKind combiner = affine_reduction(op, i);
        Type *type = result(op, i)->type;
        REQUIRE(combiner == ATOMIC_ASSIGN ||
                    (is_scalar(type) && takes_floats(combiner) == is_float(type)),
                "cannot reduce %s with \"%s\"", type_text(type), atomic_kinds[kinds.at[i]].word);
    }
    return true;
}

static bool verify_parallel(Op *op, Diagnostic *error)
{
    Types indices = repeated_type(index_type(), op_attr(op, "steps")->count);
    int upper_inputs = op->num_operands - input_count(op, "lowerBoundsMap");
    return verify_groups(op, error, "lowerBoundsMap", "lowerBoundsGroups") &&
           verify_groups(op, error, "upperBoundsMap", "upperBoundsGroups") &&
           verify_input_count(op, error, "upperBoundsMap", upper_inputs) &&
           verify_yielding_body(op, error, 0, indices, AFFINE_YIELD, types_of(op_results(op))) &&
           verify_reductions(op, error) && verify_ranges(op, error);
}

static bool verify_if(Op *op, Diagnostic *error)
{
    Types results = types_of(op_results(op));
    bool has_else = op->regions[1].first != NULL;
    REQUIRE(has_else || !results.count, "has results, and so needs an else region");
    return verify_input_count(op, error, "condition", op->num_operands) &&
           verify_roles(op, error, affine_constraints(op)) &&
           verify_yielding_body(op, error, 0, NO_TYPES, AFFINE_YIELD, results) &&
           (!has_else || verify_yielding_body(op, error, 1, NO_TYPES, AFFINE_YIELD, results));
}

static bool verify_yield(Op *op, Diagnostic *error)
{
    REQUIRE(op_parent(op)->info->terminator == AFFINE_YIELD,
            "must end the body of an affine.for, affine.if or affine.parallel");
    return true;
}

static bool verify_access(Op *op, Diagnostic *error)
{
    if (!verify_input_count(op, error, "map", operand_group(op, "inputs").count))
        return false;
    AffineAccess access = affine_access(op);
    REQUIRE(access.indices.map->count == access.memref->type->rank, "has %d indices for %s",
            access.indices.map->count, type_text(access.memref->type));
    return verify_roles(op, error, access.indices);
}

static bool verify_vector_access(Op *op, Diagnostic *error)
{
    Type *memref = operand_named(op, "memref")->type;
    Type *vector = op->num_results ? result(op, 0)->type : operand(op, 0)->type;
    REQUIRE(vector->element == memref->element && vector->rank > 0 && vector->rank <= memref->rank,
            "needs %s to have the elements of %s, and some of its dims", type_text(vector),
            type_text(memref));
    return verify_access(op, error);
}

static bool verify_prefetch(Op *op, Diagnostic *error)
{
    return verify_prefetch_hints(op, error) && verify_access(op, error);
}

#define OP DEFINE_OP
#include "dialect/affine/ops.def"
