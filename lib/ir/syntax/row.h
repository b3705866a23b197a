/* An op's row with its strings compiled. format.h describes what they say. */
#pragma once

#include "ir/syntax/format.h"

enum { MAX_GROUPS = 12, NO_INDEX = -1, ALL_OPERANDS = -2, ALL_RESULTS = -3 };

typedef enum { SINGLE, OPTIONAL, VARIADIC } Arity;

typedef enum {
    RELATION_NONE,
    RELATION_FIXED,
    RELATION_ATTRIBUTE,
    RELATION_SAME,
    RELATION_ELEMENT,
    RELATION_BOOL,
    RELATION_TENSORS,
} Relation;

/* One alternative of a class. Both fields are sets of the bits that row_types.c defines. */
typedef struct {
    unsigned containers, elements;
} TypePattern;

typedef struct {
    const char *name;
    Arity arity;
    const char *class_text;
    VEC(TypePattern) patterns;
    Relation relation;
    const char *source_name;
    int source; /* a group, or an attribute for RELATION_ATTRIBUTE */
    Type *fixed;
} Group;

/* How `$name` spells an attribute. */
typedef enum {
    SPELL_FULL,
    SPELL_NOTHING,
    SPELL_INTEGER,
    SPELL_INTEGERS,
    SPELL_CASE,
    SPELL_ENUM,
} Spelling;

typedef struct AttrSpec AttrSpec;

typedef struct {
    const char *name, *description;
    AttrKind kind;
    Spelling spelling;
    const char *opener; /* the token that it starts with; NULL if that varies */
    int width;          /* of its integers; 0 for index */
    bool (*matches)(const AttrSpec *spec, Attr *attr);
} AttrClass;

struct AttrSpec {
    const char *name;
    const AttrClass *class;
    bool optional;
    const char *enum_name;
    Strings words;
    Attr *fallback;
};

typedef enum {
    ELEMENT_LITERAL,
    ELEMENT_OPERANDS,
    ELEMENT_ATTRIBUTE,
    ELEMENT_TYPES,
    ELEMENT_ARROW_TYPES,
    ELEMENT_FUNCTIONAL_TYPE,
    ELEMENT_ATTR_DICT,
    ELEMENT_ATTR_DICT_WITH_KEYWORD,
    ELEMENT_TRAIT_DICT,
    ELEMENT_FULL,
    ELEMENT_KEYWORD,
    ELEMENT_SYMBOL,
    ELEMENT_MIXED,
    ELEMENT_REGION,
    ELEMENT_SUCCESSOR,
    ELEMENT_OPTIONAL,
    ELEMENT_CUSTOM,
} ElementKind;

typedef struct Element {
    ElementKind kind;
    const char *text, *close; /* a literal, or the brackets of `mixed` */
    int group, second_group;
    int position; /* of a region or successor */
    const AttrSpec *attribute;
    Strings names; /* of all the attributes among the arguments */
    const Directive *directive;
    struct Element *next, *then, *anchor;
} Element;

typedef struct {
    const OpInfo *info;
    Group groups[MAX_GROUPS]; /* operands, then results */
    int num_operand_groups, num_groups;
    bool has_segments, has_defaults;
    VEC(AttrSpec) attributes;
    Element *format;
    VEC(const Element *) mixed_lists;
    Strings spelled;     /* the attributes that attr-dict leaves out */
    const OpInfo *patch; /* the entry of `old_spellings` with the same name */
} Row;

/* row.c */
const Row *row_of(const OpInfo *info);
/* By interned name, present or old; NULL if there is none. */
const OpInfo *find_op(const char *name);
const OpInfo *builtin_op(const char *name);
Strings all_op_names(void);
/* The part of `name` up to its first dot is a dialect that has rows. */
bool is_known_dialect(const char *name);
/* NO_INDEX and NULL if absent. */
int find_group(const Row *row, const char *name);
const AttrSpec *find_attr_spec(const Row *row, const char *name);

/* A cursor in one of a row's strings. A mistake there is our own bug, and aborts. */
typedef struct {
    const OpInfo *info;
    const char *at;
} RowText;

bool row_accept(RowText *text, const char *token);
void row_expect(RowText *text, const char *token);
const char *row_word(RowText *text);
_Noreturn void row_mistake(const RowText *text, const char *what);
static inline void row_require(const RowText *text, bool condition, const char *what)
{
    if (!condition)
        row_mistake(text, what);
}

/* row_format.c */
void compile_format(Row *row);

/* row_types.c */
typedef struct {
    int start, count;
} Span;

void compile_class(RowText *text, Group *group);
bool class_accepts(const Group *group, Type *type);
/* What a relation other than RELATION_TENSORS makes of its source's type. */
Type *related_type(const Group *group, Type *source);
/* Shares `total` values among groups whose variadic ones are equally long. False if they can't be.
 */
bool split_evenly(const Group *groups, int count, int total, Span *spans);
/* Where each group lies among the operands or results. False if the op does not fit its row. */
bool locate_groups(const Row *row, const Op *op, Span *spans);

/* row_attributes.c */
void compile_attr_spec(RowText *text, AttrSpec *spec);
bool spec_accepts(const AttrSpec *spec, Attr *attr);
const char *spec_description(const AttrSpec *spec);
Type *spec_integer_type(const AttrSpec *spec);
/* The attribute as it is kept in memory: NULL for the default, enums for strings. */
Attr *spec_canonical(const AttrSpec *spec, Attr *attr);
/* The position of an interned word, or NO_INDEX. */
int find_word(Strings words, const char *word);

/* verify_row.c */
/* The part of `verify_row` that comes before a `.normalize` hook. */
bool verify_groups_and_kinds(const Op *op, Diagnostic *error);
bool verify_row(const Op *op, Diagnostic *error);
