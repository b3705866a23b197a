/*
 * Gives every value the name or number that it is printed with.
 *
 * As in MLIR, a name is taken from its definition to the end of its region, and an op's results are
 * defined after its regions. Neighbouring results of one name, or of none, are a group: %x:2.
 */
#include <string.h>

#include "ir/syntax/characters.h"
#include "ir/syntax/row.h"
#include "ir/syntax/value_name.h"

typedef struct {
    VEC(ValueName *) taken;
    const Op *function;
    int visit, surveyed; /* the function's number, and that of the last one surveyed */
    int last_number;
} Namer;

/* Interned; NULL if the value is better numbered. */
static const char *legal_spelling(const char *text)
{
    size_t legal = 0, digits = 0;
    if (!text)
        return NULL;
    for (; continues_name(text[legal]); legal++)
        digits += is_digit(text[legal]);
    if (!text[digits] && digits == legal)
        return NULL;
    if (!text[legal] && !is_digit(text[0]))
        return intern(text, legal);
    Text spelling = {0};
    text_add(&spelling, is_digit(text[0]) ? "_" : "");
    for (; *text; text++)
        text_char(&spelling, (char)(continues_name(*text) ? *text : '_'));
    return text_finish(&spelling);
}

static void want(const Namer *namer, const Value *value)
{
    const char *spelling = legal_spelling(value->name);
    if (spelling)
        value_name(spelling)->wanted_in = namer->visit;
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

static const char *with_free_suffix(Namer *namer, const char *spelling)
{
    ValueName *base = value_name(spelling);
    if (namer->surveyed != namer->visit)
        survey(namer, namer->function);
    namer->surveyed = namer->visit;
    if (base->counted_in != namer->visit)
        base->suffix = 0;
    base->counted_in = namer->visit;
    for (;;) {
        const char *candidate = formatted("%s_%d", spelling, ++base->suffix);
        if (!value_name(candidate)->taken && value_name(candidate)->wanted_in != namer->visit)
            return candidate;
    }
}

static const char *take(Namer *namer, const char *spelling)
{
    if (!spelling)
        return NULL;
    if (value_name(spelling)->taken)
        spelling = with_free_suffix(namer, spelling);
    value_name(spelling)->taken = true;
    PUSH(namer->taken, value_name(spelling));
    return spelling;
}

static void name_arguments(Namer *namer, const Block *block)
{
    for (int i = 0; i < block->arguments.count; i++) {
        Value *argument = block->arguments.at[i];
        argument->name = take(namer, legal_spelling(argument->name));
    }
}

static void spell_results(Op *op)
{
    for (int i = 0; i < op->num_results; i++)
        result(op, i)->name = legal_spelling(result(op, i)->name);
}

static void take_result_names(Namer *namer, Op *op)
{
    const char *asked = NULL, *given = NULL;
    for (int i = 0; i < op->num_results; i++) {
        Value *value = result(op, i);
        if (value->name != asked)
            given = take(namer, value->name);
        asked = value->name;
        value->name = given;
    }
}

static void number_results(Namer *namer, Op *op)
{
    for (int i = 0; i < op->num_results; i++) {
        Value *value = result(op, i), *previous = i ? value - 1 : NULL;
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

static void name_block(Namer *namer, const Block *block, bool is_named)
{
    if (!is_named)
        name_arguments(namer, block);
    for (int i = 0; i < block->arguments.count; i++)
        block->arguments.at[i]->number = block->arguments.at[i]->name ? 0 : ++namer->last_number;
    FOR_OPS (op, block) {
        if (op->attrs)
            drop_default_attributes(op);
        spell_results(op);
        number_results(namer, op);
        if (op->num_regions)
            name_regions(namer, op);
        if (!is_named)
            take_result_names(namer, op);
    }
}

static void name_region(Namer *namer, const Region *region)
{
    int outer = namer->taken.count;
    /* Among several blocks a use may come before its definition, so names hold throughout. */
    bool has_branches = region->first != region->last;
    for (Block *block = region->first; has_branches && block; block = block->next) {
        name_arguments(namer, block);
        FOR_OPS (op, block) {
            spell_results(op);
            take_result_names(namer, op);
        }
    }
    FOR_BLOCKS (block, region)
        name_block(namer, block, has_branches);
    while (namer->taken.count > outer)
        namer->taken.at[--namer->taken.count]->taken = false;
}

static void name_regions(Namer *namer, Op *op)
{
    static int visits;
    Namer outer = *namer;
    if (has_trait(op, ISOLATED)) {
        namer->function = op;
        namer->visit = ++visits;
    }
    for (int i = 0; i < op->num_regions; i++)
        name_region(namer, &op->regions[i]);
    if (has_trait(op, ISOLATED)) {
        outer.taken = namer->taken;
        *namer = outer;
    }
}

void normalize_module(Op *module)
{
    name_regions(&(Namer){0}, module);
    renumber(module);
}
