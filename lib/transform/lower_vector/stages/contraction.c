/* A vector.contract as operands and loops that can be rearranged, and back. */
#include "transform/lower_vector/stages/parts.h"

void widen_factors(Op *contract)
{
    Type *from = operand(contract, LHS)->type->element, *to = element_of(result(contract, 0)->type);
    Op *place = op_parent(contract)->kind == VECTOR_MASK ? op_parent(contract) : contract;
    for (int side = LHS; side <= RHS && from != to; side++)
        set_operand(contract, side,
                    build_cast(builder_before(place), conversion_kind(from, to, false),
                               operand(contract, side), to));
}

bool can_widen_factors(const Op *contract)
{
    Type *from = operand(contract, LHS)->type->element, *to = element_of(result(contract, 0)->type);
    return from == to ||
           (from->signedness == SIGNLESS && to->signedness == SIGNLESS &&
            (is_float(to) || !is_float(from)) && conversion_kind(from, to, false) != OP_KIND_COUNT);
}

Contraction contraction_of(const Op *op)
{
    Contraction c = {.sizes = contraction_sizes(op)};
    c.combiner = combiner_for(op_attr(op, "kind"), element_of(result(op, 0)->type));
    for (int i = LHS; i <= ACC; i++) {
        c.operands[i] = operand(op, i);
        c.loops[i] = map_dims(contraction_map(op, i));
    }
    return c;
}

static Ints factor_loops(const Contraction *c, bool only_reductions)
{
    Ints loops = {0};
    for (int loop = 0; loop < c->sizes.count; loop++)
        if ((ints_find(c->loops[LHS], loop) >= 0 || ints_find(c->loops[RHS], loop) >= 0) &&
            !(only_reductions && ints_find(c->loops[ACC], loop) >= 0))
            PUSH(loops, loop);
    return loops;
}

Ints reduction_loops(const Contraction *c)
{
    return factor_loops(c, true);
}

bool factors_share_reductions(const Contraction *c)
{
    Ints loops = reduction_loops(c);
    for (int i = 0; i < loops.count; i++)
        if (ints_find(c->loops[LHS], loops.at[i]) < 0 || ints_find(c->loops[RHS], loops.at[i]) < 0)
            return false;
    return true;
}

Value *build_contraction(Builder *at, const Contraction *c)
{
    Ints used = factor_loops(c, false);
    AffineMaps maps = {0};
    Attrs iterators = {0};
    for (int i = LHS; i <= ACC; i++) {
        Ints dims = ints_copy(c->loops[i]);
        for (int dim = 0; dim < dims.count; dim++)
            dims.at[dim] = ints_find(used, dims.at[dim]);
        PUSH(maps, projection_map(used.count, dims));
    }
    for (int i = 0; i < used.count; i++)
        PUSH(iterators,
             enum_attr("vector.iterator_type",
                       ints_find(c->loops[ACC], used.at[i]) < 0 ? "reduction" : "parallel"));
    return build_value(
        at, VECTOR_CONTRACT, VALUES(c->operands[LHS], c->operands[RHS], c->operands[ACC]),
        c->operands[ACC]->type,
        ATTRS({"indexing_maps", maps_attr(maps)}, {"iterator_types", array_attr(iterators)},
              {"kind", is_sum(c->combiner) ? NULL : vector_kind_attr(c->combiner)}));
}

Contraction with_loop_first(Builder *at, Contraction c, int64_t loop)
{
    for (int i = LHS; i <= ACC; i++) {
        int dim = ints_find(c.loops[i], loop);
        if (dim <= 0)
            continue;
        Ints others = without(c.loops[i], dim);
        c.operands[i] = build_dim_first(at, c.operands[i], dim);
        c.loops[i] = ints_filled(1, loop);
        PUSH_ALL(c.loops[i], others);
    }
    return c;
}

Contraction contraction_at(Builder *at, Contraction c, int64_t loop, int64_t index)
{
    for (int i = LHS; i <= ACC; i++) {
        if (ints_find(c.loops[i], loop) < 0)
            continue;
        c.operands[i] = build_vector_extract(at, c.operands[i], INTS(index));
        c.loops[i] = all_after(c.loops[i], 1);
    }
    return c;
}
