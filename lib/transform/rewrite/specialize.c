/*
 * Finds the named op that a linalg.generic spells out. Nothing here knows any op: a trial op takes
 * each name in turn, and its maps and body are compared with the generic's.
 */
#include <string.h>

#include "analysis/effects.h"
#include "dialect/arith/build.h"
#include "dialect/linalg/formula.h"
#include "dialect/linalg/named.h"
#include "ir/rewriter.h"
#include "transform/common/constants.h"
#include "transform/common/legality.h"
#include "transform/rewrite/rewrite.h"

typedef struct {
    const Context *context;
    const Structured *generic;
    Attr *foreign; /* the generic's attributes that the named op inherits */
    /* Per operand of the named op. */
    Values operands, elements;
    AffineMaps maps;
} Search;

/* The flags only permit shortcuts, so an op without them is as good. */
static Attr *without_flags(Attr *attrs)
{
    return dictionary_with(dictionary_with(attrs, "fastmath", NULL), "overflowFlags", NULL);
}

/* `order` has the generic's loop for each of the named op's. */
static bool same_term(const Search *self, Ints order, Value *wanted, Value *given)
{
    if (wanted->type != given->type)
        return false;
    if (!wanted->op)
        return given == self->elements.at[wanted->index];
    if (constant_of(given))
        return evaluate_constant(wanted) == constant_of(given);
    const Op *a = wanted->op, *b = given->op;
    if (!b || b->block != self->generic->body || a->kind != b->kind)
        return false;
    if (a->kind == LINALG_INDEX)
        return order.at[attr_int(op_attr(a, "dim"))] == attr_int(op_attr(b, "dim"));
    if (without_flags(a->attrs) != without_flags(b->attrs))
        return false;
    for (int swaps = 0; swaps <= has_trait(a, COMMUTATIVE); swaps++) {
        int i = 0;
        while (i < a->num_operands && same_term(self, order, operand(a, i), operand(b, i ^ swaps)))
            i++;
        if (i == a->num_operands)
            return true;
    }
    return false;
}

static AffineMap *to_generic_loops(Ints order)
{
    return projection_map(order.count, order);
}

/* The generic's maps over the named op's loops. */
static AffineMaps renamed_maps(const Search *self, Ints order)
{
    AffineMaps maps = {0};
    for (int i = 0; i < self->maps.count; i++)
        PUSH(maps, map_compose(self->maps.at[i], to_generic_loops(ints_inverse(order))));
    return maps;
}

static bool is_equal_op(const Search *self, Op *trial, Ints order)
{
    Diagnostic ignored = {0};
    if (!trial->info->verify(trial, &ignored))
        return false;
    Structured s = structured_of(trial);
    const Structured *generic = self->generic;
    if (s.num_loops != order.count ||
        !same_term(self, order, operand(s.body->last, 0), operand(generic->body->last, 0)))
        return false;
    AffineMaps maps = renamed_maps(self, order);
    for (int i = 0; i < maps.count; i++)
        if (maps.at[i] != s.maps.at[i])
            return false;
    for (int loop = 0; loop < order.count; loop++)
        if (is_reduction(&s, loop) != is_reduction(generic, (int)order.at[loop]))
            return false;
    return can_reorder_loops(self->context, generic, order, &ignored);
}

static bool is_equal_with_some_cast(const Search *self, Op *trial, Ints order, const char *formula)
{
    if (is_equal_op(self, trial, order))
        return true;
    set_attr(trial, "cast", enum_attr("linalg.type_fn", "cast_unsigned"));
    return !strncmp(formula, "cast", 4) && is_equal_op(self, trial, order);
}

/* Pairs the loops that index the same dims. False unless that pairs them all. */
static bool pair_loops(const Search *self, AffineMaps wanted, Ints *order)
{
    *order = ints_filled(self->generic->num_loops, -1);
    for (int i = 0; i < wanted.count; i++) {
        AffineMap *a = wanted.at[i], *b = self->maps.at[i];
        if (a->num_dims != b->num_dims || a->count != b->count)
            return false;
        for (int dim = 0; dim < a->count; dim++)
            if (a->results[dim]->kind == EXPR_DIM && b->results[dim]->kind == EXPR_DIM)
                order->at[a->results[dim]->number] = b->results[dim]->number;
    }
    return ints_is_permutation(*order);
}

/* The factors of the reduction loops, or of the others, in the sums that index the first input. */
static Attr *window_steps(const Search *self, bool of_reductions)
{
    Ints steps = {0};
    AffineMap *map = self->maps.at[0];
    for (int dim = 0; dim < map->count; dim++) {
        Sum sum = sum_of(map->results[dim]);
        for (int i = 0; sum.terms.count == 2 && i < 2; i++)
            if (((loops_in(sum.terms.at[i].atom) & self->generic->reductions) != 0) ==
                of_reductions)
                PUSH(steps, sum.terms.at[i].factor);
    }
    return steps.count ? elements_attr(tensor_type(INTS(steps.count), integer_type(64)), steps.at)
                       : NULL;
}

static bool has_default_maps(const Search *self, Op *trial, const NamedOp *named)
{
    Ints order;
    if (!pair_loops(self, default_maps(named, trial), &order))
        return false;
    if (named->num_windows) {
        set_attr(trial, "strides", window_steps(self, false));
        set_attr(trial, "dilations", window_steps(self, true));
    }
    return is_equal_with_some_cast(self, trial, order, named->formula);
}

/* The loops of the init in its order, and the others where the op's own maps have them. */
static bool has_given_maps(const Search *self, Op *trial, const NamedOp *named)
{
    const Structured *generic = self->generic;
    AffineMap *wanted = LAST(default_maps(named, trial)), *given = LAST(self->maps);
    if (!named->is_remappable || wanted->count != given->count ||
        !map_is_projected_permutation(given))
        return false;
    Ints order = ints_iota(generic->num_loops);
    for (int attempt = 0; attempt < 2; attempt++) {
        set_attr(trial, "cast", NULL);
        set_attr(trial, "indexing_maps", maps_attr(renamed_maps(self, order)));
        if (is_equal_with_some_cast(self, trial, order, named->formula))
            return true;
        for (int loop = 0, next = 0; loop < order.count; loop++) {
            int dim = map_find_dim(wanted, loop);
            while (dim < 0 && map_uses_dim(given, next))
                next++;
            order.at[loop] = dim < 0 ? next++ : given->results[dim]->number;
        }
    }
    return false;
}

static Op *build_trial(const Search *self, OpKind kind, Attr *attrs)
{
    Op *generic = self->generic->op;
    return build(builder_before(generic), kind, self->operands, types_of(op_results(generic)),
                 attrs);
}

static Op *kept_if(bool is_equal, Op *trial)
{
    if (!is_equal)
        erase_op(trial);
    return is_equal ? trial : NULL;
}

static Attr *with_segments(const Search *self)
{
    return dictionary_with(self->foreign, "operandSegmentSizes",
                           dense_array_attr(32, INTS(self->operands.count - 1, 1)));
}

static bool has_loops_of(const Structured *generic, const NamedOp *named)
{
    return *named->loops == '*' ? !generic->reductions
                                : (int)strlen(named->loops) == generic->num_loops;
}

static Op *find_in_table(const Search *self, bool (*fits)(const Search *, Op *, const NamedOp *))
{
    static VEC(const NamedOp *) table;
    Strings names = table.count ? (Strings){0} : named_op_names();
    for (int i = 0; i < names.count; i++)
        PUSH(table, find_named_op(names.at[i]));

    Attr *attrs = with_segments(self);
    Op *trial = build_trial(self, LINALG_NAMED, attrs);
    for (int i = 0; i < table.count; i++) {
        const NamedOp *named = table.at[i];
        trial->name = named->name;
        trial->attrs = attrs;
        if (named->operands.count == self->operands.count && has_loops_of(self->generic, named) &&
            fits(self, trial, named))
            return trial;
    }
    return kept_if(false, trial);
}

static Op *find_named(const Search *self)
{
    return find_in_table(self, has_default_maps);
}

static Op *find_remapped(const Search *self)
{
    return find_in_table(self, has_given_maps);
}

/* A linalg.transpose or linalg.broadcast. */
static Op *find_rearrangement(const Search *self)
{
    if (self->operands.count != 2 || !is_elementwise(self->generic) ||
        body_type(self->operands.at[0]->type) == self->operands.at[0]->type)
        return NULL;
    Ints order = map_dims(LAST(self->maps)), added = {0};
    AffineMap *source = renamed_maps(self, order).at[0];
    if (map_is_identity(source) || !map_is_projected_permutation(source))
        return NULL;
    for (int loop = 0; loop < order.count; loop++)
        if (!map_uses_dim(source, loop))
            PUSH(added, loop);
    Attr *dims = dense_array_attr(64, added.count ? added : ints_inverse(map_dims(source)));
    Op *trial = build_trial(
        self, added.count ? LINALG_BROADCAST : LINALG_TRANSPOSE,
        dictionary_with(self->foreign, added.count ? "dimensions" : "permutation", dims));
    return kept_if(is_equal_op(self, trial, order), trial);
}

static Op *find_elementwise(const Search *self)
{
    if (!is_elementwise(self->generic))
        return NULL;
    Op *trial = build_trial(self, LINALG_ELEMENTWISE, with_segments(self));
    Ints order = ints_iota(self->generic->num_loops);
    for (int i = 0; i < self->maps.count; i++)
        if (!map_is_identity(self->maps.at[i]))
            set_attr(trial, "indexing_maps", maps_attr(renamed_maps(self, order)));
    for (int i = 0; function_name(i); i++) {
        set_attr(trial, "kind", enum_attr("linalg.elementwise_kind", function_name(i)));
        if (function_arity(function_name(i)) == self->operands.count - 1 &&
            is_equal_op(self, trial, order))
            return trial;
    }
    return kept_if(false, trial);
}

static Op *find_contraction(const Search *self)
{
    Op *trial = build_trial(self, LINALG_CONTRACT, with_segments(self));
    Ints order = ints_iota(self->generic->num_loops);
    set_attr(trial, "indexing_maps", maps_attr(renamed_maps(self, order)));
    return kept_if(is_equal_with_some_cast(self, trial, order, "cast"), trial);
}

static Search search_with(const Context *context, const Structured *s, bool swaps_inputs)
{
    static const char *const own[] = {"doc", "indexing_maps", "iterator_types", "library_call",
                                      "operandSegmentSizes"};
    Search self = {context, s, .foreign = s->op->attrs};
    for (int i = 0; i < COUNT_OF(own); i++)
        self.foreign = dictionary_with(self.foreign, own[i], NULL);
    for (int i = 0; i < s->maps.count; i++) {
        int index = swaps_inputs && i < 2 ? 1 - i : i;
        PUSH(self.operands, operand(s->op, index));
        PUSH(self.elements, s->body->arguments.at[index]);
        PUSH(self.maps, s->maps.at[index]);
    }
    return self;
}

/* From the most telling name to the least, each with the first two inputs either way round. */
static Op *find_equal_op(const Context *context, const Structured *s)
{
    static Op *(*const finders[])(const Search *) = {find_rearrangement, find_named, find_remapped,
                                                     find_elementwise, find_contraction};
    Op *found = NULL;
    for (int i = 0; i < COUNT_OF(finders) && !found; i++)
        for (int swaps = 0; swaps <= (s->num_inputs > 1) && !found; swaps++) {
            Search self = search_with(context, s, swaps);
            found = finders[i](&self);
        }
    return found;
}

/* A body that yields one value from outside is tried as if that were its input. */
static Op *find_without_inputs(const Context *context, const Structured *s)
{
    Value *yielded = operand(s->body->last, 0);
    bool is_inside = is_defined_inside(yielded, s->op);
    if (is_inside && !constant_of(yielded))
        return NULL;
    Search own = search_with(context, s, false), self = {context, s, .foreign = own.foreign};
    Value *scalar =
        is_inside ? build_constant(builder_before(s->op), constant_of(yielded)) : yielded;
    self.operands = VALUES(scalar, own.operands.at[0]);
    self.elements = VALUES(yielded, own.elements.at[0]);
    self.maps = AFFINE_MAPS(projection_map(s->num_loops, (Ints){0}), own.maps.at[0]);
    Op *found = find_named(&self);
    if (!found && is_inside)
        erase_op(scalar->op);
    return found;
}

bool specialize(const Context *context, Op *op, Op **made, Diagnostic *why)
{
    if (!expect_structured(op, why))
        return false;
    *made = op;
    if (op->kind != LINALG_GENERIC)
        return true;
    Structured s = structured_of(op);
    FOR_OPS (inner, s.body)
        if (may_write_memory(inner))
            return refuse(why, op, "no named op has the side effects of %s", inner->name);
    if (s.num_inits != 1 || op->num_operands > MAX_NAMED_OPERANDS ||
        body_type(structured_init(&s, 0)->type) == structured_init(&s, 0)->type)
        return refuse(why, op, "no named op has such operands");
    *made = s.num_inputs ? find_equal_op(context, &s) : find_without_inputs(context, &s);
    if (!*made)
        return refuse(why, op, "no named op has these maps and this body");
    replace_op(op, op_results(*made));
    return true;
}
