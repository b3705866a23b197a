/* How a tile reads and writes memory: by transfers along straight lines, and else by gathers. */
#include "transform/common/build_index.h"
#include "transform/vectorize/vectorizer.h"

/* Per dim of the base, the loop that it advances with, or -1, and by how much. */
typedef struct {
    Ints loops, steps;
} Lines;

/* A `kept` loop of one point is a line only where a dim is exactly that loop. */
static bool find_lines(Exprs position, LoopSet moving, LoopSet kept, Lines *lines)
{
    *lines = (Lines){ints_filled(position.count, -1), ints_filled(position.count, 1)};
    for (int dim = 0; dim < position.count; dim++) {
        Sum sum = sum_of(position.at[dim]);
        for (int i = 0; i < sum.terms.count; i++) {
            Term term = sum.terms.at[i];
            bool is_new = term.atom->kind == EXPR_DIM && term.factor > 0 &&
                          lines->loops.at[dim] < 0 &&
                          ints_find(lines->loops, term.atom->number) < 0;
            bool is_kept = is_new && position.at[dim] == term.atom && (loops_in(term.atom) & kept);
            if (!(loops_in(term.atom) & moving) && !is_kept)
                continue;
            if (!is_new)
                return false;
            lines->loops.at[dim] = term.atom->number;
            lines->steps.at[dim] = term.factor;
        }
    }
    return true;
}

bool is_straight(Exprs position, LoopSet moving)
{
    Lines lines;
    return find_lines(position, moving, 0, &lines);
}

bool is_dense(Exprs position, LoopSet moving)
{
    Lines lines;
    return find_lines(position, moving, 0, &lines) && ints_product(lines.steps) == 1;
}

/* A transfer has no strides, so they go into a slice. */
static Value *build_strided_view(const Vectorizer *v, Value *base, Exprs starts, Lines lines)
{
    Slice slice = {starts, constant_exprs(ints_filled(starts.count, 1)),
                   constant_exprs(lines.steps)};
    for (int dim = 0; dim < starts.count; dim++)
        if (lines.loops.at[dim] >= 0)
            slice.sizes.at[dim] = v->extents.at[lines.loops.at[dim]];
    return build_slice(v->at, base, slice);
}

/* `loops` gets the vector's dims. Without any, it holds one element. */
static Transfer build_access(const Vectorizer *v, Value *base, Exprs position, Ints *loops)
{
    Lines lines;
    find_lines(position, moving_loops(v->tile), v->kept, &lines);
    Exprs starts = map_apply(affine_map(v->s.num_loops, 0, position), constant_exprs(v->origin));
    if (ints_product(lines.steps) != 1) {
        base = build_strided_view(v, base, starts, lines);
        starts = constant_exprs(ints_filled(starts.count, 0));
    }
    *loops = (Ints){0};
    for (int dim = 0; dim < starts.count; dim++)
        if (lines.loops.at[dim] >= 0)
            PUSH(*loops, lines.loops.at[dim]);
    Transfer transfer = {.base = base, .indices = build_indices(v->at, starts)};
    transfer.mask = build_mask(v, *loops);
    if (v->tile.style.keeps_permutations)
        *loops = dims_of(v, loop_set_of(*loops));
    Ints dims = {0};
    for (int i = 0; i < loops->count; i++)
        PUSH(dims, ints_find(lines.loops, loops->at[i]));
    transfer.type = loops->count
                        ? vector_over(v->tile, *loops, base->type->element)
                        : vector_type(ints_filled(starts.count > 0, 1), base->type->element);
    transfer.map = loops->count ? projection_map(starts.count, dims) : NULL;
    return transfer;
}

/* The elements between neighbours along each dim; empty if they are not known. */
static Exprs gather_strides(Value *base)
{
    Ints strides;
    int64_t offset;
    if (is_memref(base->type) && base->type->layout) {
        bool is_known = memref_strides(base->type, &strides, &offset) && strides.count &&
                        ints_find(strides, DYNAMIC) < 0 && LAST(strides) == 1;
        return is_known ? constant_exprs(strides) : (Exprs){0};
    }
    Exprs dense = constant_exprs(ints_filled(base->type->rank, 1));
    for (int dim = dense.count - 1; dim > 0; dim--)
        dense.at[dim - 1] = expr_mul(dense.at[dim], extent_of(base, dim));
    return dense;
}

/* Its strides are not in its type, but those of its source may be known. */
static bool is_loose_subview(Value *base)
{
    return defined_by(base, MEMREF_SUBVIEW) && !gather_strides(base).count;
}

bool can_gather_from(const Value *base)
{
    while (is_loose_subview((Value *)base))
        base = operand(base->op, 0);
    return gather_strides((Value *)base).count > 0;
}

/* The same elements of the tensor that was sliced, since a slice would be copied to be dense. */
static Varyings indices_in_whole(const Vectorizer *v, const Op *cut, Varyings indices)
{
    Slice slice = slice_of(cut);
    Ints kept = kept_dims(cut);
    Varyings whole = {0};
    for (int dim = 0; dim < slice.offsets.count; dim++) {
        int own = ints_find(kept, dim);
        Expr *further = own < 0 ? expr_constant(0) : expr_mul(expr_dim(own), slice.strides.at[dim]);
        PUSH(whole, vectorize_expr(v, expr_add(slice.offsets.at[dim], further), indices));
    }
    return whole;
}

Varying build_gather(const Vectorizer *v, Value *base, Varyings indices)
{
    for (; defined_by(base, TENSOR_EXTRACT_SLICE) || is_loose_subview(base);
         base = operand(base->op, 0))
        indices = indices_in_whole(v, base->op, indices);
    Exprs strides = gather_strides(base);
    Value *zero = build_index_constant(v->at, 0);
    Varying offsets = {zero, 0};
    Values operands = VALUES(base);
    for (int dim = 0; dim < indices.count; dim++) {
        Varying index = narrow_to(v, indices.at[dim], moving_loops(v->tile));
        PUSH(operands, index.loops ? zero : index.value);
        if (!index.loops)
            continue;
        Varying stride = {build_index(v->at, strides.at[dim]), 0};
        offsets =
            combine_varying(v, ARITH_ADDI, offsets, combine_varying(v, ARITH_MULI, index, stride));
    }
    if (!offsets.loops)
        return (Varying){build_load(v->at, base, (Values){operands.at + 1, indices.count, 0}), 0};
    Type *type = with_element(offsets.value->type, base->type->element);
    Value *mask = build_mask(v, dims_of(v, offsets.loops));
    PUSH(operands, offsets.value);
    PUSH(operands,
         mask ? mask : build_splat_constant(v->at, with_element(type, integer_type(1)), 1));
    PUSH(operands, build_zero(v->at, type));
    return (Varying){build_value(v->at, VECTOR_GATHER, operands, type, NULL), offsets.loops};
}

static Varying finish_read(const Vectorizer *v, Value *vector, Ints loops)
{
    if (!loops.count)
        return (Varying){build_vector_extract(v->at, vector, ints_filled(vector->type->rank, 0)),
                         0};
    return (Varying){reorder_loops(v, vector, loops, dims_of(v, loop_set_of(loops))),
                     loop_set_of(loops)};
}

Varying read_at(const Vectorizer *v, Value *base, Exprs position)
{
    if (!is_straight(position, moving_loops(v->tile))) {
        Varyings loops = loop_indices(v), indices = {0};
        for (int dim = 0; dim < position.count; dim++)
            PUSH(indices, vectorize_expr(v, position.at[dim], loops));
        return build_gather(v, base, indices);
    }
    Ints loops;
    Transfer read = build_access(v, base, position, &loops);
    return loops.count ? finish_read(v, build_transfer_read(v->at, read), loops)
                       : (Varying){build_load(v->at, read.base, read.indices), 0};
}

/* An init is always a transfer, which can be hoisted together with its write. */
Varying read_varying(const Vectorizer *v, int index)
{
    Value *source = operand(v->s.op, index);
    Exprs position = map_results(v->s.maps.at[index]);
    if (is_scalar(source->type))
        return (Varying){source, 0};
    if (index < v->s.num_inputs)
        return read_at(v, source, position);
    Ints loops;
    Value *vector = build_transfer_read(v->at, build_access(v, source, position, &loops));
    return finish_read(v, named(vector, sequential_loops(&v->s) ? "acc" : NULL), loops);
}

Value *write_init(const Vectorizer *v, int init, Varying x)
{
    Ints loops;
    Transfer write = build_access(v, structured_init(&v->s, init),
                                  map_results(v->s.maps.at[v->s.num_inputs + init]), &loops);
    LoopSet written = loop_set_of(loops);
    x = narrow_to(v, x, written);
    write.vector = written
                       ? reorder_loops(v, spread_over(v, x, written), dims_of(v, written), loops)
                       : build_broadcast(v->at, x.value, write.type);
    return build_transfer_write(v->at, write);
}
