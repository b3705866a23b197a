/* The memref dialect's irregular syntax, and its checks on allocation, access and globals. */
#include "dialect/affine/parts.h"
#include "dialect/arith/rows.h"
#include "dialect/memref/access.h"
#include "dialect/memref/layout.h"
#include "dialect/memref/views.h"
#include "dialect/tensor/verify.h"

/* `= dense<0>` or `= uninitialized`, or nothing for a global that is defined elsewhere. */
static void parse_initializer(Parser *p)
{
    Location start = here(p);
    if (!accept(p, "="))
        return;
    Type *type = assembled_attribute(p, "type")->type;
    if (!type || !is_memref(type) || !has_static_shape(type))
        syntax_error(p, start, "a global needs a memref type of static shape");
    add_attribute(p, "initial_value",
                  accept(p, "uninitialized")
                      ? unit_attr()
                      : parse_attribute_of_type(p, tensor_type(shape_of(type), type->element)));
}

static void print_initializer(Printer *p, Op *op)
{
    Attr *value = op_attr(op, "initial_value");
    if (!value)
        return;
    print(p, value->kind == ATTR_UNIT ? " = uninitialized" : " = ");
    if (value->kind != ATTR_UNIT)
        print_attribute_without_type(p, value);
}

/* `(i, j) -> (j, i)` */
static void parse_permutation(Parser *p)
{
    Map positions = {0};
    int count = 0;
    FOR_LIST (p, "(", ")")
        map_put_int(&positions, parse_keyword(p), ++count);
    expect(p, "->");
    Ints dims = {0};
    FOR_LIST (p, "(", ")") {
        Location start = here(p);
        PUSH(dims, map_get_int(&positions, parse_keyword(p)) - 1);
        if (LAST(dims) < 0)
            syntax_error(p, start, "expected one of the dims named before '->'");
    }
    add_attribute(p, "permutation", map_attr(projection_map(count, dims)));
}

static void print_dim_names(Printer *p, Ints dims)
{
    print(p, " (");
    for (int i = 0; i < dims.count; i++)
        print(p, i ? ", d%d" : "d%d", dims.at[i]);
    print(p, ")");
}

static void print_permutation(Printer *p, Op *op)
{
    AffineMap *map = op_attr(op, "permutation")->map;
    print_dim_names(p, ints_iota(map->num_dims));
    print(p, " ->");
    print_dim_names(p, map_dims(map));
}

static const Directive directives[] = {
    {"initializer", parse_initializer, print_initializer},
    {"permutation", parse_permutation, print_permutation},
    {"hints", parse_prefetch_hints, print_prefetch_hints},
    {0},
};

static int layout_symbol_count(Attr *layout)
{
    if (layout && layout->kind == ATTR_STRIDED)
        return dynamic_count(attr_ints(layout)) + ((int64_t)layout->bits == DYNAMIC);
    return layout && layout->kind == ATTR_AFFINE_MAP ? layout->map->num_symbols : 0;
}

static bool verify_alloc(Op *op, Diagnostic *error)
{
    Type *type = result(op, 0)->type;
    REQUIRE(segment_size(op, 1) == layout_symbol_count(type->layout),
            "needs %d values in [] for the layout of %s, but is given %d",
            layout_symbol_count(type->layout), type_text(type), segment_size(op, 1));
    return verify_dynamic_sizes(op, error, segment_size(op, 0)) && verify_alignment(op, error);
}

static bool verify_realloc(Op *op, Diagnostic *error)
{
    Type *from = operand(op, 0)->type, *to = result(op, 0)->type;
    REQUIRE(from->rank == 1 && to->rank == 1 && has_identity_layout(from) &&
                has_identity_layout(to) && from->memory_space == to->memory_space,
            "needs rank 1, the default layout and one memory space, but has %s and %s",
            type_text(from), type_text(to));
    return verify_same_element(op, error, from, to) &&
           verify_dynamic_sizes(op, error, op->num_operands - 1) && verify_alignment(op, error);
}

static bool verify_access(Op *op, Diagnostic *error)
{
    return verify_element_access(op, error) && verify_alignment(op, error);
}

static bool verify_copy(Op *op, Diagnostic *error)
{
    return verify_same_contents(op, error, operand(op, 0)->type, operand(op, 1)->type);
}

static bool verify_atomic_rmw(Op *op, Diagnostic *error)
{
    OpKind combiner = atomic_kinds[attr_int(op_attr(op, "kind"))].combiner;
    Type *type = operand(op, 0)->type;
    REQUIRE(combiner == ATOMIC_ASSIGN || takes_floats(combiner) == is_float(type),
            "has a kind that does not apply to %s", type_text(type));
    return verify_element_access(op, error);
}

static bool verify_generic_atomic_rmw(Op *op, Diagnostic *error)
{
    Types element = types_of(op_results(op));
    return verify_element_access(op, error) &&
           verify_yielding_body(op, error, 0, element, MEMREF_ATOMIC_YIELD, element);
}

static bool verify_atomic_yield(Op *op, Diagnostic *error)
{
    return verify_parent(op, error, MEMREF_GENERIC_ATOMIC_RMW);
}

static bool verify_prefetch(Op *op, Diagnostic *error)
{
    return verify_prefetch_hints(op, error) && verify_element_access(op, error);
}

static bool verify_global(Op *op, Diagnostic *error)
{
    Type *type = op_attr(op, "type")->type;
    Attr *value = op_attr(op, "initial_value");
    REQUIRE(is_memref(type) && has_static_shape(type), "needs a memref of static shape, not %s",
            type_text(type));
    REQUIRE(!value || value->kind == ATTR_UNIT || value->kind == ATTR_ELEMENTS,
            "needs dense elements or 'uninitialized' as its initial value");
    if (value && value->kind == ATTR_ELEMENTS &&
        !verify_same_contents(op, error, type, value->type))
        return false;
    return verify_parent(op, error, BUILTIN_MODULE) && verify_alignment(op, error);
}

static bool verify_get_global(Op *op, Diagnostic *error)
{
    Attr *name = op_attr(op, "name");
    Op *global = verified_symbol(op, name);
    REQUIRE(global && global->kind == MEMREF_GLOBAL, "names %s, which is not a memref.global",
            attr_text(name));
    Type *type = op_attr(global, "type")->type;
    REQUIRE(type == result(op, 0)->type, "gives %s, but %s is a %s", type_text(result(op, 0)->type),
            attr_text(name), type_text(type));
    return true;
}

static bool verify_alloca_scope(Op *op, Diagnostic *error)
{
    return verify_yielding_body(op, error, 0, NO_TYPES, MEMREF_ALLOCA_SCOPE_RETURN,
                                types_of(op_results(op)));
}

static bool verify_alloca_scope_return(Op *op, Diagnostic *error)
{
    return verify_parent(op, error, MEMREF_ALLOCA_SCOPE);
}

#define ALLOC_ROW                                                                                  \
    .traits = ALLOCATES, .operands = "sizes*=index, symbols*=index", .results = "result:memref",   \
    .attributes = "alignment?:i64",                                                                \
    .format = "`(` $sizes `)` (`[` $symbols^ `]`)? attr-dict `:` type($result)",                   \
    .verify = verify_alloc
#define ACCESS_ATTRIBUTES "nontemporal:bool=false, alignment?:i64"

#define OP DEFINE_OP
#include "dialect/memref/ops.def"
