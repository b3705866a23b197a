/*
 *   s = init + sum over k < 32 of x[k]   =>   p[a] = 0 + sum over b < 8 of x[8 * a + b]
 *                                             s = init + sum over a < 4 of p[a]
 */
#include "transform/split/reduction.h"

#include "analysis/bounds.h"
#include "dialect/tensor/shape.h"
#include "ir/capacity.h"
#include "ir/syntax.h"
#include "transform/common/build_index.h"
#include "transform/common/legality.h"
#include "transform/common/partials.h"
#include "transform/common/reindex.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/split/split.h"
#include "transform/tile/tile_op.h"

/* The outer of the two new loops has the place of the old one, `how.dim`. */
typedef struct {
    Structured s;
    ReductionSplit how;
    Expr *outer_trips, *inner_trips;
    Exprs old_loops; /* in terms of the new */
} Splitter;

static Exprs inserted(Exprs list, int64_t position, Expr *item)
{
    Exprs longer = ZEROED(Exprs, list.count + 1);
    for (int i = 0; i < longer.count; i++)
        longer.at[i] = i == position ? item : list.at[i - (i > position)];
    return longer;
}

static Splitter describe(Op *op, ReductionSplit how)
{
    Splitter self = {.s = structured_of(op), .how = how};
    Expr *factor = expr_constant(how.factor), *extent = loop_extents(&self.s).at[how.dim];
    Expr *quotient = index_simplify(expr_binary(EXPR_FLOORDIV, extent, factor));
    bool is_factor_inner = how.inner_parallel || how.scaling;
    self.outer_trips = is_factor_inner ? quotient : factor;
    self.inner_trips = is_factor_inner ? factor : quotient;
    self.old_loops = ZEROED(Exprs, self.s.num_loops);
    for (int loop = 0; loop < self.s.num_loops; loop++)
        self.old_loops.at[loop] = expr_dim(loop + (loop > how.dim));
    self.old_loops.at[how.dim] =
        expr_add(expr_mul(expr_dim((int)how.dim), self.inner_trips), expr_dim((int)how.dim + 1));
    return self;
}

static Exprs new_positions(const Splitter *self, int index)
{
    return map_apply(self->s.maps.at[index], self->old_loops);
}

static Value *build_expanded(Builder *at, const Splitter *self, Value *input, int dim)
{
    Exprs sizes = extents_of(input);
    sizes.at[dim] = expr_mul(self->outer_trips, self->inner_trips);
    Values operands =
        VALUES(build_shaped_cast(at, input, with_shape(input->type, static_values(sizes))));
    DimGroups groups = ZEROED(DimGroups, sizes.count);
    sizes.at[dim] = self->inner_trips;
    sizes = inserted(sizes, dim, self->outer_trips);
    for (int i = 0; i < sizes.count; i++)
        PUSH(groups.at[i - (i > dim)], i);
    Ints shape = build_mixed(at, sizes, &operands);
    return build_value(at, TENSOR_EXPAND_SHAPE, operands, with_shape(input->type, shape),
                       ATTRS({"reassociation", reassociation_attr(groups)},
                             {"static_output_shape", dense_array_attr(64, shape)}));
}

/* Where no input is reshaped, an unread one gives the two loops their extents. */
static Values build_inputs(Builder *at, const Splitter *self, AffineMaps *maps)
{
    int outer = (int)self->how.dim, num_loops = self->s.num_loops + 1;
    Values inputs = operand_range(self->s.op, 0, self->s.num_inputs);
    bool has_extents = false;
    for (int i = 0; i < inputs.count; i++) {
        Exprs positions = new_positions(self, i);
        for (int dim = positions.count - 1; dim >= 0 && !self->how.scaling; dim--) {
            if (self->s.maps.at[i]->results[dim] != expr_dim(outer))
                continue;
            inputs.at[i] = build_expanded(at, self, inputs.at[i], dim);
            positions.at[dim] = expr_dim(outer + 1);
            positions = inserted(positions, dim, expr_dim(outer));
            has_extents = true;
        }
        PUSH(*maps, affine_map(num_loops, 0, positions));
    }
    if (!has_extents) {
        PUSH(inputs, build_empty(at, EXPRS(self->outer_trips, self->inner_trips), integer_type(1)));
        PUSH(*maps, projection_map(num_loops, INTS(outer, outer + 1)));
    }
    return inputs;
}

static Value *build_start(Builder *at, const Splitter *self, int init, SplitReduction *made)
{
    Expr *count = self->how.inner_parallel ? self->inner_trips : self->outer_trips;
    Value *filled = build_identities(at, structured_init(&self->s, init), (int)self->how.insert_dim,
                                     EXPRS(count), (OpKind)combiner_of(&self->s, init)->kind);
    Op *empty = destination_of(filled)->op;
    if (self->how.use_alloc) {
        Op *alloc = build(builder_before(empty), BUFFERIZATION_ALLOC_TENSOR, op_operands(empty),
                          types_of(op_results(empty)), ATTRS(SEGMENTS(empty->num_operands, 0, 0)));
        replace_op(empty, op_results(alloc));
    }
    PUSH(made->empties, destination_of(filled)->op);
    PUSH(made->fills, filled->op);
    return filled;
}

static Op *build_partial(Builder *at, const Splitter *self, SplitReduction *made)
{
    const Structured *s = &self->s;
    int parallel = (int)self->how.dim + self->how.inner_parallel;
    AffineMaps maps = {0};
    Values inputs = build_inputs(at, self, &maps), inits = {0};
    for (int i = 0; i < s->num_inits; i++) {
        Exprs positions = new_positions(self, s->num_inputs + i);
        PUSH(inits, build_start(at, self, i, made));
        PUSH(maps, affine_map(s->num_loops + 1, 0,
                              inserted(positions, self->how.insert_dim, expr_dim(parallel))));
    }
    LoopSet reductions = 0;
    for (int loop = 0; loop < s->num_loops; loop++)
        if (is_reduction(s, loop))
            reductions |= loops_in(self->old_loops.at[loop]) & ~loop_bit(parallel);
    Op *partial = build_generic(at, inputs, inits, maps, reductions);
    set_tag(partial, tag_of(s->op));

    Block *body = op_body(partial);
    Values elements = {body->arguments.at, s->num_inputs, 0};
    for (int i = 0; i < s->num_inits; i++)
        PUSH(elements, body->arguments.at[inputs.count + i]);
    for (int i = 0; i < elements.count; i++)
        elements.at[i]->name = s->body->arguments.at[i]->name;
    Builder *inside = builder_at_end(body, at->location);
    Values yielded = build_inlined(inside, s->body, elements);
    /* Flags such as nsw and ninf held for the old order, and for the old start. */
    for (int i = 0; i < yielded.count; i++)
        yielded.at[i]->op->attrs = NULL;
    build(inside, LINALG_YIELD, yielded, NO_TYPES, NULL);
    reindex_body(body, self->old_loops, s->num_loops + 1);
    return partial;
}

static bool computes_with(AffineMap *map, int64_t loop)
{
    for (int dim = 0; dim < map->count; dim++)
        if (map->results[dim]->kind != EXPR_DIM && has_loop(loops_in(map->results[dim]), loop))
            return true;
    return false;
}

/* A map cannot multiply by a size that only run time knows, but the body can. */
static Op *fetch_unmappable(Op *op, ReductionSplit how)
{
    Splitter self = describe(op, how);
    for (int i = 0; i < self.s.num_inputs && !expr_is_constant(self.inner_trips); i++)
        if (computes_with(self.s.maps.at[i], how.dim))
            op = fetch_in_body(op, i);
    return op;
}

/* `how.factor` divides the extent. */
static void split_evenly(Op *op, ReductionSplit how, SplitReduction *made)
{
    build_size_checks(op);
    op = fetch_unmappable(op, how);
    Splitter self = describe(op, how);
    Builder *at = builder_before(op);
    made->partial = build_partial(at, &self, made);
    Values merged = {0};
    for (int i = 0; i < self.s.num_inits; i++) {
        Op *merge = build_merge(at, named(result(made->partial, i), "partial"), (int)how.insert_dim,
                                structured_init(&self.s, i), (OpKind)combiner_of(&self.s, i)->kind);
        PUSH(made->merges, generalize(merge));
        PUSH(merged, result(LAST(made->merges), 0));
    }
    replace_op(op, merged);
}

static bool choose_dim(const Structured *s, ReductionSplit *how, Diagnostic *why)
{
    LoopSet reduced = s->reductions;
    for (int i = s->num_inputs; i < s->maps.count; i++)
        reduced &= ~loops_of_operand(s, i);
    if (how->dim != UNSET)
        reduced &= how->dim < s->num_loops ? loop_bit(how->dim) : 0;
    if (!reduced && how->dim != UNSET)
        return refuse(why, s->op, "its dim %lld is not a reduction", (long long)how->dim);
    if (!reduced)
        return refuse(why, s->op, "it has no reduction");
    Exprs extents = loop_extents(s);
    for (how->dim = 0; how->dim < s->num_loops; how->dim++)
        if (has_loop(reduced, how->dim) &&
            !is_at_most(extents.at[how->dim], expr_constant(how->factor - 1)))
            return true;
    return refuse(why, s->op, "its reduction has fewer than %lld trips; give a smaller factor",
                  (long long)how->factor);
}

static bool check_operands(const Structured *s, ReductionSplit how, Diagnostic *why)
{
    if (s->num_loops == MAX_RANK)
        return refuse(why, s->op, "it has %d loops already, which is the limit", MAX_RANK);
    for (int i = 0; i < s->maps.count; i++) {
        Type *type = operand(s->op, i)->type;
        if (is_memref(type))
            return refuse(why, s->op, "it works on memrefs; split it before ir-bufferize");
        if (is_tensor(type) &&
            (type->layout || 2 * type->rank > MAX_RANK || is_vector(type->element)))
            return refuse(why, s->op, "cannot add a dim to %s", type_text(type));
        if (i >= s->num_inputs && how.insert_dim > type->rank)
            return refuse(why, s->op, "'insert-dim' must be at most %d, the rank of its result",
                          type->rank);
    }
    return true;
}

bool split_reduction(const Context *context, Op *op, ReductionSplit how, SplitReduction *made,
                     Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    Structured s = structured_of(op);
    if (how.factor < 1 || how.factor > INT32_MAX)
        return refuse(why, op, "the factor is not between 1 and %d", INT32_MAX);
    if (!choose_dim(&s, &how, why) || !check_operands(&s, how, why) ||
        !can_reorder_reduction(context, &s, why) || !has_independent_points(&s, why))
        return false;
    *made = (SplitReduction){0};
    Expr *extent = loop_extents(&s).at[how.dim];
    if (!is_multiple_of(extent, how.factor)) {
        Ops parts;
        if (!split_op(context, op, how.dim, EXPRS(whole_multiples(extent, how.factor)), &parts,
                      why))
            return false;
        op = parts.at[0];
        made->rest = parts.at[1];
    }
    split_evenly(op, how, made);
    return true;
}
