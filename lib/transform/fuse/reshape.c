/*
 * Moves a reshape across a structured op, by giving the op the loops of the other side:
 *
 *   %f = collapse_shape %x : 2x3 into 6           %e = generic ins(%x) : 2x3
 *   %r = generic ins(%f) : 6                =>    %r = collapse_shape %e : 2x3 into 6
 */
#include "analysis/groups.h"
#include "ir/capacity.h"
#include "transform/common/build_index.h"
#include "transform/common/reshapes.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/fuse/body.h"
#include "transform/fuse/conditions.h"

/* The op as it is to be. */
typedef struct {
    int num_loops;
    LoopSet reductions;
    Exprs point; /* each old loop in terms of the new ones */
    Values operands;
    AffineMaps maps;
} Reshaped;

static Op *build_reshaped(const Structured *s, const Reshaped *new)
{
    Op *op = build_generic(builder_before(s->op), (Values){new->operands.at, s->num_inputs, 0},
                           (Values){new->operands.at + s->num_inputs, s->num_inits, 0}, new->maps,
                           new->reductions);
    set_tag(op, tag_of(s->op));
    Block *body = op_body(op);
    for (int i = 0; i < body->arguments.count; i++)
        body->arguments.at[i]->name = s->body->arguments.at[i]->name;
    Builder *at = builder_at_end(body, op->location);
    Values yielded = copy_body(at, s, body->arguments, new->point, new->num_loops);
    build(at, LINALG_YIELD, yielded, NO_TYPES, NULL);
    return op;
}

/* The op would only gain dims of size 1, and meet no structured op on the other side. */
static bool expands_in_vain(const Op *reshape)
{
    bool is_collapse = reshape->kind == TENSOR_COLLAPSE_SHAPE;
    Value *wide = is_collapse ? operand(reshape, 0) : result(reshape, 0);
    DimGroups groups = reassociation_of(reshape);
    for (int i = 0; i < groups.count; i++) {
        Ints sizes = ints_permuted(shape_of(wide->type), groups.at[i]);
        for (int j = 0, long_dims = 0; j < sizes.count; j++)
            if (sizes.at[j] != 1 && long_dims++)
                return false;
    }
    Op *beyond = is_collapse ? wide->op : sole_user(wide);
    return !beyond || (!has_trait(beyond, STRUCTURED) && !ends_tiles(beyond));
}

static bool can_absorb(Op *op, const Op *reshape, const Fusion *fusion, Diagnostic *why)
{
    if (!is_fusable(op, why))
        return false;
    Structured s = structured_of(op);
    for (int i = 0; i < op->num_operands; i++)
        if (operand(op, i)->type->layout || is_vector(operand(op, i)->type))
            return refuse(why, op, "operand %d cannot be reshaped", i);
    bool expands = reshape->kind == TENSOR_COLLAPSE_SHAPE || operand(reshape, 0)->op == op;
    if (fusion->must_pay &&
        (is_product(&s) || (expands && (!is_elementwise(&s) || expands_in_vain(reshape))) ||
         reshape->block != op->block))
        return refuse(why, op, "other loops would make it slower");
    Value *link = operand(reshape, 0)->op == op ? operand(reshape, 0) : result(reshape, 0);
    return fusion->multi_use || sole_user(link) ||
           refuse(why, op, "the tensor between it and the %s has other users; give --multi-use",
                  reshape->name);
}

/* Taking the shape of this input would part the op from the loops that make another. */
static bool strays_from_anchor(Op *op, int index, const Fusion *fusion)
{
    return fusion->must_pay && follows_anchor(op) && !follows_anchor_by(op, index);
}

/* Splitting loops. */

/* Per loop, the extents of its parts; none if it stays whole. */
typedef VEC(Exprs) Splits;

static bool find_splits(const Structured *s, int index, DimGroups groups, Exprs sizes,
                        Splits *splits, Diagnostic *why)
{
    *splits = ZEROED(Splits, s->num_loops);
    Ints loops = map_dims(s->maps.at[index]);
    LoopSet split = 0;
    for (int dim = 0; dim < groups.count; dim++) {
        if (groups.at[dim].count == 1)
            continue;
        if (loops.at[dim] < 0 || map_find_dim(s->maps.at[index], (int)loops.at[dim]) != dim)
            return refuse(why, s->op, "dim %d of operand %d is not a loop of its own", dim, index);
        splits->at[loops.at[dim]] =
            (Exprs){sizes.at + groups.at[dim].at[0], groups.at[dim].count, 0};
        split |= loop_bit(loops.at[dim]);
    }
    int added = sizes.count - groups.count;
    for (int i = 0; i < s->maps.count; i++) {
        LoopSet seen = 0;
        for (int dim = 0; dim < s->maps.at[i]->count; dim++) {
            Expr *position = s->maps.at[i]->results[dim];
            LoopSet used = loops_in(position) & split;
            if (used && (position->kind != EXPR_DIM || (used & seen)))
                return refuse(why, s->op, "operand %d does not follow the loops to split plainly",
                              i);
            seen |= used;
        }
        if (s->maps.at[i]->count + added > MAX_RANK || s->num_loops + added > MAX_RANK)
            return refuse(why, s->op, "it would have more than %d dims", MAX_RANK);
    }
    return split || refuse(why, s->op, "the reshape splits none of its loops");
}

/* `firsts` gets the first new loop of each old one. */
static Reshaped split_loops(const Structured *s, Splits splits, Exprs *firsts)
{
    Reshaped new = {0};
    for (int loop = 0; loop < s->num_loops; loop++) {
        Expr *position = expr_dim(new.num_loops);
        PUSH(*firsts, position);
        int count = splits.at[loop].count ? splits.at[loop].count : 1;
        for (int part = 1; part < count; part++)
            position = expr_add(expr_mul(position, splits.at[loop].at[part]),
                                expr_dim(new.num_loops + part));
        PUSH(new.point, position);
        if (is_reduction(s, loop))
            new.reductions |= (loop_bit(count) - 1) << new.num_loops;
        new.num_loops += count;
    }
    return new;
}

/* Adds the expanded operand and its map to `new`, and returns how its dims were split. */
static DimGroups expand_operand(const Structured *s, int index, Splits splits, Exprs firsts,
                                Reshaped *new)
{
    Value *value = operand(s->op, index);
    DimGroups groups = {0};
    Exprs sizes = {0}, positions = {0};
    for (int dim = 0; dim < s->maps.at[index]->count; dim++) {
        Expr *old = s->maps.at[index]->results[dim];
        Expr *first = expr_substitute(old, firsts, (Exprs){0});
        Exprs parts = old->kind == EXPR_DIM ? splits.at[old->number] : (Exprs){0};
        if (!parts.count)
            PUSH(parts, extent_of(value, dim));
        PUSH(groups, (Ints){0});
        for (int part = 0; part < parts.count; part++) {
            PUSH(LAST(groups), sizes.count);
            PUSH(sizes, parts.at[part]);
            PUSH(positions, part ? expr_dim((int)first->number + part) : first);
        }
    }
    PUSH(new->operands, build_expand_shape(builder_before(s->op), value, groups, sizes));
    PUSH(new->maps, affine_map(new->num_loops, 0, positions));
    return groups;
}

static Op *expand_op(const Structured *s, Splits splits)
{
    build_size_checks(s->op);
    Exprs firsts = {0};
    Reshaped new = split_loops(s, splits, &firsts);
    DimGroups *groups = NEW_ARRAY(DimGroups, s->maps.count);
    for (int i = 0; i < s->maps.count; i++)
        groups[i] = expand_operand(s, i, splits, firsts, &new);
    Op *op = build_reshaped(s, &new);
    Builder *at = builder_before(s->op);
    Values results = op_results(op);
    for (int i = 0; i < results.count; i++) {
        Value *collapsed = build_collapse_shape(at, results.at[i], groups[s->num_inputs + i]);
        results.at[i] = build_shaped_cast(at, collapsed, result(s->op, i)->type);
    }
    replace_op(s->op, results);
    return op;
}

/* Reads `source` in place of an input that shows the same elements at other positions. */
static bool read_directly(Op **op, int index, Value *source, Exprs positions, Diagnostic *why)
{
    Structured s = structured_of(*op);
    AffineMap *map = affine_map(s.num_loops, 0, positions);
    AffineMaps maps = {0};
    for (int i = 0; i < s.maps.count; i++)
        PUSH(maps, i == index ? map : s.maps.at[i]);
    if (!bounds_every_loop(maps, s.num_loops))
        return refuse(why, *op, "only input %d gives one of its loops an extent", index);
    build_size_checks(*op);
    *op = with_map(*op, index, map);
    set_operand(*op, index, source);
    return true;
}

bool absorb_collapse(Op **op, int index, const Fusion *fusion, Diagnostic *why)
{
    Structured s = structured_of(*op);
    Op *collapse = defined_by(operand(*op, index), TENSOR_COLLAPSE_SHAPE);
    if (index >= s.num_inputs || !collapse || !can_absorb(*op, collapse, fusion, why))
        return false;
    Value *source = operand(collapse, 0);
    DimGroups groups = reassociation_of(collapse);
    Splits splits;
    if (strays_from_anchor(*op, index, fusion))
        return refuse(why, *op, "it could no longer follow the tiles of its producer");
    if (!groups.count) {
        if (!read_directly(op, index, source, constant_exprs(ints_filled(source->type->rank, 0)),
                           why))
            return false;
    } else if (find_splits(&s, index, groups, extents_of(source), &splits, why)) {
        *op = expand_op(&s, splits);
    } else {
        return false;
    }
    erase_if_unused(collapse);
    return true;
}

/* The earliest, so that the choice does not depend on the order of the uses. */
static Op *expansion_of(const Value *value)
{
    Op *found = NULL;
    FOR_USES (use, value)
        if (use->user->kind == TENSOR_EXPAND_SHAPE && use->user->block == value->op->block &&
            (!found || use->user->order < found->order))
            found = use->user;
    return found;
}

bool absorb_result_expansion(Op **op, int index, const Fusion *fusion, Diagnostic *why)
{
    Structured s = structured_of(*op);
    int made = index - s.num_inputs;
    Op *expand = made >= 0 && made < (*op)->num_results ? expansion_of(result(*op, made)) : NULL;
    if (!expand || !can_absorb(*op, expand, fusion, why))
        return false;
    if (fusion->must_pay && follows_anchor(*op))
        return refuse(why, *op, "it could no longer follow the tiles of its producer");
    DimGroups groups = reassociation_of(expand);
    Splits splits;
    if (!find_splits(&s, index, groups, extents_of(result(expand, 0)), &splits, why))
        return false;
    redirect_size_queries(result(*op, made), operand(*op, index));
    if (!gather_values(operand_range(expand, 1, expand->num_operands - 1), *op))
        return refuse(why, *op, "the expanded sizes are only known after it");
    *op = expand_op(&s, splits);
    Op *collapse = operand(expand, 0)->op;
    Builder *at = builder_before(expand);
    replace_op(expand, VALUES(build_shaped_cast(at, result(*op, made), result(expand, 0)->type)));
    erase_if_unused(collapse);
    return true;
}

/* Merging loops. */

/* Wherever a map has one of these loops, it has them all, side by side and in order. */
static bool stay_together(AffineMap *map, Ints loops, LoopSet set)
{
    Ints dims = map_dims(map);
    for (int dim = 0; dim < dims.count; dim++) {
        if (!(loops_in(map->results[dim]) & set))
            continue;
        if (dim + loops.count > dims.count ||
            !ints_equal((Ints){dims.at + dim, loops.count, 0}, loops))
            return false;
        dim += loops.count - 1;
    }
    return true;
}

static bool can_merge(const Structured *s, Ints loops, LoopSet *taken)
{
    LoopSet set = 0, sequential = sequential_loops(s) | s->reductions;
    for (int i = 0; i < loops.count; i++) {
        if (loops.at[i] < 0 || has_loop(set | *taken, loops.at[i]) ||
            is_reduction(s, (int)loops.at[i]) != is_reduction(s, (int)loops.at[0]))
            return false;
        /* An element's updates keep their order if each such loop is the very next of its kind. */
        LoopSet before = sequential & (loop_bit(loops.at[i]) - 1);
        if (i && has_loop(sequential, loops.at[i]) && before >> loops.at[i - 1] != 1)
            return false;
        set |= loop_bit(loops.at[i]);
    }
    for (int i = 0; i < s->maps.count; i++)
        if (!stay_together(s->maps.at[i], loops, set))
            return false;
    *taken |= set;
    return true;
}

/* `merged` has, at the first loop of each group, all its loops; `followers` are the others. */
static Reshaped merge_loops(const Structured *s, DimGroups merged, LoopSet followers,
                            Exprs *renamed)
{
    Reshaped new = {.point = ZEROED(Exprs, s->num_loops)};
    Exprs extents = loop_extents(s);
    *renamed = ZEROED(Exprs, s->num_loops);
    for (int loop = 0; loop < s->num_loops; loop++) {
        if (has_loop(followers, loop))
            continue;
        Expr *rest = renamed->at[loop] = expr_dim(new.num_loops);
        for (int i = merged.at[loop].count - 1; i > 0; i--) {
            int64_t inner = merged.at[loop].at[i];
            renamed->at[inner] = renamed->at[loop];
            new.point.at[inner] = expr_binary(EXPR_MOD, rest, extents.at[inner]);
            rest = expr_binary(EXPR_FLOORDIV, rest, extents.at[inner]);
        }
        new.point.at[loop] = rest;
        new.reductions |= is_reduction(s, loop) ? loop_bit(new.num_loops) : 0;
        new.num_loops++;
    }
    return new;
}

static DimGroups collapse_operand(const Structured *s, int index, LoopSet followers, Exprs renamed,
                                  Reshaped *new)
{
    DimGroups groups = {0};
    Exprs positions = {0};
    for (int dim = 0; dim < s->maps.at[index]->count; dim++) {
        Expr *old = s->maps.at[index]->results[dim];
        if (!dim || !(loops_in(old) & followers)) {
            PUSH(groups, (Ints){0});
            PUSH(positions, expr_substitute(old, renamed, (Exprs){0}));
        }
        PUSH(LAST(groups), dim);
    }
    PUSH(new->operands, build_collapse_shape(builder_before(s->op), operand(s->op, index), groups));
    PUSH(new->maps, affine_map(new->num_loops, 0, positions));
    return groups;
}

static Op *collapse_op(const Structured *s, DimGroups merged, LoopSet followers)
{
    build_size_checks(s->op);
    Exprs renamed;
    Reshaped new = merge_loops(s, merged, followers, &renamed);
    DimGroups *groups = NEW_ARRAY(DimGroups, s->maps.count);
    for (int i = 0; i < s->maps.count; i++)
        groups[i] = collapse_operand(s, i, followers, renamed, &new);
    Op *op = build_reshaped(s, &new);
    Builder *at = builder_before(s->op);
    Values results = op_results(op);
    for (int i = 0; i < results.count; i++) {
        Value *init = structured_init(s, i);
        Value *expanded =
            build_expand_shape(at, results.at[i], groups[s->num_inputs + i], extents_of(init));
        results.at[i] = build_shaped_cast(at, expanded, init->type);
    }
    replace_op(s->op, results);
    return op;
}

/* An expansion that only adds dims of size 1 needs no other loops: the map leaves them out. */
static bool skip_unit_dims(Op **op, int index, const Op *expand, Diagnostic *why)
{
    DimGroups groups = reassociation_of(expand);
    AffineMap *map = structured_of(*op).maps.at[index];
    Exprs positions = {0};
    for (int i = 0; i < groups.count; i++) {
        Ints kept = {0};
        for (int j = 0; j < groups.at[i].count; j++)
            if (result(expand, 0)->type->shape[groups.at[i].at[j]] != 1)
                PUSH(kept, groups.at[i].at[j]);
        if (kept.count > 1)
            return refuse(why, *op,
                          "the loops along dim %d of the source of input %d cannot be merged: they "
                          "must be of one kind, and adjacent and in order in every map",
                          i, index);
        PUSH(positions, map->results[kept.count ? kept.at[0] : groups.at[i].at[0]]);
    }
    return read_directly(op, index, operand(expand, 0), positions, why);
}

bool absorb_expansion(Op **op, int index, const Fusion *fusion, Diagnostic *why)
{
    Structured s = structured_of(*op);
    Op *expand = defined_by(operand(*op, index), TENSOR_EXPAND_SHAPE);
    if (index >= s.num_inputs || !expand || !can_absorb(*op, expand, fusion, why))
        return false;
    DimGroups groups = reassociation_of(expand), merged = ZEROED(DimGroups, s.num_loops);
    LoopSet taken = 0, followers = 0;
    bool merges_all = groups.count > 0 && !strays_from_anchor(*op, index, fusion);
    for (int i = 0; i < groups.count && merges_all; i++) {
        Ints loops = ints_permuted(map_dims(s.maps.at[index]), groups.at[i]);
        merges_all = loops.count == 1 || can_merge(&s, loops, &taken);
        for (int j = 1; merges_all && j < loops.count; j++) {
            merged.at[loops.at[0]] = loops;
            followers |= loop_bit(loops.at[j]);
        }
    }
    if (merges_all && followers)
        *op = collapse_op(&s, merged, followers);
    else if (!skip_unit_dims(op, index, expand, why))
        return false;
    erase_if_unused(expand);
    return true;
}
