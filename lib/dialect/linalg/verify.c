/* Checks structured ops: first what each kind needs to have a view, then the view itself. */
#include <inttypes.h>

#include "dialect/linalg/formula.h"
#include "dialect/linalg/hooks.h"
#include "dialect/linalg/named.h"
#include "dialect/linalg/structured.h"
#include "dialect/tensor/verify.h"
#include "ir/capacity.h"

/* "%lhs (tensor<4x8xf32>)", or "input 1 (...)" for a value without a name. */
static const char *operand_text(const Op *op, int index)
{
    Value *value = operand(op, index);
    int inputs = input_count(op);
    if (value->name)
        return formatted("%%%s (%s)", value->name, type_text(value->type));
    return formatted("%s %d (%s)", index < inputs ? "input" : "init",
                     1 + (index < inputs ? index : index - inputs), type_text(value->type));
}

/* A vector is one element to a structured op. */
static int operand_rank(const Op *op, int index)
{
    Type *type = operand(op, index)->type;
    return is_vector(type) ? 0 : type->rank;
}

static bool verify_operands(const Op *op, Diagnostic *error)
{
    bool has_tensors = false, has_memrefs = false;
    for (int i = 0; i < op->num_operands; i++) {
        Type *type = operand(op, i)->type;
        REQUIRE(type->rank != UNRANKED, "needs a rank for %s; cast it first", operand_text(op, i));
        has_tensors |= is_tensor(type);
        has_memrefs |= is_memref(type);
    }
    REQUIRE(!has_tensors || !has_memrefs, "needs all tensors or all memrefs, but has both");
    return true;
}

static bool verify_arity(const Op *op, Diagnostic *error, int inputs)
{
    REQUIRE(segment_size(op, 0) == inputs && segment_size(op, 1) == 1,
            "needs %d in 'ins' and 1 in 'outs', but has %d and %d", inputs, segment_size(op, 0),
            segment_size(op, 1));
    return true;
}

/* A negative `num_loops` takes the number from the first map. */
static bool verify_given_maps(const Op *op, Diagnostic *error, int num_loops)
{
    AffineMaps maps = maps_in(op_attr(op, "indexing_maps"));
    REQUIRE(maps.count == op->num_operands,
            "needs an indexing map for each of its %d operands, but has %d", op->num_operands,
            maps.count);
    num_loops = num_loops < 0 ? maps.at[0]->num_dims : num_loops;
    REQUIRE(num_loops <= MAX_RANK, "has %d loops; the limit is %d", num_loops, MAX_RANK);
    for (int i = 0; i < maps.count; i++)
        REQUIRE(maps.at[i]->num_dims == num_loops && !maps.at[i]->num_symbols,
                "has %d loops, so the map of %s needs as many dims and no symbols, unlike %s",
                num_loops, operand_text(op, i), attr_text(map_attr(maps.at[i])));
    return true;
}

/* Any order of the standard dims; or, for an input, some of them in order, the last loop included.
 */
static bool is_valid_remapping(AffineMap *map, AffineMap *standard, bool is_input)
{
    if (!map_is_projected_permutation(map))
        return false;
    bool is_broadcast = map->count < standard->count;
    for (int i = 0, previous = -1; i < map->count; i++) {
        int position = map_find_dim(standard, (int)map->results[i]->number);
        if (position < 0 || (is_broadcast && position < previous))
            return false;
        previous = position;
    }
    return !is_broadcast || (is_input && map_uses_dim(map, map->num_dims - 1));
}

static bool verify_remapping(const Op *op, Diagnostic *error, const NamedOp *named)
{
    REQUIRE(named->is_remappable, "takes no indexing_maps; use linalg.contract or linalg.generic");
    AffineMaps standard = default_maps(named, op), maps = maps_in(op_attr(op, "indexing_maps"));
    if (!verify_given_maps(op, error, standard.at[0]->num_dims))
        return false;
    for (int i = 0; i < maps.count; i++)
        REQUIRE(is_valid_remapping(maps.at[i], standard.at[i], i < maps.count - 1),
                "has %s for %s, which is no transpose or broadcast of %s; use linalg.contract",
                attr_text(map_attr(maps.at[i])), operand_text(op, i),
                attr_text(map_attr(standard.at[i])));
    return true;
}

static bool verify_window_steps(const Op *op, Diagnostic *error, const char *name, int count)
{
    Attr *steps = op_attr(op, name);
    if (!steps || !count)
        return true;
    REQUIRE(steps->kind == ATTR_ELEMENTS && steps->data && steps->type->rank == 1 &&
                steps->type->shape[0] == count && steps->type->element == integer_type(64),
            "needs %s of the form dense<...> : tensor<%dxi64>", name, count);
    for (int i = 0; i < count; i++)
        REQUIRE((int64_t)attr_element(steps, i) > 0, "needs positive %s", name);
    return true;
}

static bool verify_named(const Op *op, Diagnostic *error)
{
    const NamedOp *named = find_named_op(op->name);
    REQUIRE(named, "is not an op; write a name such as linalg.matmul");
    if (!verify_arity(op, error, named->operands.count - 1))
        return false;
    Type *first = operand(op, 0)->type;
    REQUIRE(*named->loops != '*' || *named->operands.at[0] != '_' || body_type(first) == first,
            "needs a scalar, not %s", operand_text(op, 0));
    return verify_window_steps(op, error, "strides", named->num_windows) &&
           verify_window_steps(op, error, "dilations", named->num_windows) &&
           (!op_attr(op, "indexing_maps") || verify_remapping(op, error, named));
}

static bool verify_contract(const Op *op, Diagnostic *error)
{
    if (!verify_arity(op, error, 2) || !verify_given_maps(op, error, -1))
        return false;
    AffineMaps maps = maps_in(op_attr(op, "indexing_maps"));
    for (int i = 0; i < maps.count; i++)
        REQUIRE(map_is_projected_permutation(maps.at[i]),
                "needs a map of distinct dims for %s; use linalg.generic", operand_text(op, i));
    bool reduces = false;
    for (int loop = 0; loop < maps.at[0]->num_dims; loop++) {
        if (map_uses_dim(maps.at[2], loop))
            continue;
        REQUIRE(map_uses_dim(maps.at[0], loop) && map_uses_dim(maps.at[1], loop),
                "needs d%d to index the init or both inputs", loop);
        reduces = true;
    }
    REQUIRE(reduces, "needs a dim that indexes both inputs and not the init");
    return true;
}

static bool verify_elementwise(const Op *op, Diagnostic *error)
{
    return verify_arity(op, error, function_arity(op_attr(op, "kind")->word)) &&
           (!op_attr(op, "indexing_maps") ||
            verify_given_maps(op, error, operand_rank(op, op->num_operands - 1)));
}

static bool verify_reduce(const Op *op, Diagnostic *error)
{
    REQUIRE(op->num_operands, "needs an input and an init");
    Ints dims = attr_ints(op_attr(op, "dimensions"));
    for (int i = 1; i < dims.count; i++)
        REQUIRE(dims.at[i - 1] < dims.at[i], "needs its dimensions in increasing order");
    return verify_dim_list(op, error, "dimensions", operand_rank(op, 0));
}

static bool verify_transpose(const Op *op, Diagnostic *error)
{
    REQUIRE(op_attr(op, "permutation")->count == operand_rank(op, 1),
            "needs a permutation of all the dims of %s", operand_text(op, 1));
    return verify_dim_list(op, error, "permutation", operand_rank(op, 1));
}

bool verify_structured_form(Op *op, Diagnostic *error)
{
    if (!verify_operands(op, error))
        return false;
    switch (op->kind) {
    case LINALG_GENERIC:
        return verify_given_maps(op, error, op_attr(op, "iterator_types")->count);
    case LINALG_NAMED:
        return verify_named(op, error);
    case LINALG_CONTRACT:
        return verify_contract(op, error);
    case LINALG_ELEMENTWISE:
        return verify_elementwise(op, error);
    case LINALG_REDUCE:
        return verify_reduce(op, error);
    case LINALG_TRANSPOSE:
        return verify_transpose(op, error);
    case LINALG_BROADCAST:
        return verify_dim_list(op, error, "dimensions", operand_rank(op, 1));
    default:
        return true;
    }
}

/* The size of a loop, and the dim of the operand that says so. */
typedef struct {
    bool is_found;
    int operand, dim;
    int64_t size;
} LoopSize;

static const char *size_text(int64_t size)
{
    return size == DYNAMIC ? "?" : formatted("%" PRId64, size);
}

static bool merge_loop_size(const Op *op, Diagnostic *error, LoopSize *known, LoopSize next)
{
    /* MLIR does not let these ops pair a static size with a dynamic one. */
    bool is_exact = op->kind == LINALG_MAP || op->kind == LINALG_REDUCE ||
                    op->kind == LINALG_TRANSPOSE || op->kind == LINALG_BROADCAST;
    REQUIRE(!known->is_found || known->size == next.size ||
                (!is_exact && sizes_compatible(known->size, next.size)),
            "needs dim %d of %s and dim %d of %s to be equal, but they are %s and %s", known->dim,
            operand_text(op, known->operand), next.dim, operand_text(op, next.operand),
            size_text(known->size), size_text(next.size));
    if (!known->is_found || known->size == DYNAMIC)
        *known = next;
    return true;
}

static bool find_loop_sizes(const Structured *s, Diagnostic *error, LoopSize *loops)
{
    const Op *op = s->op;
    for (int i = 0; i < op->num_operands; i++) {
        AffineMap *map = s->maps.at[i];
        REQUIRE(map->count == operand_rank(op, i), "needs rank %d for %s", map->count,
                operand_text(op, i));
        for (int dim = 0; dim < map->count; dim++) {
            LoopSize size = {true, i, dim, operand(op, i)->type->shape[dim]};
            if (map->results[dim]->kind == EXPR_DIM &&
                !merge_loop_size(op, error, &loops[map->results[dim]->number], size))
                return false;
        }
    }
    for (int i = 0; i < s->num_loops; i++)
        REQUIRE(loops[i].is_found, "has no size for loop d%d: some map must have it as a result",
                i);
    return true;
}

/* Like MLIR, looks at the first and the last iteration only. */
static bool verify_reach(const Structured *s, Diagnostic *error, int index, const int64_t *last)
{
    static const int64_t first[MAX_RANK];
    const Op *op = s->op;
    for (int dim = 0; dim < s->maps.at[index]->count; dim++) {
        int64_t size = operand(op, index)->type->shape[dim];
        for (int end = 0; end < 2 && size != DYNAMIC && size != 0; end++) {
            int64_t reach;
            REQUIRE(
                expr_evaluate(s->maps.at[index]->results[dim], end ? last : first, NULL, &reach),
                "divides by a number that is not positive in the map of %s",
                operand_text(op, index));
            REQUIRE(reach >= 0 && reach < size, "reaches index %" PRId64 " in dim %d of %s", reach,
                    dim, operand_text(op, index));
        }
    }
    return true;
}

static bool verify_sizes(const Structured *s, Diagnostic *error)
{
    LoopSize loops[MAX_RANK] = {0};
    int64_t last[MAX_RANK];
    if (!find_loop_sizes(s, error, loops))
        return false;
    for (int i = 0; i < s->num_loops; i++) {
        if (loops[i].size == DYNAMIC || loops[i].size == 0)
            return true;
        last[i] = loops[i].size - 1;
    }
    for (int i = 0; i < s->op->num_operands; i++)
        if (!verify_reach(s, error, i, last))
            return false;
    return true;
}

static bool verify_region(const Structured *s, Diagnostic *error)
{
    Types elements = types_of(op_operands(s->op));
    for (int i = 0; i < elements.count; i++)
        elements.at[i] = body_type(elements.at[i]);
    Types yielded = s->num_inits ? (Types){elements.at + s->num_inputs, s->num_inits, 0} : NO_TYPES;
    return verify_yielding_body(s->op, error, 0, elements, LINALG_YIELD, yielded);
}

bool verify_structured(Op *op, Diagnostic *error)
{
    Structured s;
    return verify_structured_form(op, error) && try_structured_of(op, &s, error) &&
           verify_sizes(&s, error) && (!op->num_regions || verify_region(&s, error));
}
