/*
 * One tile becomes straight vector code: reads, the body on vectors, reductions, writes. Each value
 * is a vector over just the loops that it varies with, or a scalar, and is broadcast on demand.
 */
#include <string.h>

#include "analysis/bounds.h"
#include "dialect/arith/build.h"
#include "dialect/arith/combiner.h"
#include "dialect/vector/build.h"
#include "transform/common/build_index.h"
#include "transform/common/legality.h"
#include "transform/vectorize/vectorize.h"

typedef struct {
    Value *value;
    LoopSet loops;
} Varying;

typedef struct {
    const Context *context;
    Structured s;
    Builder *at;
    Ints sizes;
    Ints order;     /* the loops that are vector dims; the lane loop is last */
    LoopSet kept;   /* the same, as a set */
    Expr *lane_end; /* the lane loop's extent where it is dynamic, else NULL */
    Map values;     /* from the body's values to their Varying */
} Vectorizer;

/* How an operand lies along the vector dims. */
typedef struct {
    Exprs starts;
    Ints loops, steps; /* per dim of the operand; a loop of -1 stays at its start */
} Access;

static bool describe_access(AffineMap *map, Ints sizes, LoopSet kept, Access *access)
{
    Exprs origin = constant_exprs(ints_filled(sizes.count, 0));
    *access =
        (Access){map_apply(map, origin), ints_filled(map->count, -1), ints_filled(map->count, 1)};
    for (int dim = 0; dim < map->count; dim++) {
        Sum sum = sum_of(map->results[dim]);
        for (int i = 0; i < sum.terms.count; i++) {
            Term term = sum.terms.at[i];
            for (int loop = 0; loop < sizes.count; loop++) {
                if (!has_loop(loops_in(term.atom) & kept, loop) ||
                    (sizes.at[loop] == 1 &&
                     (map->results[dim]->kind != EXPR_DIM || ints_find(access->loops, loop) >= 0)))
                    continue;
                if (term.atom->kind != EXPR_DIM || term.factor < 0 || access->loops.at[dim] >= 0 ||
                    ints_find(access->loops, loop) >= 0)
                    return false;
                access->loops.at[dim] = loop;
                access->steps.at[dim] = term.factor;
            }
        }
    }
    return true;
}

static LoopSet longer_than_one(Ints sizes)
{
    LoopSet loops = 0;
    for (int loop = 0; loop < sizes.count; loop++)
        if (sizes.at[loop] != 1)
            loops |= loop_bit(loop);
    return loops;
}

static bool can_vectorize_body(const Structured *s, Diagnostic *why)
{
    for (int i = 0; i < s->maps.count; i++)
        if (!is_scalar(s->body->arguments.at[i]->type))
            return refuse(why, s->op, "operand %d does not hold scalars", i);
    for (Op *op = s->body->first; op != s->body->last; op = op->next) {
        bool maps = has_trait(op, ELEMENTWISE) && strncmp(op->name, "index.", 6) != 0;
        if (!(maps || op->kind == ARITH_CONSTANT || op->kind == LINALG_INDEX ||
              op->kind == AFFINE_APPLY) ||
            !is_scalar(result(op, 0)->type))
            return refuse(why, s->op, "%s in its body has no vector form", op->name);
        Sum sum = op->kind == AFFINE_APPLY ? sum_of(op_attr(op, "map")->map->results[0]) : (Sum){0};
        for (int i = 0; i < sum.terms.count; i++)
            if (sum.terms.at[i].atom->lhs)
                return refuse(why, s->op,
                              "an affine.apply in its body divides, and has no vector form");
    }
    return true;
}

bool can_vectorize_tile(const Context *context, const Structured *s, Ints sizes, int lane_loop,
                        Diagnostic *why)
{
    if (!can_vectorize_body(s, why) || !has_independent_points(s, why))
        return false;
    LoopSet moving = longer_than_one(sizes), reduced = moving & sequential_loops(s);
    for (int i = 0; i < s->maps.count; i++) {
        Access access;
        if (!describe_access(s->maps.at[i], sizes, moving, &access))
            return refuse(why, s->op, "operand %d is not read along straight lines", i);
        if (i >= s->num_inputs &&
            ((loops_of_operand(s, i) & reduced) || ints_product(access.steps) != 1))
            return refuse(why, s->op, "operand %d is not written as a dense block", i);
    }
    for (int i = 0; reduced && i < s->num_inits; i++)
        if (!combiner_of(s, i))
            return refuse(why, s->op, "its combiner is not add, mul, min, max, and, or or xor");
    return !has_loop(reduced, lane_loop) || can_reorder_reduction(context, s, why);
}

static Ints dims_of(const Vectorizer *v, LoopSet loops)
{
    Ints dims = {0};
    for (int i = 0; i < v->order.count; i++)
        if (has_loop(loops, v->order.at[i]))
            PUSH(dims, v->order.at[i]);
    return dims;
}

static LoopSet set_of(Ints loops)
{
    LoopSet set = 0;
    for (int i = 0; i < loops.count; i++)
        set |= loop_bit(loops.at[i]);
    return set;
}

/* Transposes a vector whose dims are the loops `from` into the order `to`. */
static Value *reorder(const Vectorizer *v, Value *vector, Ints from, Ints to)
{
    Ints permutation = ZEROED(Ints, to.count);
    for (int i = 0; i < to.count; i++)
        permutation.at[i] = ints_find(from, to.at[i]);
    return build_vector_transpose(v->at, vector, permutation);
}

static Value *spread(const Vectorizer *v, Varying x, LoopSet loops)
{
    if (x.loops == loops)
        return x.value;
    Ints dims = dims_of(v, x.loops ? loops & ~x.loops : loops), own = dims_of(v, x.loops);
    PUSH_ALL(dims, own);
    Type *type = vector_type(ints_permuted(v->sizes, dims), element_of(x.value->type));
    return reorder(v, build_broadcast(v->at, x.value, type), dims, dims_of(v, loops));
}

static Value *build_mask(const Vectorizer *v, Ints loops)
{
    int lane = ints_find(loops, LAST(v->order));
    if (!v->lane_end || lane < 0)
        return NULL;
    Ints shape = ints_permuted(v->sizes, loops);
    Exprs bounds = constant_exprs(shape);
    bounds.at[lane] = v->lane_end;
    return build_create_mask(v->at, shape, build_indices(v->at, bounds));
}

/* A transfer has no strides, so they go into a slice. */
static Value *build_strided_view(const Vectorizer *v, Value *base, Access *access)
{
    Slice slice = slice_at(access->starts, constant_exprs(ints_filled(access->loops.count, 1)));
    for (int dim = 0; dim < access->loops.count; dim++) {
        int64_t loop = access->loops.at[dim];
        if (loop >= 0)
            slice.sizes.at[dim] = v->lane_end && loop == LAST(v->order)
                                      ? v->lane_end
                                      : expr_constant(v->sizes.at[loop]);
        slice.strides.at[dim] = expr_constant(access->steps.at[dim]);
        access->starts.at[dim] = expr_constant(0);
    }
    return build_slice(v->at, base, slice);
}

/* `loops` gets the vector's dims, in the operand's order. Without any, it holds one element. */
static Transfer build_access(const Vectorizer *v, int index, Ints *loops)
{
    Access access;
    describe_access(v->s.maps.at[index], v->sizes, v->kept, &access);
    Value *base = operand(v->s.op, index);
    if (ints_product(access.steps) != 1)
        base = build_strided_view(v, base, &access);
    Ints dims = {0};
    *loops = (Ints){0};
    for (int dim = 0; dim < access.loops.count; dim++)
        if (access.loops.at[dim] >= 0) {
            PUSH(dims, dim);
            PUSH(*loops, access.loops.at[dim]);
        }
    Transfer transfer = {.base = base, .indices = build_indices(v->at, access.starts)};
    transfer.mask = build_mask(v, *loops);
    transfer.type = vector_type(loops->count ? ints_permuted(v->sizes, *loops)
                                             : ints_filled(base->type->rank > 0, 1),
                                base->type->element);
    transfer.map = loops->count ? projection_map(base->type->rank, dims) : NULL;
    return transfer;
}

static Varying read_operand(const Vectorizer *v, int index)
{
    Value *source = operand(v->s.op, index);
    if (is_scalar(source->type))
        return (Varying){source, 0};
    Ints loops;
    Transfer read = build_access(v, index, &loops);
    bool is_init = index >= v->s.num_inputs;
    if (!loops.count && !is_init)
        return (Varying){build_load(v->at, read.base, read.indices), 0};
    Value *vector =
        named(build_transfer_read(v->at, read), is_init && sequential_loops(&v->s) ? "acc" : NULL);
    if (!loops.count)
        return (Varying){build_vector_extract(v->at, vector, ints_filled(read.type->rank, 0)), 0};
    return (Varying){reorder(v, vector, loops, dims_of(v, set_of(loops))), set_of(loops)};
}

static Value *write_init(const Vectorizer *v, int init, Varying x)
{
    Ints loops;
    Transfer write = build_access(v, v->s.num_inputs + init, &loops);
    /* What still varies along a loop that the init lacks does so over a single point. */
    if (x.loops & ~set_of(loops)) {
        x.loops &= set_of(loops);
        x.value =
            x.loops ? build_shape_cast(v->at, x.value, ints_permuted(v->sizes, dims_of(v, x.loops)))
                    : build_vector_extract(v->at, x.value, ints_filled(x.value->type->rank, 0));
    }
    write.vector = loops.count
                       ? reorder(v, spread(v, x, set_of(loops)), dims_of(v, set_of(loops)), loops)
                       : build_broadcast(v->at, x.value, write.type);
    return build_transfer_write(v->at, write);
}

static Varying varying_of(const Vectorizer *v, Value *value)
{
    const Varying *known = map_get(&v->values, value);
    return known ? *known : (Varying){value, 0};
}

static void define(Vectorizer *v, const Value *value, Varying x)
{
    map_put(&v->values, value, arena_copy(&x, sizeof x));
}

static Varying combine(const Vectorizer *v, OpKind kind, Varying a, Varying b)
{
    Value *lhs = spread(v, a, a.loops | b.loops);
    Value *rhs = spread(v, b, a.loops | b.loops);
    return (Varying){build_binary(v->at, kind, lhs, rhs), a.loops | b.loops};
}

static Varying vectorize_affine(const Vectorizer *v, const Op *op)
{
    AffineMap *map = op_attr(op, "map")->map;
    Sum sum = sum_of(map->results[0]);
    Varying total = {build_index_constant(v->at, sum.constant), 0};
    for (int i = 0; i < sum.terms.count; i++) {
        Expr *atom = sum.terms.at[i].atom;
        Varying x = varying_of(
            v, operand(op, (int)atom->number + (atom->kind == EXPR_SYMBOL ? map->num_dims : 0)));
        Varying factor = {build_index_constant(v->at, sum.terms.at[i].factor), 0};
        total = combine(v, ARITH_ADDI, total, combine(v, ARITH_MULI, x, factor));
    }
    return total;
}

static Varying vectorize_index(const Vectorizer *v, int64_t loop)
{
    if (v->sizes.at[loop] == 1)
        return (Varying){build_index_constant(v->at, 0), 0};
    Type *type = vector_type(INTS(v->sizes.at[loop]), index_type());
    return (Varying){build_value(v->at, VECTOR_STEP, NO_VALUES, type, NULL), loop_bit(loop)};
}

/* One division then serves a whole row. Half precision has too little range for that. */
static bool divides_by_reciprocal(const Vectorizer *v, const Op *op)
{
    if (op->kind != ARITH_DIVF || v->context->fp == FP_STRICT || result(op, 0)->type->width < 32)
        return false;
    LoopSet lanes = loop_bit(LAST(v->order));
    return (varying_of(v, operand(op, 0)).loops & ~varying_of(v, operand(op, 1)).loops & lanes) !=
           0;
}

static void vectorize_scalar_op(Vectorizer *v, const Op *op)
{
    if (divides_by_reciprocal(v, op)) {
        Varying one = {build_constant(v->at, float_attr(result(op, 0)->type, 1)), 0};
        Varying reciprocal = combine(v, ARITH_DIVF, one, varying_of(v, operand(op, 1)));
        define(v, result(op, 0), combine(v, ARITH_MULF, varying_of(v, operand(op, 0)), reciprocal));
        return;
    }
    if (op->kind == LINALG_INDEX || op->kind == AFFINE_APPLY) {
        define(v, result(op, 0),
               op->kind == AFFINE_APPLY ? vectorize_affine(v, op)
                                        : vectorize_index(v, attr_int(op_attr(op, "dim"))));
        return;
    }
    LoopSet loops = 0;
    for (int i = 0; i < op->num_operands; i++)
        loops |= varying_of(v, operand(op, i)).loops;
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
        operands.at[i] = spread(v, varying_of(v, operands.at[i]), loops);
    Types types = types_of(op_results(op));
    for (int i = 0; loops && i < types.count; i++)
        types.at[i] = with_element(operands.at[0]->type, types.at[i]);
    Op *copy = build_clone_with(v->at, op, operands, types);
    copy->location = op->location ? op->location : v->at->location;
    for (int i = 0; i < types.count; i++)
        define(v, result(op, i), (Varying){result(copy, i), loops});
}

static Attr *contraction_map(const Vectorizer *v, LoopSet all, LoopSet loops)
{
    Ints dims = dims_of(v, all), own = dims_of(v, loops);
    for (int i = 0; i < own.count; i++)
        own.at[i] = ints_find(dims, own.at[i]);
    return map_attr(projection_map(dims.count, own));
}

/* A sum of products whose factors both run along every reduced loop; else NULL. */
static Value *build_contraction(const Vectorizer *v, int init, Varying acc, LoopSet reduced)
{
    Op *sum = combiner_of(&v->s, init), *product = contribution_of(&v->s, init)->op;
    bool is_product = product && product->block == v->s.body &&
                      product->kind == (sum->kind == ARITH_ADDF ? ARITH_MULF : ARITH_MULI);
    if (!is_product || (sum->kind != ARITH_ADDF && sum->kind != ARITH_ADDI) ||
        has_loop(reduced, LAST(v->order)) || !reduced)
        return NULL;
    Varying a = varying_of(v, operand(product, 0)), b = varying_of(v, operand(product, 1));
    LoopSet all = a.loops | b.loops;
    if ((a.loops & b.loops & reduced) != reduced || all != (acc.loops | reduced))
        return NULL;
    Ints dims = dims_of(v, all);
    Attrs kinds = ZEROED(Attrs, dims.count), maps = {0};
    for (int i = 0; i < dims.count; i++)
        kinds.at[i] = enum_attr("vector.iterator_type",
                                has_loop(reduced, dims.at[i]) ? "reduction" : "parallel");
    for (int i = 0; i < 3; i++)
        PUSH(maps, contraction_map(v, all, i == 0 ? a.loops : i == 1 ? b.loops : acc.loops));
    Attr *attrs = ATTRS({"indexing_maps", array_attr(maps)}, {"iterator_types", array_attr(kinds)});
    return build_value(v->at, VECTOR_CONTRACT, VALUES(a.value, b.value, acc.value), acc.value->type,
                       attrs);
}

static Value *build_reduction(const Vectorizer *v, int init, Varying acc, LoopSet reduced)
{
    OpKind kind = (OpKind)combiner_of(&v->s, init)->kind;
    Ints dims = dims_of(v, acc.loops | reduced), positions = {0};
    Value *terms = spread(v, varying_of(v, contribution_of(&v->s, init)), acc.loops | reduced);
    Value *mask = has_loop(reduced, LAST(v->order)) ? build_mask(v, dims) : NULL;
    if (mask)
        terms = build_select(v->at, mask, terms,
                             build_splat_constant(v->at, terms->type,
                                                  combiner_identity(kind, terms->type->element)));
    for (int i = 0; i < dims.count; i++)
        if (has_loop(reduced, dims.at[i]))
            PUSH(positions, i);
    Attr *attrs = ATTRS({"kind", vector_kind_attr(kind)},
                        {"reduction_dims", dense_array_attr(64, positions)});
    return build_value(v->at, VECTOR_MULTI_REDUCTION, VALUES(terms, acc.value), acc.value->type,
                       attrs);
}

/* A reduction over one point is just the body, whatever that is. */
static Varying outcome_of(const Vectorizer *v, int init)
{
    LoopSet reduced = v->kept & sequential_loops(&v->s);
    Varying acc = varying_of(v, v->s.body->arguments.at[v->s.num_inputs + init]);
    Value *total = combiner_of(&v->s, init) ? build_contraction(v, init, acc, reduced) : NULL;
    if (!total && (reduced & longer_than_one(v->sizes)))
        total = build_reduction(v, init, acc, reduced);
    return total ? (Varying){total, acc.loops} : varying_of(v, operand(v->s.body->last, init));
}

/* Loops of one point are no vector dims, but for the lane loop and for a contraction's last. */
static void choose_dims(Vectorizer *v, int lane_loop)
{
    LoopSet sequential = sequential_loops(&v->s);
    v->kept = longer_than_one(v->sizes) | (loop_bit(lane_loop) & ~sequential);
    for (int loop = v->s.num_loops - 1;
         loop >= 0 && !(v->kept & sequential) && v->s.num_inits == 1 && combiner_of(&v->s, 0);
         loop--) {
        int readers = 0;
        for (int i = 0; i < v->s.num_inputs; i++)
            readers += map_find_dim(v->s.maps.at[i], loop) >= 0;
        if (has_loop(sequential, loop) && readers > 1)
            v->kept |= loop_bit(loop);
    }
    for (int loop = 0; loop < v->s.num_loops; loop++)
        if (has_loop(v->kept, loop) && loop != lane_loop)
            PUSH(v->order, loop);
    PUSH(v->order, lane_loop);
}

void vectorize_tile(const Context *context, Op *op, Ints sizes, int lane_loop)
{
    Vectorizer v = {
        .context = context, .s = structured_of(op), .at = builder_before(op), .sizes = sizes};
    Expr *lane_end = index_simplify(loop_extents(&v.s).at[lane_loop]);
    v.lane_end = expr_is_constant(lane_end) ? NULL : lane_end;
    choose_dims(&v, lane_loop);
    for (int i = 0; i < v.s.maps.count; i++)
        if (reads_operand(&v.s, i))
            define(&v, v.s.body->arguments.at[i], read_operand(&v, i));
    for (const Op *inner = v.s.body->first; inner != v.s.body->last; inner = inner->next)
        vectorize_scalar_op(&v, inner);
    Values results = {0};
    for (int i = 0; i < v.s.num_inits; i++) {
        Value *written = write_init(&v, i, outcome_of(&v, i));
        if (written)
            PUSH(results, written);
    }
    replace_op(op, results);
}
