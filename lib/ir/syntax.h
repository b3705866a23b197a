/* IR to and from text, and the checks that it is well formed. */
#pragma once

#include "ir/op.h"

/* The verified and normalized module, or NULL. Ops outside a module are wrapped in one. */
Op *read_module(const Source *source, Diagnostic *error);
/* One op, or NULL. It is not verified: that needs the module that it is meant for. */
Op *read_lone_op(const Source *source, Diagnostic *error);
/* A lone type or attribute, as in an option's value. NULL on failure. */
Type *read_type(const Source *source, Diagnostic *error);
Attr *read_attribute(const Source *source, Diagnostic *error);

bool verify_module(Op *module, Diagnostic *error);
/* Leaves the module just as reading its own text would: names unique, values renumbered. */
void normalize_module(Op *module);

/* The canonical text of a normalized module. */
void print_module(Text *out, Op *module);
/* Of that text. Long constants count by their bytes, and are not spelled out for it. */
uint64_t hash_module(Op *module, uint64_t seed);
/* One op and its regions, for listings and debugging. */
void print_op(Text *out, Op *op);
/* Interned text, for messages. */
const char *type_text(Type *type);
const char *attr_text(Attr *attr);
