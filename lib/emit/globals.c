/* Globals, and the functions that the module only declares. */
#include <string.h>

#include "emit/names.h"
#include "emit/runner.h"
#include "emit/unit.h"
#include "support/integer.h"
#include "support/intern.h"
#include "target/rows/scalars.h"
#include "transform/common/symbols.h"

enum { COLUMNS = 100, LONGEST_SPELLED_SPLAT = 64 };

static void write_elements(Text *out, Attr *elements, int64_t count)
{
    Type *element = elements->type->element;
    Bits bits;
    if (!count || (attr_is_splat(elements, &bits) && !bits)) {
        text_add(out, " = {0}");
        return;
    }
    if (attr_is_splat(elements, &bits) && count > LONGEST_SPELLED_SPLAT) {
        text_printf(out, " = {[0 ... %s] = %s}", int_literal(count - 1), literal(element, bits));
        return;
    }
    text_add(out, " = {");
    Text item = {0};
    size_t column = COLUMNS;
    for (int64_t i = 0; i < count; i++, item.length = 0) {
        write_literal(&item, element, attr_element(elements, i));
        bool starts_line = column + item.length + 2 > COLUMNS;
        text_add(out, starts_line ? "\n    " : " ");
        text_bytes(out, item.bytes, item.length);
        text_char(out, ',');
        column = (starts_line ? 3 : column) + item.length + 2;
    }
    text_add(out, "\n}");
    text_free(&item);
}

void add_global(Unit *unit, const Op *op)
{
    const char *symbol = symbol_name(op);
    Type *type = op_attr(op, "type")->type;
    Attr *initial = op_attr(op, "initial_value");
    bool has_elements = initial && initial->kind == ATTR_ELEMENTS;
    bool is_own_variable = !is_public(op) && !op_attr(op, "constant");
    bool is_external =
        initial ? has_elements && !initial->data && element_count(type) : !is_own_variable;
    Global *global = NEW(Global);
    *global = (Global){symbol + strspn(symbol, "_"), op_attr(op, "constant"),
                       unit->weights ? global_weight(op) : NULL};
    map_put(&unit->globals, symbol, global);
    if (global->weight)
        return;
    global->name = unit_name(unit, global->name);

    Text text = {0};
    if (is_external)
        text_printf(&text, "/* The IR does not give the contents of @%s. */\n",
                    comment_text(symbol));
    text_printf(&text, "%s %s%s%s %s[%s]", is_external ? "extern" : "static",
                !is_external && element_count(type) >= 16 ? "_Alignas(64) " : "",
                global->is_const ? "const " : "", c_scalar_type(type->element), global->name,
                int_literal(max_int(element_count(type), 1)));
    if (!is_external && has_elements)
        write_elements(&text, initial, element_count(type));
    text_add(&text, ";\n");
    map_put(&unit->definitions, global->name, text_finish(&text));
}

void add_external(Unit *unit, Callee *callee)
{
    const Op *op = callee->prepared->op;
    const char *symbol = symbol_name(op);
    callee->is_runner = runner_row(op);
    if (callee->is_runner && !map_get(&unit->taken, symbol)) {
        map_put(&unit->taken, symbol, symbol);
        map_put(&unit->definitions, symbol, scalar_helper(symbol));
        callee->name = symbol;
        return;
    }
    callee->is_runner = false;
    callee->name = unit_name(unit, symbol);
    /* A function of the C library keeps its symbol, and the IR's types do not meet the header's.
     */
    bool needs_label = callee->name != symbol && is_identifier(symbol);
    Text text = {0};
    write_wrapped(&text, 0,
                  formatted("%s%s;", callee_signature(unit, callee),
                            needs_label ? formatted(" __asm__(\"%s\")", symbol) : ""));
    map_put(&unit->definitions, callee->name, text_finish(&text));
}
