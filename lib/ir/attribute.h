/* Attributes: the constants attached to ops and types. They are interned, so `==` compares them. */
#pragma once

#include "ir/affine_map.h"
#include "ir/scalar.h"

typedef VEC(Attr *) Attrs;

typedef enum {
    ATTR_UNIT,
    ATTR_SCALAR,      /* type, bits; `true` is an i1 */
    ATTR_STRING,      /* text, of `count` bytes */
    ATTR_SYMBOL,      /* text without the @; `items` are the nested references of @a::@b */
    ATTR_TYPE,        /* type */
    ATTR_ARRAY,       /* items */
    ATTR_DICTIONARY,  /* entries, sorted by name */
    ATTR_DENSE_ARRAY, /* array<i64: ...>: type of an element, ints (for floats, their Bits) */
    ATTR_ELEMENTS,    /* dense<...>: shaped type, data of `count` scalars; 1 for a splat */
    ATTR_AFFINE_MAP,  /* map */
    ATTR_INTEGER_SET, /* map of the constraints; `bits` has a bit for each that is == 0, not >= 0 */
    ATTR_STRIDED,     /* ints are the strides, bits the offset */
    ATTR_ENUM,        /* #text<word>, as in #vector.kind<add> */
    ATTR_OPAQUE,      /* another dialect's attribute, kept as text */
} AttrKind;

typedef struct {
    const char *name;
    Attr *value;
} NamedAttr;

/* Interned byte for byte: the fields leave no padding. */
struct AttrData {
    AttrKind kind;
    int count;
    Type *type;
    Bits bits;
    const char *text; /* for ATTR_ELEMENTS, the key of the dense_resource it came from, or NULL */
    union {
        Attr *const *items;
        const NamedAttr *entries;
        const int64_t *ints;
        const void *data; /* read with `bits_load`; NULL for a resource that the file leaves out */
        AffineMap *map;
        const char *word;
    };
};

/* Interns an attribute whose pointers are interned already. */
Attr *attr_intern(struct AttrData data);

Attr *unit_attr(void);
Attr *scalar_attr(Type *type, Bits bits);
Attr *int_attr(Type *type, int64_t value);
Attr *i64_attr(int64_t value);
Attr *bool_attr(bool value);
Attr *float_attr(Type *type, double value);
Attr *string_attr(const char *text);
Attr *symbol_attr(const char *name);
Attr *type_attr(Type *type);
Attr *array_attr(Attrs items);
Attr *map_attr(AffineMap *map);
Attr *maps_attr(AffineMaps maps);
Attr *enum_attr(const char *name, const char *word);
Attr *strided_attr(Ints strides, int64_t offset);
/* array<iWIDTH: 1, 2> */
Attr *dense_array_attr(int width, Ints values);
/* [1, 2], of i64; of i1 for `bool_array_attr`. */
Attr *int_array_attr(Ints values);
Attr *bool_array_attr(Ints values);
Attr *splat_attr(Type *shaped, Bits bits);
/* Keeps `data`, which holds every element. Equal elements give a splat. */
Attr *elements_attr(Type *shaped, const void *data);

/* Entries with a NULL value are left out. An empty dictionary is not NULL. */
Attr *dictionary_attr(const NamedAttr *entries, int count);
#define ATTRS(...)                                                                                 \
    dictionary_attr((NamedAttr[]){__VA_ARGS__},                                                    \
                    (int)(sizeof((NamedAttr[]){__VA_ARGS__}) / sizeof(NamedAttr)))
/* `dictionary` may be NULL in both. A NULL value removes the entry. */
Attr *dictionary_get(Attr *dictionary, const char *name);
Attr *dictionary_with(Attr *dictionary, const char *name, Attr *value);

/* Sign-extended, except that a true i1 is 1. */
int64_t attr_int(Attr *scalar);
/* The integers of a dense array, strided layout, array or elements attribute; none for NULL. */
Ints attr_ints(Attr *attr);
/* Element `index` in row-major order, splat or not. */
Bits attr_element(Attr *elements, int64_t index);
/* A scalar, or elements that are all equal. */
bool attr_is_splat(Attr *attr, Bits *bits);
