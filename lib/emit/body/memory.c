/* Allocations, loads and stores. */
#include "emit/body/printer.h"
#include "support/integer.h"

static Exprs indices_from(Printer *p, const Op *op, int first, int count)
{
    Exprs indices = ZEROED(Exprs, count);
    for (int i = 0; i < count; i++)
        indices.at[i] = expr_of(p, operand(op, first + i));
    return indices;
}

/* The sizes of a new buffer, with any dynamic ones from operand `first` on. */
static View new_view(Printer *p, const Op *op, int first)
{
    Type *type = result(op, 0)->type;
    View view = {.pointer = "0", .sizes = ZEROED(Exprs, type->rank)};
    for (int i = 0; i < type->rank; i++)
        if (type->shape[i] == DYNAMIC)
            view.sizes.at[i] = expr_of(p, operand(op, first++));
    bind_view(p, result(op, 0), view);
    view = view_of(p, result(op, 0));
    view.shift = view.offset;
    return view;
}

/* Elements from the start of the buffer to the end of the view. */
static Expr *span_of(const View *view)
{
    Expr *span = expr_plus(view->offset, 1);
    for (int i = 0; i < view->sizes.count; i++)
        span = expr_add(span, expr_mul(expr_plus(view->sizes.at[i], -1), view->strides.at[i]));
    return expr_max(span, expr_constant(1));
}

/* Negative if it overflows. */
static const char *bytes_text(Printer *p, Type *type, const View *view)
{
    Exprs factors = {0};
    if (type->layout)
        PUSH(factors, span_of(view));
    else
        factors = view->sizes;
    Ints constants = {0};
    PUSH(constants, storage_bytes(type->element));
    for (int i = 0; i < factors.count; i++)
        if (expr_is_constant(factors.at[i]) && factors.at[i]->number >= 0)
            PUSH(constants, factors.at[i]->number);
    const char *bytes = int_literal(ints_product(constants));
    for (int i = 0; i < factors.count; i++)
        if (!expr_is_constant(factors.at[i]) || factors.at[i]->number < 0)
            bytes = APPLY(runtime_rows(), "times", bytes, expr_text(p, factors.at[i]));
    return bytes;
}

static void print_allocation(Printer *p, const Op *op, int first_size)
{
    Value *memref = result(op, 0);
    View view = new_view(p, op, first_size);
    const char *call =
        APPLY(runtime_rows(), "allocate", p->heap, bytes_text(p, memref->type, &view));
    flush_pending(p);
    view.pointer =
        declare_constant(p, pointer_type(memref->type, false), wanted_name(memref), call);
    print_guard(p, FILL("!$0", view.pointer), status_name(STATUS_NO_MEMORY), NULL);
    bind_view(p, memref, view);
}

static void print_release(Printer *p, Value *memref)
{
    View view = view_of(p, memref);
    view.shift = expr_sub(view.shift, view.offset);
    if (p->heap)
        print_statement(
            p, "%s;",
            APPLY(runtime_rows(), "release", p->heap, address_text(p, &view, (Exprs){0})));
}

static void print_reallocation(Printer *p, const Op *op)
{
    print_allocation(p, op, 1);
    View from = view_of(p, operand(op, 0)), to = view_of(p, result(op, 0));
    Expr *kept = expr_min(from.sizes.at[0], to.sizes.at[0]);
    print_statement(p, "memcpy(%s, %s, %s);", to.pointer, address_text(p, &from, (Exprs){0}),
                    FILL("(size_t)$0 * sizeof *$1", expr_text(p, kept), to.pointer));
    print_release(p, operand(op, 0));
}

static void declare_array(Printer *p, const Op *op)
{
    Value *memref = result(op, 0);
    View view = new_view(p, op, 0);
    Expr *span = span_of(&view);
    if (!expr_is_constant(span))
        unit_fail(p->unit, op->location, "cannot emit a dynamic memref.alloca; use memref.alloc");
    int64_t bytes = storage_bytes(memref->type->element);
    bool is_aligned = op_attr(op, "alignment") || bytes == 1 || span->number >= 64 / bytes;
    view.pointer = code_name(&p->code, wanted_name(memref));
    view.is_array = true;
    code_declaration(&p->code, view.pointer,
                     formatted("%s%s %s[%s];", is_aligned ? "_Alignas(64) " : "",
                               c_scalar_type(memref->type->element), view.pointer,
                               int_literal(span->number)));
    bind_view(p, memref, view);
}

void declare_escaping_arrays(Printer *p, const Op *function)
{
    Ops ops = ops_within(function);
    bool yields_memrefs = false;
    for (int i = 0; i < ops.count; i++)
        for (int j = 0; ops.at[i]->num_regions && j < ops.at[i]->num_results; j++)
            yields_memrefs |= is_memref(result(ops.at[i], j)->type);
    for (int i = 0; yields_memrefs && i < ops.count; i++)
        if (ops.at[i]->kind == MEMREF_ALLOCA && !ops.at[i]->num_operands)
            declare_array(p, ops.at[i]);
}

static void print_get_global(Printer *p, const Op *op)
{
    const Global *global = map_get(&p->unit->globals, op_attr(op, "name")->text);
    const char *pointer = global->name;
    if (global->weight) {
        const char *type = pointer_type(result(op, 0)->type, true);
        pointer = declare_constant(p, type, global->name,
                                   formatted("(%s)((const char *)%s + %zu)", type, p->weights,
                                             weight_offset(p->unit->weights, global->weight)));
    }
    bind_view(p, result(op, 0), (View){.pointer = pointer, .is_const = global->is_const});
}

/* A store to a constant is the program's own fault, and still must compile. */
static View writable(Value *memref, View view)
{
    if (view.is_const)
        view.pointer = formatted("(%s)%s", pointer_type(memref->type, false), view.pointer);
    return view;
}

/* C lets a compiler reorder accesses of different types, unless they go through memcpy. */
static const char *load_text(Printer *p, Type *type, const char *element)
{
    return p->unit->module.may_pun_types
               ? APPLY(scalar_rows(type), "load bytes", formatted("&%s", element))
               : element;
}

static void print_element_store(Printer *p, const View *view, Type *type, const char *element,
                                const char *text)
{
    if (p->unit->module.may_pun_types)
        print_statement(p, "%s;",
                        APPLY(scalar_rows(type), "store bytes", formatted("&%s", element), text));
    else
        print_assignment(p, view->is_array ? view->pointer : NULL, element, text);
}

static void print_load(Printer *p, const Op *op)
{
    View view = view_of(p, operand(op, 0));
    const char *element = element_text(p, &view, indices_from(p, op, 1, view.sizes.count));
    Type *type = result(op, 0)->type;
    define_value(p, result(op, 0),
                 APPLY(scalar_rows(type), "from memory", load_text(p, type, element)));
}

static void print_store(Printer *p, const Op *op)
{
    View view = writable(operand(op, 1), view_of(p, operand(op, 1)));
    const char *element = element_text(p, &view, indices_from(p, op, 2, view.sizes.count));
    Type *type = operand(op, 0)->type;
    print_element_store(p, &view, type, element,
                        APPLY(scalar_rows(type), "to memory", text_of(p, operand(op, 0))));
}

/* A vector whose elements are not adjacent goes through an array, a lane at a time. */
static void print_strided_access(Printer *p, const Op *op, const Access *access, const View *view,
                                 Exprs indices)
{
    const Target *target = p->unit->target;
    Type *type = access->type;
    const char *lanes = code_name(&p->code, "lanes");
    code_declaration(
        &p->code, NULL,
        formatted("%s %s[%d];", c_scalar_type(type->element), lanes, (int)type->shape[0]));
    Value *start = access->value >= 0  ? operand(op, access->value)
                   : access->mask >= 0 ? operand(op, access->padding)
                                       : NULL;
    const char *first = start ? simple_text_of(p, start) : NULL;
    const char *mask = access->mask < 0 ? NULL : simple_text_of(p, operand(op, access->mask));
    if (start && is_scalar(start->type))
        first = APPLY(register_of(target, type), "vector.broadcast", first);
    if (start)
        print_statement(p, "%s;", vector_store_text(target, type, lanes, first));

    flush_pending(p);
    code_enter_scope(&p->code);
    const char *lane = code_name(&p->code, "lane");
    code_head(&p->code,
              FILL("for (int64_t $0 = 0; $0 < $1; $0++)", lane, int_literal(type->shape[0])));
    LAST(indices) = expr_add(LAST(indices), named_leaf(p, lane));
    const char *far = element_text(p, view, indices), *near = FILL("$0[$1]", lanes, lane);
    if (mask) {
        Rows *masks = register_of(target, operand(op, access->mask)->type);
        code_open(&p->code, formatted("if (%s)", APPLY(masks, "lane", mask, lane)));
    }
    if (access->value < 0)
        print_statement(p, "%s = %s;", near, load_text(p, type->element, far));
    else
        print_element_store(p, &(View){0}, type->element, far, near);
    if (mask)
        code_close(&p->code);
    code_close(&p->code);
    if (access->value < 0)
        define_value(p, result(op, 0), vector_load_text(target, type, lanes));
}

/* A target that stores the first few lanes without a mask does so for a vector.create_mask too. */
static const char *counted_store(Printer *p, const Op *op, const Access *access,
                                 const char *address)
{
    const Op *mask =
        access->mask < 0 ? NULL : defined_by(operand(op, access->mask), VECTOR_CREATE_MASK);
    const char *template = row(register_of(p->unit->target, access->type), "store first");
    if (!mask || !template || access->type->scalable)
        return NULL;
    text_of(p, result(mask, 0));
    Expr *count = expr_min(expr_of(p, operand(mask, 0)), expr_constant(access->type->shape[0]));
    return FILL(template, address, simple_text_of(p, operand(op, access->value)),
                expr_text(p, count));
}

/* The row checks the alignment at run time, since only an element's is promised. */
static const char *streamed_store(Printer *p, const Op *op, const Access *access,
                                  const char *address)
{
    Rows *rows = register_of(p->unit->target, access->type);
    if (!op_attr(op, "nontemporal") || access->mask >= 0 || access->type->element->width < 32 ||
        access->type->shape[0] != rows->lanes || !row(rows, "stream"))
        return NULL;
    p->fence = row(rows, "stream fence");
    return APPLY(rows, "stream", address, text_of(p, operand(op, access->value)));
}

void print_fence(Printer *p)
{
    if (p->loop_depth || !p->fence)
        return;
    print_statement(p, "%s;", p->fence);
    p->fence = NULL;
}

/* With more users than these, C compilers keep a loaded register by themselves. */
static bool is_factor_of_few(const Value *loaded)
{
    enum { FEW = 3 };
    int count = 0;
    FOR_USES (use, loaded)
        if (use->user->kind != VECTOR_FMA || use_index(use) > 1 || ++count > FEW)
            return false;
    return count > 1;
}

/* With fewer, a loop waits for its sums and not for its loads. */
static bool has_many_products(const Block *body)
{
    enum { MANY = 8 };
    int count = 0;
    for (const Op *op = body->first; op && count < MANY; op = op->next)
        count += op->kind == VECTOR_FMA;
    return count == MANY;
}

static const char *loaded_text(Printer *p, const Op *op, const char *text)
{
    Rows *rows = register_of(p->unit->target, result(op, 0)->type);
    return p->loop_depth && is_factor_of_few(result(op, 0)) && has_many_products(op->block) &&
                   row(rows, "shared factor")
               ? APPLY(rows, "shared factor", text)
               : text;
}

static bool print_access(Printer *p, const Op *op, const Access *access)
{
    const char *template = vector_template(p->unit->target, op, p->unit->fp);
    if (!template)
        return false;
    Value *base = operand(op, access->base);
    View view = access->value < 0 ? view_of(p, base) : writable(base, view_of(p, base));
    Exprs indices = indices_from(p, op, access->first_index, view.sizes.count);
    if (!expr_is(LAST(view.strides), 1) && access->type->shape[0] > 1) {
        print_strided_access(p, op, access, &view, indices);
        return true;
    }
    const char *address = access->mask < 0 ? address_text(p, &view, indices)
                                           : loose_address_text(p, &view, indices, base->type);
    if (access->value < 0) {
        define_value(p, result(op, 0), loaded_text(p, op, filled(p, op, template, address)));
        return true;
    }
    const char *special = counted_store(p, op, access, address);
    special = special ? special : streamed_store(p, op, access, address);
    print_statement(p, "%s;", special ? special : filled(p, op, template, address));
    print_fence(p);
    return true;
}

static void print_prefetch(Printer *p, const Op *op)
{
    View view = view_of(p, operand(op, 0));
    const char *address = loose_address_text(p, &view, indices_from(p, op, 1, view.sizes.count),
                                             operand(op, 0)->type);
    print_statement(p, "__builtin_prefetch(%s, %d, %d);", address,
                    (int)op_attr(op, "isWrite")->bits, (int)op_attr(op, "localityHint")->bits & 3);
}

bool print_memory_op(Printer *p, Op *op)
{
    Access access;
    switch (op->kind) {
    case MEMREF_LOAD:
        print_load(p, op);
        return true;
    case MEMREF_STORE:
        print_store(p, op);
        return true;
    case MEMREF_ALLOCA:
        if (!binding_of(p, result(op, 0))->view)
            declare_array(p, op);
        return true;
    case MEMREF_ALLOC:
        print_allocation(p, op, 0);
        return true;
    case MEMREF_REALLOC:
        print_reallocation(p, op);
        return true;
    case MEMREF_DEALLOC:
        print_release(p, operand(op, 0));
        return true;
    case MEMREF_GET_GLOBAL:
        print_get_global(p, op);
        return true;
    case MEMREF_PREFETCH:
        print_prefetch(p, op);
        return true;
    default:
        return find_access(op, &access) && print_access(p, op, &access);
    }
}
