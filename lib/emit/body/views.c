/* Memrefs as a pointer with symbolic sizes and strides, so that a view costs no code. */
#include "analysis/bounds.h"
#include "analysis/slice.h"
#include "dialect/memref/layout.h"
#include "emit/body/printer.h"
#include "ir/syntax.h"

/* Nodes past which a size, stride or offset gets a variable, so that views of views stay small. */
enum { LARGEST_NUMBER = 40 };

const char *pointer_type(Type *memref, bool is_const)
{
    return formatted("%s%s *", is_const ? "const " : "", c_scalar_type(memref->element));
}

static Expr *bounded(Printer *p, Expr *expr, const char *wanted)
{
    if (!expr)
        return expr_constant(0);
    return expr->size > LARGEST_NUMBER ? as_leaf(p, expr, wanted) : expr;
}

static Expr *known_or(Printer *p, int64_t known, Expr *expr, const char *wanted)
{
    return known != DYNAMIC ? expr_constant(known) : bounded(p, expr, wanted);
}

void bind_view(Printer *p, Value *memref, View view)
{
    Type *type = memref->type;
    Layout layout;
    if (!find_layout(type, &layout)) {
        unit_fail(p->unit, (memref->op ? memref->op : block_owner(memref->block))->location,
                  "cannot emit %s, whose layout has no strides; normalize it first, as "
                  "mlir-opt --normalize-memrefs does",
                  type_text(type));
        layout = (Layout){ints_filled(type->rank, 1), 0};
    }
    Exprs sizes = ZEROED(Exprs, type->rank), strides = ZEROED(Exprs, type->rank);
    Expr *dense = expr_constant(1);
    for (int i = type->rank - 1; i >= 0; i--) {
        Expr *stride = has_identity_layout(type) ? dense
                       : view.strides.count      ? view.strides.at[i]
                                                 : NULL;
        sizes.at[i] =
            known_or(p, type->shape[i], view.sizes.count ? view.sizes.at[i] : NULL, "size");
        strides.at[i] = known_or(p, layout.strides.at[i], stride ? stride : dense, "stride");
        dense = expr_mul(strides.at[i], sizes.at[i]);
    }
    view.sizes = sizes;
    view.strides = strides;
    view.shift = bounded(p, view.shift, "start");
    view.offset = known_or(p, layout.offset, view.offset, "offset");
    binding_of(p, memref)->view = arena_copy(&view, sizeof view);
}

static Expr *field_leaf(Printer *p, const char *memref, const char *field)
{
    return named_leaf(p, formatted("%s.%s", memref, field));
}

/* An unranked memref, taken to have the first `rank` of its sizes and strides. */
static View view_of_unranked(Printer *p, Value *memref, int rank)
{
    const char *name = simple_text_of(p, memref);
    View view = {.pointer = formatted("(%s)%s.data", pointer_type(memref->type, false), name),
                 .shift = expr_constant(0),
                 .offset = field_leaf(p, name, "offset")};
    for (int i = 0; i < rank; i++) {
        PUSH(view.sizes, field_leaf(p, name, formatted("sizes[%d]", i)));
        PUSH(view.strides, field_leaf(p, name, formatted("strides[%d]", i)));
    }
    return view;
}

View view_of(Printer *p, Value *memref)
{
    if (memref->type->rank == UNRANKED && !binding_of(p, memref)->view)
        return view_of_unranked(p, memref, 0);
    if (!binding_of(p, memref)->view) /* after a failure */
        bind_view(p, memref, (View){.pointer = "0"});
    return *binding_of(p, memref)->view;
}

static Expr *distance(const View *view, Exprs indices)
{
    Expr *total = expr_constant(0);
    for (int i = 0; i < indices.count; i++)
        total = expr_add(total, expr_mul(indices.at[i], view->strides.at[i]));
    return total;
}

const char *element_text(Printer *p, const View *view, Exprs indices)
{
    return FILL("$0[$1]", view->pointer,
                expr_text(p, expr_add(view->shift, distance(view, indices))));
}

const char *loose_address_text(Printer *p, const View *view, Exprs indices, Type *type)
{
    Expr *bytes =
        expr_times(expr_add(view->shift, distance(view, indices)), storage_bytes(type->element));
    if (expr_is(bytes, 0))
        return view->pointer;
    return formatted("(%s)%s", pointer_type(type, view->is_const),
                     APPLY(runtime_rows(), "address", view->pointer, expr_text(p, bytes)));
}

const char *address_text(Printer *p, const View *view, Exprs indices)
{
    if (!indices.count && expr_is(view->shift, 0))
        return view->pointer;
    return formatted("&%s", element_text(p, view, indices));
}

static const char *number_list(Printer *p, Exprs numbers)
{
    Strings texts = {0};
    for (int i = 0; i < numbers.count; i++)
        PUSH(texts, expr_text(p, numbers.at[i]));
    return formatted("{%s}", texts.count ? comma_list(texts) : "0");
}

const char *unranked_text(Printer *p, Value *memref)
{
    if (memref->type->rank == UNRANKED && binding_of(p, memref)->text)
        return text_of(p, memref);
    View view = view_of(p, memref);
    return formatted("(%s){%s%s, %d, %s, %s, %s}", row(runtime_rows(), "memref"),
                     view.is_const ? "(void *)" : "", address_text(p, &view, (Exprs){0}),
                     view.sizes.count, expr_text(p, view.offset), number_list(p, view.sizes),
                     number_list(p, view.strides));
}

/* A list of constants whose DYNAMIC entries are the operands from `first` on. */
static Exprs mixed_numbers(Printer *p, const Op *op, Ints list, int first)
{
    Exprs numbers = constant_exprs(list);
    for (int i = 0; i < list.count; i++)
        if (list.at[i] == DYNAMIC)
            numbers.at[i] = expr_of(p, operand(op, first++));
    return numbers;
}

static Slice written_slice(Printer *p, const Op *op)
{
    static const char *const names[] = {"static_offsets", "static_sizes", "static_strides"};
    Exprs lists[3];
    for (int i = 0; i < 3; i++)
        lists[i] = mixed_numbers(p, op, attr_ints(op_attr(op, names[i])), segment_start(op, i + 1));
    return (Slice){lists[0], lists[1], lists[2]};
}

/* C has no pointers far outside an array, where an empty view may lie. */
static bool is_never_empty(Value *memref)
{
    int64_t least;
    for (int i = 0; i < memref->type->rank; i++)
        if (!lower_bound(extent_of(memref, i), &least) || least < 1)
            return false;
    return true;
}

static bool deserves_pointer(Value *memref, const View *view)
{
    bool is_used_once = has_one_use(memref) && memref->uses->user->block == memref->op->block;
    return !is_used_once && sum_of(view->shift).terms.count > 1 && is_never_empty(memref);
}

static void name_pointer(Printer *p, Value *memref, View *view, const char *address)
{
    const char *wanted = memref->name || memref->op->kind != MEMREF_SUBVIEW
                             ? wanted_name(memref)
                             : formatted("%s_tile", view->pointer);
    view->pointer =
        declare_constant(p, pointer_type(memref->type, view->is_const), wanted, address);
    view->shift = expr_constant(0);
    view->is_array = false;
}

static View subview(Printer *p, const Op *op, View whole)
{
    Slice slice = written_slice(p, op);
    Ints kept = kept_dims(op);
    View view = whole;
    Expr *start = distance(&whole, slice.offsets);
    view.shift = expr_add(whole.shift, start);
    view.offset = expr_add(whole.offset, start);
    view.sizes = view.strides = (Exprs){0};
    for (int i = 0; i < kept.count; i++) {
        PUSH(view.sizes, slice.sizes.at[kept.at[i]]);
        PUSH(view.strides, expr_mul(slice.strides.at[kept.at[i]], whole.strides.at[kept.at[i]]));
    }
    if (deserves_pointer(result(op, 0), &view))
        name_pointer(p, result(op, 0), &view, address_text(p, &view, (Exprs){0}));
    return view;
}

static View whole_buffer(View view)
{
    view.shift = expr_sub(view.shift, view.offset);
    view.offset = expr_constant(0);
    return view;
}

static View reinterpreted(Printer *p, const Op *op, View view)
{
    Slice slice = written_slice(p, op);
    view.shift = expr_add(whole_buffer(view).shift, slice.offsets.at[0]);
    view.offset = slice.offsets.at[0];
    view.sizes = slice.sizes;
    view.strides = slice.strides;
    return view;
}

/* The stride once `dim` has joined the dims before it, which make `count` steps of `outer`. */
static Expr *joined_stride(Printer *p, const View *whole, int64_t dim, Expr *count, Expr *outer)
{
    Expr *size = whole->sizes.at[dim], *inner = whole->strides.at[dim];
    if (expr_is(size, 1))
        return outer;
    if (expr_is_constant(size) || expr_is(count, 1) || outer == expr_mul(inner, size))
        return inner;
    /* A dim that turns out to have one element need not be contiguous with the others. */
    const char *chosen =
        FILL("$0 == 1 ? $1 : $2", expr_text(p, size), expr_text(p, outer), expr_text(p, inner));
    return named_leaf(p, declare_constant(p, "int64_t", "stride", chosen));
}

static View collapsed(Printer *p, const Op *op, View whole)
{
    DimGroups groups = reassociation_of(op);
    View view = whole;
    view.sizes = view.strides = (Exprs){0};
    for (int i = 0; i < groups.count; i++) {
        Expr *size = expr_constant(1), *stride = whole.strides.at[groups.at[i].at[0]];
        for (int j = 0; j < groups.at[i].count; j++) {
            int64_t dim = groups.at[i].at[j];
            stride = joined_stride(p, &whole, dim, size, stride);
            size = bounded(p, expr_mul(size, whole.sizes.at[dim]), "size");
        }
        PUSH(view.sizes, size);
        PUSH(view.strides, stride);
    }
    return view;
}

static View expanded(Printer *p, const Op *op, View whole)
{
    DimGroups groups = reassociation_of(op);
    View view = whole;
    view.sizes = mixed_numbers(p, op, attr_ints(op_attr(op, "static_output_shape")), 1);
    view.strides = ZEROED(Exprs, view.sizes.count);
    for (int i = 0; i < groups.count; i++) {
        Expr *stride = whole.strides.at[i];
        for (int j = groups.at[i].count - 1; j >= 0; j--) {
            view.strides.at[groups.at[i].at[j]] = stride;
            stride = expr_mul(stride, view.sizes.at[groups.at[i].at[j]]);
        }
    }
    return view;
}

static View transposed(const Op *op, View whole)
{
    Ints order = map_dims(op_attr(op, "permutation")->map);
    View view = whole;
    view.sizes = view.strides = (Exprs){0};
    for (int i = 0; i < order.count; i++) {
        PUSH(view.sizes, whole.sizes.at[order.at[i]]);
        PUSH(view.strides, whole.strides.at[order.at[i]]);
    }
    return view;
}

static View reshaped(Printer *p, const Op *op, View view)
{
    View shape = view_of(p, operand(op, 1));
    view.sizes = view.strides = (Exprs){0};
    for (int i = 0; i < result(op, 0)->type->rank; i++) {
        const char *size = element_text(p, &shape, EXPRS(expr_constant(i)));
        PUSH(view.sizes, named_leaf(p, declare_constant(p, "int64_t", "size", size)));
    }
    return view;
}

static const char *reshaped_to_unranked(Printer *p, const Op *op)
{
    View view = view_of(p, operand(op, 0)), shape = view_of(p, operand(op, 1));
    return APPLY(scalar_rows(operand(op, 1)->type->element), "reshape",
                 address_text(p, &view, (Exprs){0}), address_text(p, &shape, (Exprs){0}),
                 expr_text(p, shape.sizes.at[0]));
}

static View view_of_bytes(Printer *p, const Op *op, View bytes)
{
    Value *memref = result(op, 0);
    bytes.shift = expr_add(bytes.shift, expr_of(p, operand(op, 1)));
    View view = {.is_const = bytes.is_const,
                 .sizes = mixed_numbers(p, op, shape_of(memref->type), 2)};
    name_pointer(p, memref, &view,
                 formatted("(%s)%s", pointer_type(memref->type, view.is_const),
                           address_text(p, &bytes, (Exprs){0})));
    return view;
}

static void print_metadata(Printer *p, const Op *op, View view)
{
    int rank = view.sizes.count;
    bind_view(p, result(op, 0), whole_buffer(view));
    define_index(p, result(op, 1), view.offset);
    for (int i = 0; i < 2 * rank; i++)
        define_index(p, result(op, 2 + i), i < rank ? view.sizes.at[i] : view.strides.at[i - rank]);
}

static void print_dim(Printer *p, const Op *op)
{
    Value *memref = operand(op, 0);
    Expr *dim = expr_of(p, operand(op, 1));
    if (memref->type->rank == UNRANKED) {
        define_value(p, result(op, 0), FILL("$0.sizes[$1]", text_of(p, memref), expr_text(p, dim)));
        return;
    }
    Exprs sizes = view_of(p, memref).sizes;
    if (!expr_is_constant(dim))
        define_value(p, result(op, 0),
                     formatted("((int64_t[])%s)[%s]", number_list(p, sizes), expr_text(p, dim)));
    else
        define_index(p, result(op, 0),
                     dim->number >= 0 && dim->number < sizes.count ? sizes.at[dim->number]
                                                                   : expr_constant(0));
}

static bool print_query(Printer *p, Op *op)
{
    if (!op->num_operands)
        return false;
    Value *memref = operand(op, 0);
    switch (op->kind) {
    case MEMREF_DIM:
        print_dim(p, op);
        return true;
    case MEMREF_RANK:
        if (memref->type->rank == UNRANKED)
            define_value(p, result(op, 0), FILL("$0.rank", text_of(p, memref)));
        else
            define_index(p, result(op, 0), expr_constant(memref->type->rank));
        return true;
    case MEMREF_EXTRACT_STRIDED_METADATA:
        print_metadata(p, op, view_of(p, memref));
        return true;
    case MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX: {
        View buffer = whole_buffer(view_of(p, memref));
        define_value(p, result(op, 0),
                     formatted("(int64_t)(uintptr_t)%s", address_text(p, &buffer, (Exprs){0})));
        return true;
    }
    default:
        return false;
    }
}

static View derived_view(Printer *p, const Op *op, View source)
{
    switch (op->kind) {
    case MEMREF_SUBVIEW:
        return subview(p, op, source);
    case MEMREF_REINTERPRET_CAST:
        return reinterpreted(p, op, source);
    case MEMREF_COLLAPSE_SHAPE:
        return collapsed(p, op, source);
    case MEMREF_EXPAND_SHAPE:
        return expanded(p, op, source);
    case MEMREF_TRANSPOSE:
        return transposed(op, source);
    case MEMREF_RESHAPE:
        return reshaped(p, op, source);
    case MEMREF_VIEW:
        return view_of_bytes(p, op, source);
    default:
        return source;
    }
}

bool print_view_op(Printer *p, Op *op)
{
    if (print_query(p, op))
        return true;
    if (!has_trait(op, VIEW) || !is_memref(operand(op, 0)->type) || !is_memref(result(op, 0)->type))
        return false;
    Value *source = operand(op, 0), *memref = result(op, 0);
    if (memref->type->rank == UNRANKED) {
        define_value(p, memref,
                     op->kind == MEMREF_RESHAPE ? reshaped_to_unranked(p, op)
                                                : unranked_text(p, source));
        return true;
    }
    bool gains_rank = source->type->rank == UNRANKED && op->kind == MEMREF_CAST;
    View view = gains_rank ? view_of_unranked(p, source, memref->type->rank) : view_of(p, source);
    bind_view(p, memref, derived_view(p, op, view));
    return true;
}
