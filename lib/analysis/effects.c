#include "analysis/effects.h"

#include "analysis/bounds.h"
#include "analysis/slice.h"
#include "dialect/arith/build.h"
#include "dialect/linalg/structured.h"
#include "dialect/memref/layout.h"

enum { KNOWN_EFFECTS = PURE | MAY_TRAP | READS | WRITES | REGION_EFFECTS | ALLOCATES };

/* Asks about one op, without its regions. A NULL `memref` stands for any memory. */
typedef bool Question(const Op *op, Value *memref);

static bool holds_anywhere(Question *question, const Op *op, Value *memref)
{
    if (question(op, memref))
        return true;
    bool runs_regions = has_trait(op, REGION_EFFECTS) || op->kind == FUNC_FUNC;
    for (int i = 0; runs_regions && i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            for (const Op *inner = block->first; inner; inner = inner->next)
                if (holds_anywhere(question, inner, memref))
                    return true;
    return false;
}

static bool has_operand_in(const Op *op, int first, Value *memref)
{
    for (int i = first; i < op->num_operands; i++)
        if (is_memref(operand(op, i)->type) && (!memref || may_alias(operand(op, i), memref)))
            return true;
    return false;
}

/*
 * Of the ops that may do anything, only a call, one where lanes meet, or one with no operands
 * reaches memrefs other than its operands. A prefetch changes none.
 */
static bool has_unknown_effect(const Op *op, Value *memref)
{
    if (has_trait(op, KNOWN_EFFECTS) || !memref)
        return !has_trait(op, KNOWN_EFFECTS);
    return op->kind == FUNC_CALL || op->kind == GPU_WARP || op->kind == GPU_SHUFFLE ||
           (!op->num_operands && !op->num_regions && !has_trait(op, TERMINATOR)) ||
           (op->kind != MEMREF_PREFETCH && has_operand_in(op, 0, memref));
}

static int first_written_operand(const Op *op)
{
    if (has_trait(op, STRUCTURED))
        return structured_of((Op *)op).num_inputs;
    return op->kind == MEMREF_COPY || op->kind == LINALG_SOFTMAX;
}

static bool reads(const Op *op, Value *memref)
{
    return has_unknown_effect(op, memref) ||
           (has_trait(op, READS) && has_operand_in(op, 0, memref));
}

static bool writes(const Op *op, Value *memref)
{
    return has_unknown_effect(op, memref) ||
           (has_trait(op, WRITES) && has_operand_in(op, 0, NULL) &&
            has_operand_in(op, first_written_operand(op), memref));
}

static bool accesses(const Op *op, Value *memref)
{
    return has_unknown_effect(op, memref) ||
           (has_trait(op, READS | WRITES) && has_operand_in(op, 0, memref));
}

static bool has_effect(const Op *op, Value *memref)
{
    return has_trait(op, ALLOCATES) || accesses(op, memref);
}

static bool is_constant_at_least(const Value *value, int64_t least)
{
    Attr *constant = constant_of(value);
    Bits bits;
    return constant && attr_is_splat(constant, &bits) &&
           bits_to_int(element_of(value->type), bits) >= least;
}

static bool has_variable_divisor(Expr *expr)
{
    if (!expr->lhs)
        return false;
    bool divides = expr->kind != EXPR_ADD && expr->kind != EXPR_MUL;
    return (divides && !(expr_is_constant(expr->rhs) && expr->rhs->number > 0)) ||
           has_variable_divisor(expr->lhs) || has_variable_divisor(expr->rhs);
}

static bool map_may_trap(AffineMap *map)
{
    for (int i = 0; i < map->count; i++)
        if (has_variable_divisor(map->results[i]))
            return true;
    return false;
}

static bool is_valid_dim(const Op *op)
{
    int64_t dim;
    return is_constant_int(operand(op, 1), &dim) && dim >= 0 && dim < operand(op, 0)->type->rank;
}

static bool reads_inside(const Op *extract)
{
    for (int dim = 0; dim < extract->num_operands - 1; dim++) {
        Expr *index = index_of(operand(extract, 1 + dim));
        if (!is_at_most(expr_constant(0), index) ||
            !is_at_most(expr_plus(index, 1), extent_of(operand(extract, 0), dim)))
            return false;
    }
    return true;
}

static bool is_implied(int64_t claimed, int64_t known)
{
    return claimed == DYNAMIC || claimed == known;
}

static bool implies_layout(Type *source, Type *target)
{
    Layout known, claimed;
    if (source->layout == target->layout)
        return true;
    if (!target->layout)
        return has_identity_layout(source);
    if (!find_layout(source, &known) || !find_layout(target, &claimed))
        return false;
    for (int dim = 0; dim < target->rank; dim++)
        if (!is_implied(claimed.strides.at[dim], known.strides.at[dim]))
            return false;
    return is_implied(claimed.offset, known.offset);
}

/* All that the result's type says is known of the source. */
static bool cast_holds(const Op *cast)
{
    Value *source = operand(cast, 0);
    Type *type = result(cast, 0)->type;
    if (type->rank == UNRANKED || source->type->rank == UNRANKED)
        return type->rank == UNRANKED;
    for (int dim = 0; dim < type->rank; dim++)
        if (type->shape[dim] != DYNAMIC && !expr_is(extent_of(source, dim), type->shape[dim]))
            return false;
    return is_tensor(type) || implies_layout(source->type, type);
}

static bool may_be_negative_from(const Op *op, int first)
{
    for (int i = first; i < op->num_operands; i++)
        if (!is_at_most(expr_constant(0), index_of(operand(op, i))))
            return true;
    return false;
}

static bool expansion_holds(const Op *expand)
{
    DimGroups groups = reassociation_of(expand);
    for (int i = 0; i < groups.count; i++) {
        Expr *product = expr_constant(1);
        for (int j = 0; j < groups.at[i].count; j++)
            product = expr_mul(product, extent_of(result(expand, 0), (int)groups.at[i].at[j]));
        if (index_simplify(expr_sub(product, extent_of(operand(expand, 0), i))) != expr_constant(0))
            return false;
    }
    return !may_be_negative_from(expand, 1);
}

/* The verifier has compared the strides that are static. */
static bool collapse_holds(const Op *collapse)
{
    Type *source = operand(collapse, 0)->type;
    Layout layout;
    return has_identity_layout(source) ||
           (has_static_shape(source) && find_layout(source, &layout) &&
            !dynamic_count(layout.strides));
}

static bool views_inside(const Op *subview)
{
    Slice slice = slice_of(subview);
    for (int dim = 0; dim < slice.sizes.count; dim++)
        if (!slice_fits(slice, dim, extent_of(operand(subview, 0), dim)))
            return false;
    return true;
}

static bool sides_agree(const Op *concat)
{
    Value *whole = result(concat, 0);
    int64_t along = attr_int(op_attr(concat, "dim"));
    for (int dim = 0; dim < whole->type->rank; dim++)
        for (int i = 0; i < concat->num_operands; i++) {
            Expr *extent = extent_of(operand(concat, i), dim);
            if ((whole->type->shape[dim] != DYNAMIC && !expr_is_constant(extent)) ||
                (dim != along && extent != extent_of(operand(concat, 0), dim)))
                return false;
        }
    return true;
}

/* Never ending counts as trapping. */
static bool may_trap(const Op *op, Value *memref)
{
    if (has_effect(op, memref))
        return true;
    switch (op->kind) {
    case TENSOR_DIM:
    case MEMREF_DIM:
        return !is_valid_dim(op);
    case AFFINE_APPLY:
    case AFFINE_MIN:
    case AFFINE_MAX:
        return map_may_trap(op_attr(op, "map")->map);
    case TENSOR_EXTRACT:
        return !reads_inside(op);
    case TENSOR_CAST:
    case MEMREF_CAST:
        return !cast_holds(op);
    case TENSOR_EXPAND_SHAPE:
    case MEMREF_EXPAND_SHAPE:
        return !expansion_holds(op);
    case MEMREF_COLLAPSE_SHAPE:
        return !collapse_holds(op);
    case MEMREF_SUBVIEW:
        return !views_inside(op);
    case TENSOR_EMPTY:
    case TENSOR_GENERATE:
        return may_be_negative_from(op, 0);
    case TENSOR_SPLAT:
    case TENSOR_PAD:
        return may_be_negative_from(op, 1);
    case TENSOR_CONCAT:
        return !sides_agree(op);
    case TENSOR_RESHAPE:
        return true;
    case AFFINE_DELINEARIZE_INDEX:
        return op->num_operands > 1;
    case SCF_FOR:
        return !is_constant_at_least(operand(op, 2), 1);
    default:
        /* Each ELEMENTWISE op that traps does so on a second operand below 1. */
        if (has_trait(op, MAY_TRAP) && has_trait(op, ELEMENTWISE))
            return !is_constant_at_least(operand(op, 1), 1);
        return has_trait(op, MAY_TRAP | READS | WRITES | LOOP);
    }
}

bool may_read_memory(const Op *op)
{
    return holds_anywhere(reads, op, NULL);
}

bool may_write_memory(const Op *op)
{
    return holds_anywhere(writes, op, NULL);
}

bool is_pure(const Op *op)
{
    return !holds_anywhere(has_effect, op, NULL);
}

bool is_speculatable(const Op *op)
{
    return !holds_anywhere(may_trap, op, NULL);
}

bool may_write_to(const Op *op, Value *memref)
{
    return holds_anywhere(writes, op, memref);
}

bool may_access(const Op *op, Value *memref)
{
    return holds_anywhere(accesses, op, memref);
}

Value *view_root(Value *memref)
{
    while (memref->op && memref->index == 0 && has_trait(memref->op, VIEW))
        memref = operand(memref->op, 0);
    return memref;
}

/* A function of the module, and the calls to it. */
typedef struct {
    const Op *function;
    Ops calls;
} Callee;

static Callee *callee_named(Map *callees, Attr *symbol)
{
    const char *name = symbol->kind == ATTR_SYMBOL && symbol->count
                           ? symbol->items[symbol->count - 1]->text
                           : symbol->text;
    if (!map_get(callees, name))
        map_put(callees, name, NEW(Callee));
    return map_get(callees, name);
}

/* Where nested modules repeat a name, its `function` is the module. */
static void scan_calls(const Op *module, Map *callees)
{
    Ops functions = ops_of_kind(module, FUNC_FUNC), calls = ops_of_kind(module, FUNC_CALL);
    for (int i = 0; i < functions.count; i++) {
        Callee *callee = callee_named(callees, op_attr(functions.at[i], "sym_name"));
        callee->function = callee->function ? module : functions.at[i];
    }
    for (int i = 0; i < calls.count; i++) {
        Callee *callee = callee_named(callees, op_attr(calls.at[i], "callee"));
        PUSH(callee->calls, calls.at[i]);
    }
}

/*
 * What the module that holds `value` has by this name. One scan serves every query until the module
 * is next renumbered or gains a function: no step adds the first call to one that is there.
 */
static const Callee *find_callee(const Value *value, Attr *name)
{
    static struct {
        const Op *module;
        const Value *witness;
        int witness_id;
        Map callees;
    } scan;
    const Op *module = outermost(block_owner(value_block(value)));
    if (scan.module != module || scan.witness->id != scan.witness_id ||
        !value_block(scan.witness) || is_erased(block_owner(value_block(scan.witness))) ||
        !callee_named(&scan.callees, name)->function) {
        scan.module = module;
        scan.witness = value;
        scan.witness_id = value->id;
        map_clear(&scan.callees);
        scan_calls(module, &scan.callees);
    }
    return callee_named(&scan.callees, name);
}

/* The only result of a call, to a function that returns what it has just allocated. */
static bool is_allocated_by_callee(const Value *root)
{
    if (root->op->kind != FUNC_CALL || root->op->num_results != 1 || !root->op->block)
        return false;
    const Op *function = find_callee(root, op_attr(root->op, "callee"))->function;
    const Block *body = function && function->kind == FUNC_FUNC ? op_body(function) : NULL;
    if (!body || body->next || !body->last || body->last->num_operands != 1)
        return false;
    const Value *returned = view_root(operand(body->last, 0));
    return defined_by(returned, MEMREF_ALLOC) != NULL;
}

typedef enum { ROOT_UNKNOWN, ROOT_ARGUMENT, ROOT_GLOBAL, ROOT_ALLOCATION } RootKind;

static RootKind root_kind(const Value *root)
{
    if (root->op && root->op->kind == MEMREF_GET_GLOBAL)
        return ROOT_GLOBAL;
    if (root->op)
        return has_trait(root->op, ALLOCATES) || is_allocated_by_callee(root) ? ROOT_ALLOCATION
                                                                              : ROOT_UNKNOWN;
    Op *owner = block_owner(root->block);
    bool is_argument = owner && owner->kind == FUNC_FUNC && root->block == op_body(owner);
    return is_argument ? ROOT_ARGUMENT : ROOT_UNKNOWN;
}

static bool may_alias_within(Value *a, Value *b, int depth);

/*
 * The C interface promises that what a public function writes overlaps nothing else that it sees.
 * The module's own calls promise nothing, so a few of them are looked at.
 */
static bool argument_may_alias(Value *argument, Value *other, int depth)
{
    enum { MAX_CALLS = 8 };
    Op *function = block_owner(argument->block);
    const Callee *callee = find_callee(argument, op_attr(function, "sym_name"));
    Attr *visibility = op_attr(function, "sym_visibility");
    Ops calls = callee->calls;
    if (!calls.count)
        return visibility && visibility != string_attr("public");
    if (!depth || calls.count > MAX_CALLS || callee->function != function ||
        other->block != argument->block)
        return true;
    for (int i = 0; i < calls.count; i++) {
        const Op *call = calls.at[i];
        if (call->num_operands != argument->block->arguments.count ||
            !is_memref(operand(call, argument->index)->type) ||
            !is_memref(operand(call, other->index)->type) ||
            may_alias_within(operand(call, argument->index), operand(call, other->index),
                             depth - 1))
            return true;
    }
    return false;
}

/* Looks through at most `depth` calls. */
static bool may_alias_within(Value *a, Value *b, int depth)
{
    a = view_root(a);
    b = view_root(b);
    RootKind a_kind = root_kind(a), b_kind = root_kind(b);
    if (a == b || a_kind == ROOT_UNKNOWN || b_kind == ROOT_UNKNOWN)
        return true;
    if (a_kind == ROOT_ALLOCATION || b_kind == ROOT_ALLOCATION)
        return false;
    if (a_kind == ROOT_GLOBAL && b_kind == ROOT_GLOBAL)
        return op_attr(a->op, "name") == op_attr(b->op, "name");
    return a_kind == ROOT_ARGUMENT ? argument_may_alias(a, b, depth)
                                   : argument_may_alias(b, a, depth);
}

bool may_alias(Value *a, Value *b)
{
    return may_alias_within(a, b, 2);
}
