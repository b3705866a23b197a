/* The functions and globals of one module, by name. */
#pragma once

#include "dialect/ops.h"

typedef struct {
    Map by_name;
    Map last_suffix; /* keeps the search for a free name short */
} Symbols;

/* Interned; NULL for an op that defines no symbol. */
const char *symbol_name(const Op *op);
bool is_public(const Op *symbol);

Symbols symbols_of(const Op *module);
/* What the flat reference in this attribute of `user` names, or NULL. */
Op *find_symbol(const Symbols *symbols, const Op *user, const char *attribute);
/* The op that `symbol` names, seen from `from`. `tables` starts empty and caches each module's. */
Op *lookup_symbol(Map *tables, const Op *from, Attr *symbol);
/* Names `op` by `base`, with a number after it if that is taken. Returns the name. */
const char *add_symbol(Symbols *symbols, Op *op, const char *base);
