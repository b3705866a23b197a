/* Reads dense<...>, dense_resource<...> and the section of resources at the end of a file. */
#include <string.h>

#include "ir/syntax/parser_state.h"

typedef struct {
    Location digits;
    size_t size; /* in bytes */
} Blob;

typedef struct {
    Blob blob;
    Attr *decoded;
} Resource;

enum { ALIGNMENT_BYTES = 4 }; /* a resource starts with its alignment */

static Type *parse_elements_type(Parser *p, Location location, Type *type)
{
    if (!type) {
        expect(p, ":");
        location = p->at;
        type = parse_type(p);
    }
    if (!is_shaped(type) || !has_static_shape(type) || !is_scalar(type->element))
        syntax_error(p, location, "dense elements need a static shape of numbers, not %s",
                     type_text(type));
    return type;
}

static Blob parse_blob(Parser *p)
{
    if (strncmp(p->at, "\"0x", 3) != 0)
        expected(p, "hexadecimal data such as \"0x0000803F\"");
    const char *digits = p->at + 3, *end = string_end(p, p->at);
    if ((end - 1 - digits) % 2)
        syntax_error(p, p->at, "this data has an odd number of hexadecimal digits");
    advance(p, end);
    return (Blob){digits, (size_t)(end - 1 - digits) / 2};
}

static uint8_t *decode_blob(Parser *p, Blob blob)
{
    int8_t values[256];
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = (int8_t)hex_value((char)i);
    uint8_t *bytes = arena_alloc(blob.size);
    const uint8_t *digits = (const uint8_t *)blob.digits;
    for (size_t i = 0; i < blob.size; i++) {
        int8_t high = values[digits[2 * i]], low = values[digits[2 * i + 1]];
        if ((high | low) < 0)
            syntax_error(p, blob.digits + 2 * i + (high >= 0), "expected a hexadecimal digit");
        bytes[i] = (uint8_t)(high * 16 + low);
    }
    return bytes;
}

static size_t packed_bytes(Type *element)
{
    return (size_t)(element->width + 7) / 8;
}

static void check_count(Parser *p, Location location, Type *type)
{
    if (element_count(type) > INT32_MAX)
        syntax_error(p, location, "a constant can list at most %d elements", INT32_MAX);
}

/* The text has little-endian scalars of whole bytes, as has memory on every supported host. */
static const void *decode_scalars(Parser *p, Blob blob, Type *element)
{
    const uint8_t *bytes = decode_blob(p, blob);
    if (element->width == 8 * storage_bytes(element))
        return bytes;
    size_t size = packed_bytes(element), count = blob.size / size;
    void *data = arena_alloc(count * (size_t)storage_bytes(element));
    for (size_t i = 0; i < count; i++) {
        int64_t value = 0;
        memcpy(&value, bytes + i * size, size);
        bits_store(element, data, (int64_t)i, bits_from_int(element, value));
    }
    return data;
}

static _Noreturn void wrong_size(Parser *p, Location location, Blob blob, Type *type)
{
    syntax_error(p, location, "%zu bytes of data do not fill the %lld elements of %s", blob.size,
                 (long long)element_count(type), type_text(type));
}

/* MLIR 22 packs eight to a byte; a byte each is read as well. */
static Attr *decode_booleans(Parser *p, Location location, Blob blob, Type *type)
{
    const uint8_t *bytes = decode_blob(p, blob);
    size_t count = (size_t)element_count(type);
    if (count && blob.size == 1 && (bytes[0] == 0 || bytes[0] == 0xFF))
        return splat_attr(type, bytes[0] & 1);
    bool is_packed = blob.size == (count + 7) / 8;
    if (!is_packed && blob.size != count)
        wrong_size(p, location, blob, type);
    check_count(p, location, type);
    uint8_t *data = arena_alloc(count);
    for (size_t i = 0; i < count; i++)
        data[i] = (is_packed ? bytes[i / 8] >> i % 8 : bytes[i]) & 1;
    return elements_attr(type, data);
}

static Attr *parse_hex_elements(Parser *p, Type *type)
{
    Location location = p->at;
    Blob blob = parse_blob(p);
    Type *element = type->element;
    if (element->width == 1)
        return decode_booleans(p, location, blob, type);
    if (blob.size == packed_bytes(element))
        return splat_attr(type, bits_load(element, decode_scalars(p, blob, element), 0));
    if (blob.size != (size_t)element_count(type) * packed_bytes(element))
        wrong_size(p, location, blob, type);
    check_count(p, location, type);
    return elements_attr(type, decode_scalars(p, blob, element));
}

static void parse_nested_list(Parser *p, Type *type, int dim, void *data, int64_t *filled)
{
    if (dim == type->rank) {
        bits_store(type->element, data, (*filled)++, parse_bits(p, type->element));
        return;
    }
    Location location = p->at;
    int64_t count = 0;
    FOR_LIST (p, "[", "]") {
        if (count++ == type->shape[dim])
            break;
        parse_nested_list(p, type, dim + 1, data, filled);
    }
    if (count != type->shape[dim])
        syntax_error(p, location, "this list needs %lld items, for dim %d of %s",
                     (long long)type->shape[dim], dim, type_text(type));
}

static Attr *parse_listed_elements(Parser *p, Type *type, const char *end)
{
    int64_t count = element_count(type), filled = 0;
    if (count > end - p->at)
        syntax_error(p, p->at, "this list has too few items for %s", type_text(type));
    check_count(p, p->at, type);
    void *data = arena_alloc((size_t)(count * storage_bytes(type->element)));
    parse_nested_list(p, type, 0, data, &filled);
    return elements_attr(type, data);
}

static Attr *parse_dense_body(Parser *p, Type *type, const char *end)
{
    if (*p->at == '"')
        return parse_hex_elements(p, type);
    if (*p->at == '[')
        return parse_listed_elements(p, type, end);
    if (p->at == end && !element_count(type))
        return elements_attr(type, "");
    return splat_attr(type, parse_bits(p, type->element));
}

/* The type comes after the elements, so they are skipped first and read second. */
Attr *parse_dense(Parser *p, Type *type)
{
    expect(p, "<");
    Location body = p->at;
    const char *end = p->at = find_outside_strings(p, body, '>');
    expect(p, ">");
    type = parse_elements_type(p, body, type);
    Location after = p->at;
    p->at = body;
    Attr *attr = parse_dense_body(p, type, end);
    expect(p, ">");
    p->at = after;
    return element_count(type) ? attr : elements_attr(type, "");
}

static void parse_resource_group(Parser *p, bool is_builtin)
{
    FOR_LIST (p, "{", "}") {
        const char *key = parse_key(p);
        expect(p, ":");
        if (is_builtin && !map_get(&p->resources, key)) {
            Resource *resource = NEW(Resource);
            resource->blob = parse_blob(p);
            map_put(&p->resources, key, resource);
        } else if (*p->at == '"') {
            advance(p, string_end(p, p->at));
        } else {
            parse_keyword(p);
        }
    }
}

void parse_metadata(Parser *p)
{
    FOR_LIST (p, "{-#", "#-}") {
        bool of_dialects = accept(p, "dialect_resources");
        if (!of_dialects)
            expect(p, "external_resources");
        expect(p, ":");
        FOR_LIST (p, "{", "}") {
            const char *group = parse_key(p);
            expect(p, ":");
            parse_resource_group(p, of_dialects && !strcmp(group, "builtin"));
        }
    }
}

/* Attributes never change, so a resource must be known at its first use: look ahead, once. */
static void find_resources(Parser *p)
{
    Location resume = p->at;
    p->has_found_resources = true;
    while (*(p->at = find_outside_strings(p, p->at, '{')))
        if (peek(p, "{-#"))
            parse_metadata(p);
        else
            p->at++;
    p->at = resume;
}

static void load_resource(Parser *p, Location location, Resource *resource, struct AttrData *attr)
{
    Type *element = attr->type->element;
    Blob blob = resource->blob;
    if (blob.size < ALIGNMENT_BYTES)
        syntax_error(p, blob.digits, "a resource must start with four bytes of alignment");
    Blob header = {blob.digits, ALIGNMENT_BYTES};
    Blob body = {blob.digits + (ptrdiff_t)2 * ALIGNMENT_BYTES, blob.size - ALIGNMENT_BYTES};
    if (body.size != (size_t)attr->count * packed_bytes(element))
        wrong_size(p, location, body, attr->type);
    attr->bits = bits_load(integer_type(32), decode_blob(p, header), 0);
    Attr *known = resource->decoded;
    attr->data = known && known->type->element->width == element->width
                     ? known->data
                     : decode_scalars(p, body, element);
    resource->decoded = attr_intern(*attr);
}

Attr *parse_dense_resource(Parser *p, Type *type)
{
    expect(p, "<");
    Location location = p->at;
    struct AttrData attr = {.kind = ATTR_ELEMENTS, .text = parse_key(p)};
    expect(p, ">");
    attr.type = parse_elements_type(p, location, type);
    check_count(p, location, attr.type);
    attr.count = (int)element_count(attr.type);
    if (!p->has_found_resources)
        find_resources(p);
    Resource *resource = map_get(&p->resources, attr.text);
    if (resource)
        load_resource(p, location, resource, &attr);
    return attr_intern(attr);
}
