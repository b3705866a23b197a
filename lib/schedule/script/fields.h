/* The tables of bindings by name, and the lists in a binding taken apart. */
#pragma once

#include "schedule/script/binding.h"

/* One "NAME:KIND" and the mark after it. */
typedef struct {
    const char *name, *kind; /* interned */
    char mark;               /* one of ? * !, or NUL */
} Field;
typedef VEC(Field) Fields;

Fields operand_fields(const Binding *binding);
Fields result_fields(const Binding *binding);
Fields attribute_fields(const Binding *binding);
/* The position, or -1. */
int find_field(Fields fields, const char *name);
bool has_kind(Field field, const char *kind);
/* The words of a choice; none for another kind. */
Strings field_choices(Field field);

/* By its full name; NULL if there is none. */
const Binding *find_binding(const char *name);
