/* The pieces that directives print with. */
#include "ir/syntax/printer_state.h"

void print_remembered(Printer *p, const void *item, void (*write)(Printer *p, const void *item))
{
    size_t start = p->out->length;
    for (const struct Written *old = p->recent; old < p->recent + RECENT_ITEMS; old++)
        /* Growing `out` would move the text that is being copied. */
        if (old->item == item && start + old->length < p->out->capacity) {
            put_bytes(p, p->out->bytes + old->start, old->length);
            return;
        }
    write(p, item);
    p->recent[p->items_seen++ % RECENT_ITEMS] =
        (struct Written){item, start, p->out->length - start};
}

static void print_values(Printer *p, Values values)
{
    for (int i = 0; i < values.count; i++) {
        put_separator(p, i);
        print_value(p, values.at[i]);
    }
}

static void print_integers(Printer *p, Ints values)
{
    for (int i = 0; i < values.count; i++) {
        put_separator(p, i);
        text_int(p->out, values.at[i]);
    }
}

static void print_conversion(Printer *p, char conversion, va_list *arguments)
{
    switch (conversion) {
    case 'v':
        print_value(p, va_arg(*arguments, Value *));
        break;
    case 'V':
        print_values(p, va_arg(*arguments, Values));
        break;
    case 't':
        print_type(p, va_arg(*arguments, Type *));
        break;
    case 'T':
        print_types(p, va_arg(*arguments, Types));
        break;
    case 'a':
        print_attribute(p, va_arg(*arguments, Attr *));
        break;
    case 's':
        put(p, va_arg(*arguments, const char *));
        break;
    case 'd':
        text_int(p->out, va_arg(*arguments, int64_t));
        break;
    case 'D':
        print_integers(p, va_arg(*arguments, Ints));
        break;
    case 'b':
        put(p, "^bb");
        text_int(p->out, map_get_int(&p->labels, va_arg(*arguments, Block *)));
        break;
    case '@':
        put_char(p, '@');
        print_key(p, va_arg(*arguments, const char *));
        break;
    default:
        put_char(p, conversion);
    }
}

void print(Printer *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++)
        if (*format == '%')
            print_conversion(p, *++format, &arguments);
        else
            put_char(p, *format);
    va_end(arguments);
}

void print_typed_operands(Printer *p, Values values)
{
    print_values(p, values);
    for (int i = 0; i < values.count; i++)
        print(p, i ? ", %t" : " : %t", values.at[i]->type);
}

void print_mixed(Printer *p, Ints constants, Values values)
{
    for (int i = 0, next = 0; i < constants.count; i++) {
        put_separator(p, i);
        if (constants.at[i] == DYNAMIC)
            print_value(p, values.at[next++]);
        else
            text_int(p->out, constants.at[i]);
    }
}

void print_assignments(Printer *p, Values arguments, Values inits)
{
    put_char(p, '(');
    for (int i = 0; i < inits.count; i++) {
        put_separator(p, i);
        print(p, "%v = %v", arguments.at[arguments.count - inits.count + i], inits.at[i]);
    }
    put_char(p, ')');
}

void print_attr_dict_of(Printer *p, Op *op, Attr *dictionary, const char *keyword)
{
    if (!dictionary)
        return;
    Strings spelled = row_of(op->info)->spelled;
    int printed = 0;
    for (int i = 0; i < dictionary->count; i++) {
        if (find_word(spelled, dictionary->entries[i].name) != NO_INDEX)
            continue;
        if (!printed && keyword && *keyword)
            print(p, " %s", keyword);
        put(p, printed++ ? ", " : " {");
        print_entry(p, dictionary->entries[i]);
    }
    if (printed)
        put_char(p, '}');
}

void print_attr_dict(Printer *p, Op *op)
{
    print_attr_dict_of(p, op, op->attrs, NULL);
}

void print_attr_dict_with_keyword(Printer *p, Op *op)
{
    print_attr_dict_of(p, op, op->attrs, "attributes");
}
