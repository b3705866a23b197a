/* The structured view of each kind of linalg op. Views are cached: passes ask for them often. */
#include "dialect/linalg/structured.h"

#include <assert.h>

#include "dialect/linalg/formula.h"
#include "dialect/linalg/named.h"
#include "support/intern.h"

int input_count(const Op *op)
{
    if (op->kind == LINALG_GENERIC)
        return segment_size(op, 0);
    return op->kind == LINALG_REDUCE ? op->num_operands / 2 : op->num_operands - 1;
}

Type *body_type(Type *operand_type)
{
    return is_vector(operand_type) ? operand_type : element_of(operand_type);
}

void add_element_arguments(Block *body, Values operands, int num_inputs)
{
    for (int i = 0; i < operands.count; i++)
        named(block_add_argument(body, body_type(operands.at[i]->type)),
              i < num_inputs ? "in" : "out");
}

AffineMaps maps_in(Attr *array)
{
    static Map known;
    AffineMaps maps = {map_get(&known, array), array->count, 0};
    if (!maps.at) {
        maps = ZEROED(AffineMaps, array->count);
        for (int i = 0; i < maps.count; i++)
            maps.at[i] = array->items[i]->map;
        map_put(&known, array, maps.at);
    }
    return maps;
}

static Structured view_of_generic(Op *op)
{
    Attr *iterators = op_attr(op, "iterator_types");
    Structured view = {.num_loops = iterators->count,
                       .maps = maps_in(op_attr(op, "indexing_maps"))};
    for (int i = 0; i < iterators->count; i++)
        view.reductions |= (uint64_t)(iterators->items[i]->word[0] == 'r') << i;
    return view;
}

static AffineMap *map_without(int num_loops, Attr *dropped_dims)
{
    Ints dims = {0};
    for (int i = 0; i < num_loops; i++)
        if (ints_find(attr_ints(dropped_dims), i) < 0)
            PUSH(dims, i);
    return projection_map(num_loops, dims);
}

/* One map for every input and another for every init. */
static AffineMaps uniform_maps(const Op *op, AffineMap *input, AffineMap *init)
{
    AffineMaps maps = ZEROED(AffineMaps, op->num_operands);
    for (int i = 0; i < maps.count; i++)
        maps.at[i] = i < input_count(op) ? input : init;
    return maps;
}

static AffineMaps derive_maps(const Op *op)
{
    int rank = operand(op, op->kind == LINALG_REDUCE ? 0 : op->num_operands - 1)->type->rank;
    AffineMap *identity = identity_map(rank);
    Attr *given = op_attr(op, "indexing_maps");
    switch (op->kind) {
    case LINALG_NAMED: {
        const NamedOp *named = find_named_op(op->name);
        return given && named->is_remappable ? maps_in(given) : default_maps(named, op);
    }
    case LINALG_REDUCE:
        return uniform_maps(op, identity, map_without(rank, op_attr(op, "dimensions")));
    case LINALG_BROADCAST:
        return uniform_maps(op, map_without(rank, op_attr(op, "dimensions")), identity);
    case LINALG_TRANSPOSE: {
        Ints inverse = ints_inverse(attr_ints(op_attr(op, "permutation")));
        return uniform_maps(op, projection_map(rank, inverse), identity);
    }
    case LINALG_MAP:
        return uniform_maps(op, identity, identity);
    default:
        return given ? maps_in(given) : uniform_maps(op, identity, identity);
    }
}

static const char *formula_of(const Op *op)
{
    switch (op->kind) {
    case LINALG_NAMED:
        return find_named_op(op->name)->formula;
    case LINALG_ELEMENTWISE:
        return function_formula(op_attr(op, "kind")->word);
    case LINALG_CONTRACT:
        return "cast_product";
    default:
        return "a";
    }
}

static Structured *derive_view(const Op *op, Diagnostic *error)
{
    Structured *view = NEW(Structured);
    view->maps = derive_maps(op);
    AffineMap *init = LAST(view->maps);
    view->num_loops = init->num_dims;
    for (int i = 0; i < view->num_loops && op->kind != LINALG_ELEMENTWISE; i++)
        view->reductions |= (uint64_t)!map_uses_dim(init, i) << i;
    if (op->info->regions)
        return view;
    view->body = build_formula_body(op, formula_of(op), error);
    return view->body ? view : NULL;
}

/* All that a view depends on. Sizes are no part of it, so an op's tiles share its view. */
static const void *view_key(const Op *op)
{
    struct {
        const char *name;
        Attr *attrs;
        int64_t num_operands;
        struct {
            Type *element;
            int64_t rank;
        } operands[MAX_NAMED_OPERANDS];
    } key = {op->name, op->attrs, op->num_operands, {{0}}};
    for (int i = 0; i < op->num_operands && i < MAX_NAMED_OPERANDS; i++) {
        key.operands[i].element = body_type(operand(op, i)->type);
        key.operands[i].rank = operand(op, i)->type->rank;
    }
    return intern(&key, sizeof key);
}

static const Structured *cached_view(const Op *op, Diagnostic *error)
{
    static Map known;
    const void *key = view_key(op);
    const Structured *view = map_get(&known, key);
    if (!view && (view = derive_view(op, error)))
        map_put(&known, key, view);
    return view;
}

bool try_structured_of(Op *op, Structured *view, Diagnostic *error)
{
    if (op->kind == LINALG_GENERIC) {
        *view = view_of_generic(op);
    } else {
        const Structured *cached = cached_view(op, error);
        if (!cached)
            return false;
        *view = *cached;
    }
    view->op = op;
    view->num_inputs = input_count(op);
    view->num_inits = op->num_operands - view->num_inputs;
    if (op->info->regions)
        view->body = op_body(op);
    return true;
}

Structured structured_of(Op *op)
{
    Structured view = {0};
    bool is_valid = try_structured_of(op, &view, &(Diagnostic){0});
    assert(is_valid);
    (void)is_valid;
    return view;
}
