/* What the files of the parser share. It reads characters directly: there is no token stream. */
#pragma once

#include <setjmp.h>

#include "ir/capacity.h"
#include "ir/syntax/characters.h"
#include "ir/syntax/row.h"
#include "ir/syntax/scripts.h"
#include "ir/syntax/value_name.h"
#include "support/map.h"

typedef struct Label Label;
typedef VEC(NamedAttr) NamedAttrs;

/* A name that is being defined: the %x:2 before an op, or an argument. */
typedef struct {
    Binding *binding;
    const char *name; /* NULL for a number */
    int count;
    Location location;
} Definition;

typedef struct {
    Value *value;
    Location location;
} Mention;

/* An op that is being read. There is one for each depth, and its lists are used over and over. */
typedef struct Assembly {
    const Row *row;
    const char *name;
    Location location;
    VEC(Definition) definitions;
    Values values[MAX_GROUPS];
    Types types[MAX_GROUPS];
    unsigned typed; /* a bit for each group whose types were given */
    Values operands;
    Types results;
    bool has_results; /* `results` was given whole, not by groups */
    NamedAttrs attributes;
    VEC(Region *) regions;
    VEC(Block *) successors;
    VEC(Mention) mentions;
    struct Assembly *outer, *inner;
} Assembly;

/* A region that is being read. */
typedef struct {
    Map labels;
    VEC(Label *) mentioned;
} Scope;

typedef struct {
    Type *type;
    Attr *attr;
    size_t size; /* of its text with the aliases in it expanded */
    int depth;
} Alias;

/* A few types make up most of a file, so their text is compared before it is parsed. */
typedef struct {
    const char *text;
    size_t length;
    Type *type;
} RecentType;

enum { RECENT_TYPES = 4 };

struct Parser {
    const Source *source;
    const char *at; /* never at white space or a comment, between calls */
    Diagnostic *error;
    jmp_buf on_error;
    int depth, deepest, region_depth;

    Map aliases; /* by name with its # or ! */
    size_t expanded;
    Map resources;
    bool has_found_resources;

    RecentType recent_types[RECENT_TYPES];
    unsigned types_seen;

    Assembly *op;
    Scope *scope;
    Ops to_normalize;

    VEC(Binding *) numbered_values;
    VEC(Binding *) defined;
    VEC(Forward *) forwards;
    int later_blocks; /* how many of the enclosing blocks are not their region's first */
    Type *unknown_type;

    /* Stacks for the items of lists, which are interned from here. */
    Attrs attr_stack;
    NamedAttrs entry_stack;
    Types type_stack;
    Exprs expr_stack;
    Strings map_inputs;
    Ints integers;
    Text text;
};

/* lexer.c */
void advance(Parser *p, const char *to);
bool at_end(const Parser *p);
size_t keyword_length(const char *at);
/* Of a name that starts with %, ^, # or !, that character included. */
size_t name_length(const char *at);
/* Decimal or hexadecimal digits. */
uint64_t parse_magnitude(Parser *p);
/* Just after the string literal at `at`. */
const char *string_end(Parser *p, const char *at);
Attr *parse_string(Parser *p);
/* The next `stop` that is in no string or comment, or the end. */
const char *find_outside_strings(Parser *p, const char *at, char stop);

/* parse_type.c */
bool peek_type(Parser *p);
/* These add to a list. */
void parse_types_into(Parser *p, Types *types);
void parse_result_types_into(Parser *p, Types *types);

/* parse_attribute.c */
/* `{a = 1, b}`; adds to `entries`. */
void parse_entries(Parser *p, NamedAttrs *entries);
Attr *checked_dictionary(Parser *p, Location location, const NamedAttr *entries, int count);
/* `<a, b>` */
Attr *parse_enum_body(Parser *p, const char *name);

/* parse_number.c */
/* One scalar of a known type. */
Bits parse_bits(Parser *p, Type *type);
/* With `: type`, or else an i64 or f64. */
Attr *parse_number(Parser *p);

/* parse_elements.c. `type` is NULL if it follows in the text. */
Attr *parse_dense(Parser *p, Type *type);
Attr *parse_dense_resource(Parser *p, Type *type);
/* {-# ... #-} */
void parse_metadata(Parser *p);

/* parse_affine.c */
Attr *parse_affine_map(Parser *p);
Attr *parse_integer_set(Parser *p);

/* parse_foreign.c */
void parse_alias_definition(Parser *p);
/* Reads a # or ! name if it is an alias's; NULL if it is a dialect's. */
const Alias *accept_alias(Parser *p);
/* A name and its optional <...>, as interned text. */
const char *parse_foreign(Parser *p);
/* A whole op of the transform dialect, as text. */
Attr *parse_script(Parser *p);

/* parse_value.c */
void parse_operands_into(Parser *p, Values *values);
Definition parse_definition(Parser *p);
void define(Parser *p, Definition definition, Value *first);
/* Defines a value from `parse_argument`, and returns the argument of `block` that stands for it. */
Value *define_argument(Parser *p, Block *block, const Value *argument);
/* Ends the names defined since there were `count`. */
void undefine(Parser *p, int count);
/* An error if a value mentioned since there were `count` forward references is still undefined. */
void check_forwards(Parser *p, int count);
/* Names outlive the parser, also after an error. */
void forget_values(Parser *p);

/* assemble.c */
Assembly *begin_assembly(Parser *p);
void end_assembly(Parser *p);
/* Flattens the groups of an op in custom form. */
void gather_groups(Parser *p);
Op *create_assembled(Parser *p);

/* parse_format.c */
void parse_elements_of_format(Parser *p, const Element *first);

/* parse_op.c */
void parse_op(Parser *p, Block *block);
/* parse_region.c */
void parse_generic_region(Parser *p);
