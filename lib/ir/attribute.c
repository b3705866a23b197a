#include "ir/attribute.h"

#include <stdlib.h>
#include <string.h>

#include "support/intern.h"

Attr *attr_intern(struct AttrData data)
{
    return intern(&data, sizeof data);
}

Attr *unit_attr(void)
{
    return attr_intern((struct AttrData){.kind = ATTR_UNIT});
}

Attr *scalar_attr(Type *type, Bits bits)
{
    return attr_intern((struct AttrData){.kind = ATTR_SCALAR, .type = type, .bits = bits});
}

Attr *int_attr(Type *type, int64_t value)
{
    return scalar_attr(type, bits_from_int(type, value));
}

Attr *i64_attr(int64_t value)
{
    return int_attr(integer_type(64), value);
}

Attr *bool_attr(bool value)
{
    return int_attr(integer_type(1), value);
}

Attr *float_attr(Type *type, double value)
{
    return scalar_attr(type, bits_from_double(type, value));
}

Attr *string_attr(const char *text)
{
    return attr_intern((struct AttrData){
        .kind = ATTR_STRING, .count = (int)strlen(text), .text = intern_string(text)});
}

Attr *symbol_attr(const char *name)
{
    return attr_intern((struct AttrData){.kind = ATTR_SYMBOL, .text = intern_string(name)});
}

Attr *type_attr(Type *type)
{
    return attr_intern((struct AttrData){.kind = ATTR_TYPE, .type = type});
}

Attr *array_attr(Attrs items)
{
    Attr *const *interned = intern(items.at, (size_t)items.count * sizeof(Attr *));
    return attr_intern(
        (struct AttrData){.kind = ATTR_ARRAY, .count = items.count, .items = interned});
}

Attr *map_attr(AffineMap *map)
{
    return attr_intern((struct AttrData){.kind = ATTR_AFFINE_MAP, .map = map});
}

Attr *maps_attr(AffineMaps maps)
{
    Attrs items = ZEROED(Attrs, maps.count);
    for (int i = 0; i < maps.count; i++)
        items.at[i] = map_attr(maps.at[i]);
    return array_attr(items);
}

Attr *enum_attr(const char *name, const char *word)
{
    return attr_intern((struct AttrData){
        .kind = ATTR_ENUM, .text = intern_string(name), .word = intern_string(word)});
}

static const int64_t *intern_ints(Ints values)
{
    return intern(values.at, (size_t)values.count * sizeof *values.at);
}

Attr *strided_attr(Ints strides, int64_t offset)
{
    return attr_intern((struct AttrData){.kind = ATTR_STRIDED,
                                         .count = strides.count,
                                         .bits = (Bits)offset,
                                         .ints = intern_ints(strides)});
}

Attr *dense_array_attr(int width, Ints values)
{
    return attr_intern((struct AttrData){.kind = ATTR_DENSE_ARRAY,
                                         .count = values.count,
                                         .type = integer_type(width),
                                         .ints = intern_ints(values)});
}

static Attr *array_of_integers(int width, Ints values)
{
    Attrs items = ZEROED(Attrs, values.count);
    for (int i = 0; i < values.count; i++)
        items.at[i] = int_attr(integer_type(width), values.at[i]);
    return array_attr(items);
}

Attr *int_array_attr(Ints values)
{
    return array_of_integers(64, values);
}

Attr *bool_array_attr(Ints values)
{
    return array_of_integers(1, values);
}

Attr *splat_attr(Type *shaped, Bits bits)
{
    void *element = NEW(Bits);
    bits_store(shaped->element, element, 0, bits);
    const void *data = intern(element, (size_t)storage_bytes(shaped->element));
    return attr_intern(
        (struct AttrData){.kind = ATTR_ELEMENTS, .count = 1, .type = shaped, .data = data});
}

Attr *elements_attr(Type *shaped, const void *data)
{
    size_t count = (size_t)element_count(shaped), size = (size_t)storage_bytes(shaped->element);
    if (count && !memcmp(data, (const char *)data + size, (count - 1) * size))
        return splat_attr(shaped, bits_load(shaped->element, data, 0));
    return attr_intern((struct AttrData){.kind = ATTR_ELEMENTS,
                                         .count = (int)count,
                                         .type = shaped,
                                         .data = intern_in_place(data, count * size)});
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const NamedAttr *)a)->name, ((const NamedAttr *)b)->name);
}

Attr *dictionary_attr(const NamedAttr *entries, int count)
{
    NamedAttr few[16];
    NamedAttr *sorted = count <= COUNT_OF(few) ? few : NEW_ARRAY(NamedAttr, count);
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (entries[i].value)
            sorted[kept++] = (NamedAttr){intern_string(entries[i].name), entries[i].value};
    qsort(sorted, (size_t)kept, sizeof *sorted, compare_names);
    const NamedAttr *interned = intern(sorted, (size_t)kept * sizeof *sorted);
    return attr_intern(
        (struct AttrData){.kind = ATTR_DICTIONARY, .count = kept, .entries = interned});
}

Attr *dictionary_get(Attr *dictionary, const char *name)
{
    for (int i = 0; dictionary && i < dictionary->count; i++)
        if (dictionary->entries[i].name[0] == name[0] && !strcmp(dictionary->entries[i].name, name))
            return dictionary->entries[i].value;
    return NULL;
}

Attr *dictionary_with(Attr *dictionary, const char *name, Attr *value)
{
    VEC(NamedAttr) entries = {0};
    for (int i = 0; dictionary && i < dictionary->count; i++)
        if (strcmp(dictionary->entries[i].name, name) != 0)
            PUSH(entries, dictionary->entries[i]);
    PUSH(entries, (NamedAttr){name, value});
    return dictionary_attr(entries.at, entries.count);
}

static int64_t integer_of(Type *type, Bits bits)
{
    return type->width == 1 ? (int64_t)bits : bits_to_int(type, bits);
}

int64_t attr_int(Attr *scalar)
{
    return integer_of(scalar->type, scalar->bits);
}

Ints attr_ints(Attr *attr)
{
    if (!attr)
        return (Ints){0};
    if (attr->kind == ATTR_DENSE_ARRAY || attr->kind == ATTR_STRIDED)
        return (Ints){(int64_t *)attr->ints, attr->count, 0};
    bool is_array = attr->kind == ATTR_ARRAY;
    Ints values = ZEROED(Ints, is_array ? attr->count : (int)element_count(attr->type));
    for (int i = 0; i < values.count; i++)
        values.at[i] = is_array ? attr_int(attr->items[i])
                                : integer_of(attr->type->element, attr_element(attr, i));
    return values;
}

Bits attr_element(Attr *elements, int64_t index)
{
    return bits_load(elements->type->element, elements->data, elements->count == 1 ? 0 : index);
}

bool attr_is_splat(Attr *attr, Bits *bits)
{
    if (attr->kind == ATTR_SCALAR)
        *bits = attr->bits;
    else if (attr->kind == ATTR_ELEMENTS && attr->count == 1 && attr->data)
        *bits = attr_element(attr, 0);
    else
        return false;
    return true;
}
