/* Ops that make a tensor out of nothing, as writes into a destination. */
#include "analysis/effects.h"
#include "dialect/linalg/named.h"
#include "dialect/tensor/shape.h"
#include "ir/rewriter.h"
#include "transform/common/tags.h"
#include "transform/expand/composite.h"
#include "transform/rewrite/rewrite.h"
#include "transform/tile/tileable.h"

/* Where an op stands, to find what an expansion puts in its place. */
typedef struct {
    Block *block;
    Op *previous, *next;
    const char *tag;
} Place;

static Place place_of(const Op *op)
{
    return (Place){op->block, op->previous, op->next, tag_of(op)};
}

static bool writes_tensor(const Op *op)
{
    return has_trait(op, STRUCTURED) || op->kind == TENSOR_INSERT ||
           op->kind == TENSOR_INSERT_SLICE;
}

/* The new ops that write a tensor or a buffer. The last gets the tag. */
static Ops writers_at(Place place)
{
    Ops ops = {0};
    for (Op *op = place.previous ? place.previous->next : place.block->first; op != place.next;
         op = op->next)
        if (writes_tensor(op))
            PUSH(ops, op);
    if (ops.count)
        set_tag(LAST(ops), place.tag);
    return ops;
}

static Op *last_writer_at(Place place)
{
    Ops ops = writers_at(place);
    return ops.count ? LAST(ops) : NULL;
}

static bool expect_kind(const Op *op, OpKind kind, const char *name, Diagnostic *why)
{
    return op->kind == (int)kind || refuse(why, op, "expected %s, found %s", name, op->name);
}

bool decompose_softmax(Op *op, Ops *made, Diagnostic *why)
{
    if (!expect_kind(op, LINALG_SOFTMAX, "linalg.softmax", why))
        return false;
    Place place = place_of(op);
    expand_softmax(op);
    *made = writers_at(place);
    return true;
}

/* Its region may also run where the source goes. */
static bool has_background(const Op *pad)
{
    FOR_OPS (op, op_body(pad))
        if (!is_speculatable(op))
            return false;
    return !pad_crops(pad);
}

/* A tensor like the result with the padding everywhere. */
static Value *build_background(Op *pad, bool needs_destination)
{
    Builder *at = builder_before(pad);
    Exprs sizes = tileable_of(pad).extents;
    Type *element = result(pad, 0)->type->element;
    if (uniform_padding(pad)) {
        Value *padding = build_padding_value(at, pad);
        return build_fill(at, padding, build_empty(at, sizes, element));
    }
    Values dynamic = {0};
    Type *type = tensor_type(build_mixed(at, sizes, &dynamic), element);
    Op *generate = build(at, TENSOR_GENERATE, dynamic, TYPES(type), NULL);
    move_region(&pad->regions[0], &generate->regions[0]);
    if (!needs_destination)
        return result(generate, 0);
    expand_generate(generate);
    return result(pad->previous, 0);
}

static Slice place_of_source(const Op *pad)
{
    return slice_copy(slice_at(mixed_list(pad, "static_low", 1), extents_of(operand(pad, 0))));
}

static void insert_into_background(Op *pad, bool needs_destination)
{
    if (!has_background(pad)) {
        expand_pad(pad);
        return;
    }
    Value *background = build_background(pad, needs_destination);
    /* Even a slice of no elements has to start inside the tensor. */
    if (ints_find(shape_of(operand(pad, 0)->type), 0) < 0)
        background = build_insert_slice(builder_before(pad), operand(pad, 0), background,
                                        place_of_source(pad));
    replace_with_tensor(pad, background);
}

bool pad_to_insert(Op *pad, Op **made, Diagnostic *why)
{
    if (!expect_kind(pad, TENSOR_PAD, "tensor.pad", why))
        return false;
    Place place = place_of(pad);
    insert_into_background(pad, false);
    *made = last_writer_at(place);
    return true;
}

bool pad_to_generic(Op *pad, Op **made, Diagnostic *why)
{
    if (!expect_kind(pad, TENSOR_PAD, "tensor.pad", why))
        return false;
    if (!has_background(pad))
        return refuse(why, pad,
                      "it crops, or its region cannot run where the source goes; use dps");
    Value *source = operand(pad, 0), *background = build_background(pad, true);
    int rank = source->type->rank;
    /* A map can add only a constant, and where it adds none the sizes must agree: slice there. */
    Slice part = place_of_source(pad);
    Exprs positions = exprs_copy(map_results(identity_map(rank)));
    for (int dim = 0; dim < rank; dim++) {
        Expr *low = part.offsets.at[dim];
        if (!expr_is_constant(low) || !low->number)
            continue;
        positions.at[dim] = expr_add(positions.at[dim], low);
        part.offsets.at[dim] = expr_constant(0);
        part.sizes.at[dim] = extent_of(background, dim);
    }
    Builder *at = builder_before(pad);
    Value *into = build_slice(at, background, part);
    *made = build_generic(at, VALUES(source), VALUES(into),
                          AFFINE_MAPS(identity_map(rank), affine_map(rank, 0, positions)), 0);
    build(builder_at_end(op_body(*made), pad->location), LINALG_YIELD,
          VALUES(op_body(*made)->arguments.at[0]), NO_TYPES, NULL);
    set_tag(*made, tag_of(pad));
    replace_with_tensor(pad, build_insert_slice(at, result(*made, 0), background, part));
    return true;
}

static void insert_elements(Op *op)
{
    Type *type = result(op, 0)->type;
    Value *empty = build_empty(builder_before(op), constant_exprs(shape_of(type)), type->element);
    replace_with_tensor(op, build_inserted_elements(op, empty));
}

bool lacks_destination(const Op *op)
{
    return op->kind == TENSOR_PAD || op->kind == TENSOR_GENERATE ||
           op->kind == TENSOR_FROM_ELEMENTS || op->kind == TENSOR_SPLAT ||
           op->kind == TENSOR_CONCAT;
}

bool rewrite_with_destination(Op *op, Op **made, Diagnostic *why)
{
    *made = op;
    if (!lacks_destination(op))
        return writes_tensor(op) ||
               refuse(why, op,
                      "expected tensor.pad, generate, from_elements, splat or concat, found %s",
                      op->name);
    Place place = place_of(op);
    if (op->kind == TENSOR_PAD)
        insert_into_background(op, true);
    else if (op->kind == TENSOR_FROM_ELEMENTS)
        insert_elements(op);
    else
        expand_composite_op(op);
    *made = last_writer_at(place);
    return true;
}

bool insert_to_copy(Op *insert, Op **copy, Diagnostic *why)
{
    bool is_parallel = insert->kind == TENSOR_PARALLEL_INSERT_SLICE;
    if (!is_parallel && !expect_kind(insert, TENSOR_INSERT_SLICE, "tensor.insert_slice", why))
        return false;
    Value *source = operand(insert, 0);
    *copy = source->op;
    if (!*copy || (*copy)->name != find_named_op("linalg.copy")->name) {
        Builder *at = builder_before(is_parallel ? op_parent(insert) : insert);
        Value *part =
            build_reduced_slice(at, operand(insert, 1), slice_of(insert), kept_dims(insert));
        *copy = build_copy(at, source, build_shaped_cast(at, part, source->type))->op;
        set_operand(insert, 0, result(*copy, 0));
    }
    if (!tag_of(*copy)) {
        set_tag(*copy, tag_of(insert));
        set_tag(insert, NULL);
    }
    return true;
}
