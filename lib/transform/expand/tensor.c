/* Tensor ops that make a new tensor, as writes into a tensor.empty. */
#include "analysis/bounds.h"
#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "dialect/linalg/structured.h"
#include "dialect/scf/build.h"
#include "transform/common/padding.h"
#include "transform/common/size_checks.h"
#include "transform/expand/composite.h"
#include "transform/lower_loops/nest.h"

/* A parallel linalg.generic under construction, which reads and writes at the same position. */
typedef struct {
    Op *op;
    Builder *at; /* in its body */
} Pointwise;

static Pointwise open_pointwise(Builder *at, Values inputs, Values inits)
{
    AffineMaps maps = {0};
    for (int i = 0; i < inputs.count + inits.count; i++)
        PUSH(maps, identity_map(inits.at[0]->type->rank));
    Op *generic = build_generic(at, inputs, inits, maps, 0);
    return (Pointwise){generic, builder_at_end(op_body(generic), at->location)};
}

static Values build_position(Pointwise map)
{
    Values position = ZEROED(Values, result(map.op, 0)->type->rank);
    for (int i = 0; i < position.count; i++)
        position.at[i] = build_loop_index(map.at, i);
    return position;
}

static Value *close_pointwise(Pointwise map, Values elements)
{
    build(map.at, LINALG_YIELD, elements, NO_TYPES, NULL);
    return result(map.op, 0);
}

/* An empty tensor for result `index`, with its static sizes where it has them and else `sizes`. */
static Value *build_destination(Op *op, int index, Exprs sizes)
{
    Type *type = result(op, index)->type;
    sizes = exprs_copy(sizes);
    for (int i = 0; i < type->rank; i++)
        if (type->shape[i] != DYNAMIC)
            sizes.at[i] = expr_constant(type->shape[i]);
    return build_empty(builder_before(op), sizes, type->element);
}

/* For an op whose operands from `first` on are the dynamic sizes of its result. */
static Value *build_sized_destination(Op *op, int first)
{
    Values sizes = operand_range(op, first, op->num_operands - first);
    return result(build(builder_before(op), TENSOR_EMPTY, sizes, TYPES(result(op, 0)->type), NULL),
                  0);
}

void expand_generate(Op *op)
{
    Value *empty = build_sized_destination(op, 0);
    Pointwise map = open_pointwise(builder_before(op), NO_VALUES, VALUES(empty));
    Values position = build_position(map);
    replace_with_tensor(op, close_pointwise(map, inline_block(op_body(op), position, map.at)));
}

void expand_splat(Op *op)
{
    Value *empty = build_sized_destination(op, 1);
    replace_with_tensor(op, build_fill(builder_before(op), operand(op, 0), empty));
}

Value *build_inserted_elements(Op *op, Value *tensor)
{
    Builder *at = builder_before(op);
    Ints shape = shape_of(tensor->type), position = ints_filled(shape.count, 0);
    for (int i = 0; i < op->num_operands; i++, ints_advance(position, shape))
        tensor =
            build_store(at, operand(op, i), tensor, build_indices(at, constant_exprs(position)));
    return tensor;
}

void expand_concat(Op *op)
{
    int dim = (int)attr_int(op_attr(op, "dim"));
    Exprs sizes = exprs_copy(extents_of(operand(op, 0)));
    for (int i = 1; i < op->num_operands; i++)
        sizes.at[dim] = expr_add(sizes.at[dim], extent_of(operand(op, i), dim));
    Value *whole = build_destination(op, 0, sizes);
    Slice part = slice_copy(whole_slice(whole));
    for (int i = 0; i < op->num_operands; i++) {
        part.sizes.at[dim] = extent_of(operand(op, i), dim);
        whole = build_insert_slice(builder_before(op), operand(op, i), whole, part);
        part.offsets.at[dim] = expr_add(part.offsets.at[dim], part.sizes.at[dim]);
    }
    replace_with_tensor(op, whole);
}

static Values build_scalar_version(Builder *at, const Op *op, Values operands)
{
    Types types = types_of(op_results(op));
    for (int i = 0; i < types.count; i++)
        types.at[i] = types.at[i]->element;
    if (op->kind != TENSOR_BITCAST)
        return op_results(build_clone_with(at, op, operands, types));
    operands.at[0] = build_reinterpreted(at, operands.at[0], types.at[0]);
    return operands;
}

void expand_elementwise(Op *op)
{
    Values inputs = {0}, inits = {0}, operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        if (is_tensor(operands.at[i]->type))
            PUSH(inputs, operands.at[i]);
    for (int i = 0; i < op->num_results; i++)
        PUSH(inits, build_destination(op, i, extents_of(LAST(operands))));
    Pointwise map = open_pointwise(builder_before(op), inputs, inits);
    for (int i = 0, input = 0; i < operands.count; i++)
        if (is_tensor(operands.at[i]->type))
            operands.at[i] = op_body(map.op)->arguments.at[input++];
    Values elements = build_scalar_version(map.at, op, operands);
    close_pointwise(map, elements);
    Values results = op_results(map.op);
    for (int i = 0; i < results.count; i++) {
        elements.at[i]->name = NULL;
        results.at[i] = build_shaped_cast(builder_before(op), results.at[i], result(op, i)->type);
    }
    replace_op(op, results);
}

static bool fills_all(Value *source, Exprs sizes)
{
    for (int i = 0; i < sizes.count; i++)
        if (!is_at_most(sizes.at[i], extent_of(source, i)))
            return false;
    return true;
}

static Value *build_padded(Builder *at, Value *source, Exprs low, Exprs sizes, Value *padding)
{
    if (fills_all(source, sizes))
        return source;
    Value *empty = build_empty(at, sizes, source->type->element);
    if (ints_find(static_values(extents_of(source)), 0) >= 0)
        return build_fill(at, padding, empty);
    Slice interior = slice_at(low, extents_of(source));
    return build_border(at, build_insert_slice(at, source, empty, interior), interior, padding);
}

static bool has_uniform_padding(const Op *pad)
{
    Block *body = op_body(pad);
    for (int i = 0; i < body->arguments.count; i++)
        if (body->arguments.at[i]->uses)
            return false;
    for (const Op *op = body->first; op; op = op->next)
        if (!is_speculatable(op))
            return false;
    return true;
}

/* The region runs only outside the source: inside, it might read out of bounds. */
static Value *build_varying_pad(Op *pad, Exprs low, Exprs sizes)
{
    Value *source = operand(pad, 0), *empty = build_destination(pad, 0, sizes);
    Values extents = build_indices(builder_before(pad), extents_of(source));
    Pointwise map = open_pointwise(builder_before(pad), NO_VALUES, VALUES(empty));
    Values position = build_position(map), indices = ZEROED(Values, position.count);
    Value *is_inside = NULL;
    for (int i = 0; i < position.count; i++) {
        indices.at[i] = build_index(map.at, expr_sub(expr_value(position.at[i]), low.at[i]));
        Value *is_in_range = build_cmpi(map.at, CMPI_ULT, indices.at[i], extents.at[i]);
        is_inside = build_both(map.at, is_inside, is_in_range);
    }
    Op *branch = build_if(map.at, is_inside, TYPES(source->type->element));
    Builder *inside = builder_at_end(branch->regions[0].first, pad->location);
    Builder *outside = builder_at_end(branch->regions[1].first, pad->location);
    build_yield(inside, VALUES(build_load(inside, source, indices)));
    build_yield(outside, inline_block(op_body(pad), position, outside));
    return close_pointwise(map, op_results(branch));
}

static bool has_negative_constant(Exprs amounts)
{
    for (int i = 0; i < amounts.count; i++)
        if (expr_is_constant(amounts.at[i]) && amounts.at[i]->number < 0)
            return true;
    return false;
}

bool pad_crops(const Op *pad)
{
    return has_negative_constant(mixed_list(pad, "static_low", 1)) ||
           has_negative_constant(mixed_list(pad, "static_high", segment_start(pad, 2)));
}

/* Only an amount that is written as a number may crop. An operand may not, even a constant one. */
static void check_amounts(Op *pad)
{
    for (int i = 1; i < pad->num_operands; i++)
        build_at_most_check(builder_before(pad), expr_constant(0), index_of(operand(pad, i)),
                            "the padding is negative");
}

/* With no reader left after the pad, its source can be computed in place, inside the border. */
static void read_interior_instead(Op *pad, Value *padded, Slice interior)
{
    Value *source = operand(pad, 0), *view = NULL;
    bool is_computed = destination_of(source) || defined_by(source, SCF_FOR);
    if (padded == source || !is_computed || value_block(source) != pad->block ||
        !has_static_shape(source->type) || !element_count(source->type))
        return;
    FOR_USES (use, source) {
        Op *user = ancestor_in(pad->block, use->user);
        if (!user || user->order <= pad->order)
            continue;
        view = view ? view : build_slice(builder_before(pad), padded, interior);
        set_operand(use->user, use_index(use), view);
    }
}

Value *expand_pad(Op *pad)
{
    Builder *at = builder_before(pad);
    Value *source = operand(pad, 0);
    Type *type = result(pad, 0)->type;
    Exprs low = mixed_list(pad, "static_low", 1);
    Exprs high = mixed_list(pad, "static_high", segment_start(pad, 2));
    Exprs sizes = constant_exprs(shape_of(type));
    for (int i = 0; i < sizes.count; i++)
        if (type->shape[i] == DYNAMIC)
            sizes.at[i] = expr_add(expr_add(low.at[i], high.at[i]), extent_of(source, i));

    check_amounts(pad);
    bool crops = pad_crops(pad);
    if (!crops && fills_all(source, sizes)) {
        if (!op_attr(pad, "nofold"))
            return replace_with_tensor(pad, source);
        Value *empty = build_destination(pad, 0, sizes);
        source = build_shaped_cast(at, source, empty->type);
        return replace_with_tensor(pad, build_copy(at, source, empty));
    }
    if (crops || !has_uniform_padding(pad))
        return replace_with_tensor(pad, build_varying_pad(pad, low, sizes));
    Value *padding = inline_block(op_body(pad), NO_VALUES, at).at[0];
    Value *padded = build_padded(at, source, low, sizes, padding);
    read_interior_instead(pad, padded, slice_at(low, extents_of(source)));
    return replace_with_tensor(pad, padded);
}

/* Where the element at `position` of the slices of a gather or scatter is in the whole tensor. */
static Values build_coordinates(Builder *at, Value *whole, Value *indices, Ints dims,
                                Exprs position)
{
    int leading = indices->type->rank - 1, next = leading;
    bool keeps_unit_dims = position.count == leading + whole->type->rank;
    Exprs coordinates = ZEROED(Exprs, whole->type->rank);
    for (int dim = 0; dim < coordinates.count; dim++) {
        int column = ints_find(dims, dim);
        if (column < 0) {
            coordinates.at[dim] = position.at[next++];
            continue;
        }
        Exprs entry = {position.at, leading, 0};
        PUSH(entry, expr_constant(column));
        Value *coordinate = build_load(at, indices, build_indices(at, entry));
        coordinates.at[dim] = build_index_of_integer(at, coordinate);
        next += keeps_unit_dims;
    }
    return build_indices(at, coordinates);
}

void expand_gather(Op *op)
{
    Value *source = operand(op, 0), *indices = operand(op, 1);
    Ints dims = attr_ints(op_attr(op, "gather_dims"));
    Exprs sizes = {extents_of(indices).at, indices->type->rank - 1, 0};
    bool keeps_unit_dims = result(op, 0)->type->rank == sizes.count + source->type->rank;
    for (int dim = 0; dim < source->type->rank; dim++)
        if (keeps_unit_dims || ints_find(dims, dim) < 0)
            PUSH(sizes, extent_of(source, dim));
    Value *empty = build_destination(op, 0, sizes);
    Pointwise map = open_pointwise(builder_before(op), NO_VALUES, VALUES(empty));
    Exprs position = indices_of(build_position(map));
    Values coordinates = build_coordinates(map.at, source, indices, dims, position);
    replace_with_tensor(op, close_pointwise(map, VALUES(build_load(map.at, source, coordinates))));
}

void expand_scatter(Op *op)
{
    Value *source = operand(op, 0), *whole = operand(op, 1);
    Nest nest = open_nest(builder_before(op), extents_of(source), (Ints){0}, VALUES(whole));
    Value *element = build_load(nest.at, source, build_indices(nest.at, nest.position));
    Values coordinates = build_coordinates(nest.at, whole, operand(op, 2),
                                           attr_ints(op_attr(op, "scatter_dims")), nest.position);
    Value *updated = build_store(nest.at, element, nest.carried.at[0], coordinates);
    replace_op(op, close_nest(&nest, VALUES(updated)));
}
