/* Reads types. */
#include <string.h>

#include "ir/syntax/parser_state.h"

/* The width in a name such as i32, si8 or ui64; -1 in any other. */
static int integer_width(const char *at, size_t length)
{
    size_t prefix = at[0] == 'i' ? 1 : (at[0] == 's' || at[0] == 'u') && at[1] == 'i' ? 2 : length;
    int width = prefix < length ? 0 : -1;
    for (size_t i = prefix; i < length; i++) {
        if (!is_digit(at[i]))
            return -1;
        if (width <= 64)
            width = 10 * width + at[i] - '0';
    }
    return width;
}

static bool peek_unsupported(Parser *p)
{
    static const char *const names[] = {"complex", "tuple", "none", "f80", "f128", "tf32"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (peek(p, names[i]))
            return true;
    return p->at[0] == 'f' && is_digit(p->at[1]) && p->at[2] == 'E';
}

static const struct {
    const char *name;
    TypeKind kind;
} keywords[] = {
    {"f32", TYPE_F32},       {"tensor", TYPE_TENSOR}, {"index", TYPE_INDEX},
    {"vector", TYPE_VECTOR}, {"memref", TYPE_MEMREF}, {"f64", TYPE_F64},
    {"f16", TYPE_F16},       {"bf16", TYPE_BF16},
};

bool peek_type(Parser *p)
{
    for (int i = 0; i < COUNT_OF(keywords); i++)
        if (peek(p, keywords[i].name))
            return true;
    /* `!name =` defines an alias, after a declaration that ended without a type. */
    if (*p->at == '!') {
        const char *after = p->at + name_length(p->at);
        return after[strspn(after, " \t")] != '=' || p->region_depth;
    }
    return *p->at == '(' || integer_width(p->at, keyword_length(p->at)) >= 0 || peek_unsupported(p);
}

static Type *parse_integer_type(Parser *p)
{
    size_t length = keyword_length(p->at);
    int width = integer_width(p->at, length);
    if (width < 0 && !peek_unsupported(p))
        expected(p, "a type");
    if (width < 1 || width > 64)
        syntax_error(p, p->at,
                     "the type '%.*s' is not supported; use f16, bf16, f32, f64, index or an "
                     "integer of 1 to 64 bits",
                     length < 40 ? (int)length : 40, p->at);
    Signedness signedness = *p->at == 's' ? SIGNED : *p->at == 'u' ? UNSIGNED : SIGNLESS;
    advance(p, p->at + length);
    return type_intern(
        (struct TypeData){.kind = TYPE_INTEGER, .width = width, .signedness = signedness});
}

/* In decimal only: 0x4 is two sizes. */
static int64_t parse_size(Parser *p)
{
    if (p->at[0] != '0' || p->at[1] != 'x')
        return parse_integer(p);
    p->at++;
    return 0;
}

static void expect_times(Parser *p)
{
    if (*p->at != 'x')
        expected(p, "'x'");
    advance(p, p->at + 1);
}

static void parse_shape(Parser *p, struct TypeData *type, int64_t *shape)
{
    bool is_vector_type = type->kind == TYPE_VECTOR;
    if (!is_vector_type && accept(p, "*")) {
        type->rank = UNRANKED;
        expect_times(p);
        return;
    }
    while (is_digit(*p->at) || *p->at == '?' || (is_vector_type && *p->at == '[')) {
        Location location = p->at;
        if (type->rank == MAX_RANK)
            syntax_error(p, location, "this type has more than %d dims, which is the limit",
                         MAX_RANK);
        bool scalable = accept(p, "[");
        int64_t size = accept(p, "?") ? DYNAMIC : parse_size(p);
        if (scalable)
            expect(p, "]");
        if (is_vector_type && size <= 0)
            syntax_error(p, location, "the sizes of a vector must be positive constants");
        type->scalable |= (uint64_t)scalable << type->rank;
        shape[type->rank++] = size;
        expect_times(p);
    }
}

static void check_size(Parser *p, Location location, Type *type)
{
    /* Sizes of 0 are left out, since strides multiply the others. */
    int64_t bytes = storage_bytes(type->element);
    for (int i = 0; i < type->rank; i++)
        if (type->shape[i] > 0 && (__builtin_mul_overflow(bytes, type->shape[i], &bytes) ||
                                   bytes > (int64_t)1 << MAX_TYPE_BYTES_LOG2))
            syntax_error(p, location, "the size of this type overflows: the limit is 2^%d bytes",
                         MAX_TYPE_BYTES_LOG2);
    if (is_vector(type) && element_count(type) > MAX_VECTOR_ELEMENTS)
        syntax_error(p, location, "this vector has more than %d elements, which is the limit",
                     MAX_VECTOR_ELEMENTS);
}

static Type *parse_element_type(Parser *p, TypeKind container)
{
    Location location = p->at;
    Type *element = parse_type(p);
    if (!is_scalar(element) && element->kind != TYPE_OPAQUE &&
        !(is_vector(element) && container != TYPE_VECTOR))
        syntax_error(p, location, "%s is not supported as an element type here",
                     type_text(element));
    return element;
}

static void parse_layout_and_space(Parser *p, struct TypeData *type)
{
    Location location = p->at;
    Attr *attr = parse_attribute(p);
    if (attr->kind == ATTR_STRIDED || attr->kind == ATTR_AFFINE_MAP) {
        int rank = attr->kind == ATTR_STRIDED ? attr->count : attr->map->num_dims;
        if (rank != type->rank)
            syntax_error(p, location, "this layout has %d dims, which is not the memref's rank",
                         rank);
        type->layout = attr->kind == ATTR_AFFINE_MAP && map_is_identity(attr->map) ? NULL : attr;
        attr = accept(p, ",") ? parse_attribute(p) : NULL;
    }
    if (attr && (attr->kind == ATTR_STRIDED || attr->kind == ATTR_AFFINE_MAP))
        syntax_error(p, location, "a memref can have only one layout");
    bool is_default = attr && attr->kind == ATTR_SCALAR && !attr->bits;
    type->memory_space = is_default ? NULL : attr;
}

static Type *parse_shaped_type(Parser *p, Location location, TypeKind kind)
{
    int64_t shape[MAX_RANK];
    struct TypeData data = {.kind = kind, .shape = shape};
    size_t expanded = p->expanded;
    descend(p);
    expect(p, "<");
    parse_shape(p, &data, shape);
    data.element = parse_element_type(p, kind);
    if (kind == TYPE_MEMREF && accept(p, ","))
        parse_layout_and_space(p, &data);
    else if (kind == TYPE_TENSOR && data.rank != UNRANKED && accept(p, ","))
        data.layout = parse_attribute(p);
    size_t length = (size_t)(p->at + 1 - location);
    expect(p, ">");
    ascend(p);
    Type *type = type_intern(data);
    check_size(p, location, type);
    if (p->expanded == expanded)
        p->recent_types[p->types_seen++ % RECENT_TYPES] = (RecentType){location, length, type};
    return type;
}

static void parse_parenthesized_types(Parser *p, Types *types)
{
    FOR_LIST (p, "(", ")") {
        Type *type = parse_type(p);
        PUSH(*types, type);
    }
}

void parse_result_types_into(Parser *p, Types *types)
{
    if (peek(p, "(")) {
        parse_parenthesized_types(p, types);
        return;
    }
    Type *type = parse_type(p);
    PUSH(*types, type);
}

static Type *parse_function_type(Parser *p)
{
    int start = p->type_stack.count;
    descend(p);
    parse_parenthesized_types(p, &p->type_stack);
    int inputs = p->type_stack.count - start;
    expect(p, "->");
    parse_result_types_into(p, &p->type_stack);
    ascend(p);
    int count = p->type_stack.count - start;
    p->type_stack.count = start;
    return type_intern((struct TypeData){.kind = TYPE_FUNCTION,
                                         .num_inputs = inputs,
                                         .num_results = count - inputs,
                                         .signature = count ? p->type_stack.at + start : NULL});
}

static Type *keyword_type(TypeKind kind)
{
    static Type *types[TYPE_F64 + 1];
    if (!types[kind])
        types[kind] = kind == TYPE_INDEX ? index_type() : float_type(kind);
    return types[kind];
}

static Type *accept_recent_type(Parser *p)
{
    for (const RecentType *recent = p->recent_types; recent < p->recent_types + RECENT_TYPES;
         recent++)
        if (recent->type && *recent->text == *p->at &&
            !strncmp(recent->text, p->at, recent->length)) {
            advance(p, p->at + recent->length);
            return recent->type;
        }
    return NULL;
}

Type *parse_type(Parser *p)
{
    Location location = p->at;
    Type *recent = accept_recent_type(p);
    if (recent)
        return recent;
    for (int i = 0; i < COUNT_OF(keywords); i++)
        if (*p->at == *keywords[i].name && accept(p, keywords[i].name))
            return keywords[i].kind <= TYPE_F64 ? keyword_type(keywords[i].kind)
                                                : parse_shaped_type(p, location, keywords[i].kind);
    if (*p->at == '(')
        return parse_function_type(p);
    if (*p->at != '!')
        return parse_integer_type(p);
    const Alias *alias = accept_alias(p);
    return alias ? alias->type
                 : type_intern((struct TypeData){.kind = TYPE_OPAQUE, .text = parse_foreign(p)});
}

void parse_types_into(Parser *p, Types *types)
{
    for (;;) {
        Type *type = parse_type(p);
        PUSH(*types, type);
        Location comma = p->at;
        if (!accept(p, ",") || !peek_type(p)) {
            p->at = comma;
            return;
        }
    }
}

Types parse_types(Parser *p)
{
    Types types = {0};
    parse_types_into(p, &types);
    return types;
}

Types parse_arrow_types(Parser *p)
{
    Types types = {0};
    if (accept(p, "->"))
        parse_result_types_into(p, &types);
    return types;
}

Type *parse_signature(Parser *p)
{
    Location location = p->at;
    Type *type = parse_type(p);
    if (type->kind != TYPE_FUNCTION)
        syntax_error(p, location, "expected a function type such as (f32, f32) -> f32, found %s",
                     type_text(type));
    return type;
}
