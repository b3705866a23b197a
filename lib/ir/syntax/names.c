/*
 * Gives every value the name or number that it is printed with.
 *
 * As in MLIR, a name is taken from its definition to the end of its region, and an op's results are
 * defined after its regions. Neighbouring results of one name, or of none, are a group: %x:2.
 */
#include <string.h>

#include "ir/syntax/characters.h"
#include "ir/syntax/row.h"
#include "support/intern.h"
#include "support/map.h"

typedef struct {
    const char *text; /* a legal spelling; NULL if the value is better numbered */
    bool taken;
    const Op *wanted_in;  /* a function with a value that asks for this name */
    const Op *counted_in; /* the function that `suffix` counts in */
    int suffix;
} Name;

typedef struct {
    Map names;
    VEC(Name *) taken;
    const Op *function, *surveyed;
    int last_number;
} Namer;

static const char *legal_spelling(const char *text)
{
    size_t length = strlen(text), legal = 0;
    while (continues_name(text[legal]))
        legal++;
    if (strspn(text, "0123456789") == length)
        return NULL;
    if (legal == length && !is_digit(text[0]))
        return text;
    Text spelling = {0};
    text_add(&spelling, is_digit(text[0]) ? "_" : "");
    for (; *text; text++)
        text_char(&spelling, continues_name(*text) ? *text : (char)'_');
    return text_finish(&spelling);
}

static Name *name_for(Namer *namer, const char *text)
{
    Name *name = map_get(&namer->names, text);
    if (name)
        return name;
    const char *spelling = legal_spelling(text);
    if (spelling)
        spelling = intern_string(spelling);
    if (spelling && spelling != text) {
        name = name_for(namer, spelling);
    } else {
        name = NEW(Name);
        name->text = spelling;
    }
    map_put(&namer->names, text, name);
    return name;
}

static void want(Namer *namer, const Value *value)
{
    if (value->name)
        name_for(namer, value->name)->wanted_in = namer->function;
}

/* A suffix must not make a name that some value further on was given by a person. */
static void survey(Namer *namer, const Op *op)
{
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i]) {
            for (int j = 0; j < block->arguments.count; j++)
                want(namer, block->arguments.at[j]);
            FOR_OPS (inner, block) {
                for (int j = 0; j < inner->num_results; j++)
                    want(namer, result(inner, j));
                if (!has_trait(inner, ISOLATED))
                    survey(namer, inner);
            }
        }
}

static Name *with_free_suffix(Namer *namer, Name *base)
{
    if (namer->surveyed != namer->function)
        survey(namer, namer->function);
    namer->surveyed = namer->function;
    if (base->counted_in != namer->function)
        base->suffix = 0;
    base->counted_in = namer->function;
    for (;;) {
        Name *name = name_for(namer, formatted("%s_%d", base->text, ++base->suffix));
        if (!name->taken && name->wanted_in != namer->function)
            return name;
    }
}

static const char *take(Namer *namer, const char *text)
{
    Name *name = name_for(namer, text);
    if (name->taken)
        name = with_free_suffix(namer, name);
    name->taken = true;
    PUSH(namer->taken, name);
    return name->text;
}

static const char *spelling_of(Namer *namer, const Value *value)
{
    return value->name ? name_for(namer, value->name)->text : NULL;
}

static void number_argument(Namer *namer, Value *argument)
{
    argument->name = spelling_of(namer, argument);
    argument->number = argument->name ? 0 : ++namer->last_number;
}

static void number_results(Namer *namer, Op *op)
{
    for (int i = 0; i < op->num_results; i++) {
        Value *value = result(op, i), *previous = i ? value - 1 : NULL;
        value->name = spelling_of(namer, value);
        value->place = 0;
        if (previous && previous->name == value->name) {
            previous->place += !previous->place;
            value->place = previous->place + 1;
            value->number = previous->number;
        } else {
            value->number = value->name ? 0 : ++namer->last_number;
        }
    }
}

static void take_argument_names(Namer *namer, const Block *block)
{
    for (int i = 0; i < block->arguments.count; i++) {
        Value *argument = block->arguments.at[i];
        if (spelling_of(namer, argument))
            argument->name = take(namer, argument->name);
    }
}

static void take_result_names(Namer *namer, Op *op)
{
    const char *asked = NULL, *given = NULL;
    for (int i = 0; i < op->num_results; i++) {
        const char *spelling = spelling_of(namer, result(op, i));
        if (spelling != asked)
            given = spelling ? take(namer, spelling) : NULL;
        asked = spelling;
        result(op, i)->name = given;
    }
}

static void drop_default_attributes(Op *op)
{
    const Row *row = row_of(op->info);
    for (int i = 0; row->has_defaults && i < row->attributes.count; i++) {
        const AttrSpec *spec = &row->attributes.at[i];
        if (spec->fallback && op_attr(op, spec->name) == spec->fallback)
            set_attr(op, spec->name, NULL);
    }
}

static void name_regions(Namer *namer, Op *op);

static void name_block(Namer *namer, const Block *block, bool takes_names)
{
    if (takes_names)
        take_argument_names(namer, block);
    for (int i = 0; i < block->arguments.count; i++)
        number_argument(namer, block->arguments.at[i]);
    FOR_OPS (op, block) {
        if (op->attrs)
            drop_default_attributes(op);
        number_results(namer, op);
        if (op->num_regions)
            name_regions(namer, op);
        if (takes_names)
            take_result_names(namer, op);
    }
}

static void name_region(Namer *namer, const Region *region)
{
    int outer = namer->taken.count;
    /* Among several blocks a use may come before its definition, so names hold throughout. */
    bool has_branches = region->first != region->last;
    for (Block *block = region->first; has_branches && block; block = block->next) {
        take_argument_names(namer, block);
        FOR_OPS (op, block)
            take_result_names(namer, op);
    }
    FOR_BLOCKS (block, region)
        name_block(namer, block, !has_branches);
    while (namer->taken.count > outer)
        namer->taken.at[--namer->taken.count]->taken = false;
}

static void name_regions(Namer *namer, Op *op)
{
    const Op *function = namer->function;
    int last_number = namer->last_number;
    if (has_trait(op, ISOLATED))
        namer->function = op;
    for (int i = 0; i < op->num_regions; i++)
        name_region(namer, &op->regions[i]);
    if (has_trait(op, ISOLATED))
        namer->last_number = last_number;
    namer->function = function;
}

void normalize_module(Op *module)
{
    name_regions(&(Namer){.function = module}, module);
    renumber(module);
}
