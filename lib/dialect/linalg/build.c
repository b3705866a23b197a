/* Builds structured ops. The declarations are in structured.h. */
#include "dialect/linalg/named.h"
#include "dialect/linalg/structured.h"

Attr *iterator_types_attr(int num_loops, uint64_t reductions)
{
    Attrs items = ZEROED(Attrs, num_loops);
    for (int i = 0; i < num_loops; i++)
        items.at[i] =
            enum_attr("linalg.iterator_type", reductions >> i & 1 ? "reduction" : "parallel");
    return array_attr(items);
}

Types structured_result_types(Values inits)
{
    Types types = {0};
    for (int i = 0; i < inits.count; i++)
        if (is_tensor(inits.at[i]->type))
            PUSH(types, inits.at[i]->type);
    return types;
}

static Op *build_structured(Builder *at, OpKind kind, Values inputs, Values inits, Attr *attrs)
{
    Values operands = {0};
    PUSH_ALL(operands, inputs);
    PUSH_ALL(operands, inits);
    Attr *segments = dense_array_attr(32, INTS(inputs.count, inits.count));
    attrs = dictionary_with(attrs, "operandSegmentSizes", segments);
    return build(at, kind, operands, structured_result_types(inits), attrs);
}

static Attr *with_loops(Attr *attrs, AffineMaps maps, uint64_t reductions)
{
    int num_loops = maps.count ? maps.at[0]->num_dims : 0;
    attrs = dictionary_with(attrs, "indexing_maps", maps_attr(maps));
    return dictionary_with(attrs, "iterator_types", iterator_types_attr(num_loops, reductions));
}

Op *build_generic(Builder *at, Values inputs, Values inits, AffineMaps maps, uint64_t reductions)
{
    Op *op =
        build_structured(at, LINALG_GENERIC, inputs, inits, with_loops(NULL, maps, reductions));
    add_element_arguments(region_add_block(&op->regions[0], NO_TYPES), op_operands(op),
                          inputs.count);
    return op;
}

/* What is left once the maps and the body say all that an op's own attributes did. */
static Attr *foreign_attrs(const Op *op)
{
    static const char *const own[] = {"cast", "dilations",   "dimensions",
                                      "kind", "permutation", "strides"};
    Attr *attrs = op->attrs;
    for (int i = 0; i < COUNT_OF(own); i++)
        if (dictionary_get(attrs, own[i]))
            attrs = dictionary_with(attrs, own[i], NULL);
    return attrs;
}

Op *generalize(Op *op)
{
    if (op->kind == LINALG_GENERIC)
        return op;
    Structured s = structured_of(op);
    Op *generic =
        build_structured(builder_before(op), LINALG_GENERIC, operand_range(op, 0, s.num_inputs),
                         operand_range(op, s.num_inputs, s.num_inits),
                         with_loops(foreign_attrs(op), s.maps, s.reductions));
    if (op->num_regions) {
        move_region(&op->regions[0], &generic->regions[0]);
    } else {
        Block *body = region_add_block(&generic->regions[0], NO_TYPES);
        add_element_arguments(body, op_operands(op), s.num_inputs);
        Builder *inside = builder_at_end(body, op->location);
        Values yielded = build_inlined(inside, s.body, body->arguments);
        build(inside, LINALG_YIELD, yielded, NO_TYPES, NULL);
    }
    replace_op(op, op_results(generic));
    return generic;
}

Op *build_named(Builder *at, const char *name, Values inputs, Value *init, Attr *attrs)
{
    Op *op = build_structured(at, LINALG_NAMED, inputs, VALUES(init), attrs);
    op->name = find_named_op(name)->name;
    return op;
}

static Value *new_tensor(Op *op)
{
    return op->num_results ? result(op, 0) : NULL;
}

Value *build_fill(Builder *at, Value *scalar, Value *init)
{
    return new_tensor(build_named(at, "linalg.fill", VALUES(scalar), init, NULL));
}

Value *fill_value_of(const Value *tensor)
{
    Op *fill = defined_by(tensor, LINALG_NAMED);
    if (!fill || fill->name != find_named_op("linalg.fill")->name)
        return NULL;
    return operand(fill, 0)->type == tensor->type->element ? operand(fill, 0) : NULL;
}

Value *build_copy(Builder *at, Value *input, Value *init)
{
    return new_tensor(build_named(at, "linalg.copy", VALUES(input), init, NULL));
}

Value *build_transpose(Builder *at, Value *input, Value *init, Ints permutation)
{
    return new_tensor(build(at, LINALG_TRANSPOSE, VALUES(input, init),
                            structured_result_types(VALUES(init)),
                            ATTRS({"permutation", dense_array_attr(64, permutation)})));
}

Value *build_loop_index(Builder *at, int loop)
{
    return build_value(at, LINALG_INDEX, NO_VALUES, index_type(), ATTRS({"dim", i64_attr(loop)}));
}

Op *with_map(Op *op, int index, AffineMap *map)
{
    op = generalize(op);
    AffineMaps maps = {0}, old = structured_of(op).maps;
    for (int i = 0; i < old.count; i++)
        PUSH(maps, i == index ? map : old.at[i]);
    set_attr(op, "indexing_maps", maps_attr(maps));
    return op;
}
