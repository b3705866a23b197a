#include "analysis/size_constraints.h"

#include "dialect/linalg/structured.h"

/* An integer set has a bit for each. */
enum { MAX_CONSTRAINTS = 64 };

typedef struct {
    Map dims; /* from each input to its dim */
    Exprs constraints;
    Bits equalities;
    bool has_other_leaf;
} Collector;

Exprs size_inputs(const Op *function)
{
    Exprs inputs = {0};
    Values arguments = op_body(function)->arguments;
    for (int i = 0; i < arguments.count; i++) {
        Value *argument = arguments.at[i];
        if (is_index(argument->type))
            PUSH(inputs, expr_value(argument));
        for (int dim = 0; dim < argument->type->rank; dim++)
            if (argument->type->shape[dim] == DYNAMIC)
                PUSH(inputs, expr_extent(argument, dim));
    }
    return inputs;
}

static Expr *as_dim(Expr *leaf, void *context)
{
    Collector *self = context;
    Expr *dim = map_get(&self->dims, leaf);
    self->has_other_leaf |= !dim;
    return dim ? dim : leaf;
}

static bool is_affine(Expr *expr)
{
    if (!expr->lhs)
        return true;
    if (expr->kind == EXPR_ADD)
        return is_affine(expr->lhs) && is_affine(expr->rhs);
    return expr->kind < EXPR_MIN && expr_is_constant(expr->rhs) && is_affine(expr->lhs);
}

static void require(Collector *self, Expr *slack, bool is_equality)
{
    if (expr_is_constant(slack) || self->constraints.count == MAX_CONSTRAINTS)
        return;
    self->has_other_leaf = false;
    slack = expr_map_leaves(slack, as_dim, self);
    if (self->has_other_leaf || !is_affine(slack))
        return;
    for (int i = 0; i < self->constraints.count; i++) {
        Expr *known = expr_canonical(self->constraints.at[i]);
        if (self->equalities >> i & 1 ? known == slack || known == expr_times(slack, -1)
                                      : known == slack && !is_equality)
            return;
    }
    self->equalities |= (Bits)is_equality << self->constraints.count;
    PUSH(self->constraints, slack);
}

static bool is_increasing(Expr *index)
{
    Sum sum = sum_of(index);
    for (int i = 0; i < sum.terms.count; i++)
        if (sum.terms.at[i].atom->kind != EXPR_DIM || sum.terms.at[i].factor < 0)
            return false;
    return true;
}

/* Per loop, its last index by the first operand that gives it a size; none if one has no size. */
static Exprs last_indices(const Structured *s)
{
    Exprs last = {0};
    for (int loop = 0; loop < s->num_loops; loop++)
        for (int i = 0; i < s->maps.count && last.count == loop; i++) {
            int dim = map_find_dim(s->maps.at[i], loop);
            if (dim >= 0)
                PUSH(last, expr_plus(extent_of(operand(s->op, i), dim), -1));
        }
    return last;
}

static void collect_structured(Collector *self, Op *op)
{
    Structured s = structured_of(op);
    Exprs last = last_indices(&s);
    for (int i = 0; last.count == s.num_loops && i < s.maps.count; i++)
        for (int dim = 0; dim < s.maps.at[i]->count; dim++) {
            Expr *index = s.maps.at[i]->results[dim];
            Expr *needed = expr_plus(expr_substitute(index, last, (Exprs){0}), 1);
            if (is_increasing(index))
                require(self, expr_sub(extent_of(operand(op, i), dim), needed),
                        index->kind == EXPR_DIM);
        }
}

/* For an op whose two values have the same sizes. */
static void collect_pair(Collector *self, Value *a, Value *b)
{
    for (int i = 0; a->type->rank == b->type->rank && i < a->type->rank; i++)
        require(self, expr_sub(extent_of(a, i), extent_of(b, i)), true);
}

static void collect(Collector *self, Op *op)
{
    if (has_trait(op, STRUCTURED))
        collect_structured(self, op);
    else if (op->kind == TENSOR_CAST || op->kind == MEMREF_CAST)
        collect_pair(self, operand(op, 0), result(op, 0));
    else if (op->kind == MEMREF_COPY || op->kind == LINALG_SOFTMAX ||
             op->kind == BUFFERIZATION_MATERIALIZE_IN_DESTINATION)
        collect_pair(self, operand(op, 0), operand(op, 1));
}

Attr *size_constraints(const Op *function)
{
    Collector self = {0};
    Exprs inputs = op_body(function) ? size_inputs(function) : (Exprs){0};
    for (int i = 0; i < inputs.count; i++)
        map_put(&self.dims, inputs.at[i], expr_dim(i));
    Attr *known = op_attr(function, SIZES_ATTR);
    if (known && known->kind == ATTR_INTEGER_SET && known->map->num_dims == inputs.count &&
        !known->map->num_symbols) {
        self.constraints = map_results(known->map);
        self.equalities = known->bits;
    }
    for (Op *op = inputs.count ? op_body(function)->first : NULL; op; op = op->next)
        collect(&self, op);
    if (!self.constraints.count)
        return NULL;
    return attr_intern((struct AttrData){.kind = ATTR_INTEGER_SET,
                                         .bits = self.equalities,
                                         .map = affine_map(inputs.count, 0, self.constraints)});
}
