/*
 * Values as C variables. A ranked memref has several parts: a pointer to its first element, its
 * offset if that is dynamic and wanted, its dynamic sizes, and its dynamic strides.
 */
#include "emit/body/printer.h"
#include "emit/names.h"

static bool is_ranked_memref(Type *type)
{
    return is_memref(type) && type->rank != UNRANKED;
}

typedef struct {
    Expr **place;
    const char *suffix;
} Number;
typedef VEC(Number) Numbers;

/* The parts after the pointer, as places in `view`. */
static Numbers dynamic_numbers(Type *type, View *view, bool with_offset)
{
    Numbers numbers = {0};
    Ints strides, stride_dims = dynamic_stride_dims(type);
    int64_t offset;
    if (with_offset && memref_strides(type, &strides, &offset) && offset == DYNAMIC)
        PUSH(numbers, (Number){&view->offset, "_offset"});
    for (int i = 0; i < type->rank; i++)
        if (type->shape[i] == DYNAMIC)
            PUSH(numbers, (Number){&view->sizes.at[i], formatted("_dim%d", i)});
    for (int i = 0; i < stride_dims.count; i++)
        PUSH(numbers, (Number){&view->strides.at[stride_dims.at[i]],
                               formatted("_stride%d", (int)stride_dims.at[i])});
    return numbers;
}

static View blank_view(Type *type)
{
    return (View){.sizes = ZEROED(Exprs, type->rank), .strides = ZEROED(Exprs, type->rank)};
}

Parts parts_of(Unit *unit, Type *type, bool is_const, bool with_offset, Location location)
{
    Parts parts = {0};
    if (!is_ranked_memref(type)) {
        PUSH(parts, (Part){c_type(unit, type, location), ""});
        return parts;
    }
    View view = blank_view(type);
    Numbers numbers = dynamic_numbers(type, &view, with_offset);
    PUSH(parts, (Part){pointer_type(type, is_const), ""});
    for (int i = 0; i < numbers.count; i++)
        PUSH(parts, (Part){"int64_t", numbers.at[i].suffix});
    return parts;
}

void add_parts(Printer *p, Value *value, bool is_const, bool with_offset, Strings *texts)
{
    if (!is_ranked_memref(value->type)) {
        PUSH(*texts, text_of(p, value));
        return;
    }
    View view = view_of(p, value);
    const char *pointer = address_text(p, &view, (Exprs){0});
    if (view.is_const && !is_const)
        pointer = formatted("(%s)%s", pointer_type(value->type, false), pointer);
    PUSH(*texts, pointer);
    Numbers numbers = dynamic_numbers(value->type, &view, with_offset);
    for (int i = 0; i < numbers.count; i++)
        PUSH(*texts, expr_text(p, *numbers.at[i].place));
}

static const char *take_first(Strings *names)
{
    names->count--;
    return *names->at++;
}

void bind_parts(Printer *p, Value *value, bool is_const, bool with_offset, Strings *names)
{
    if (!is_ranked_memref(value->type)) {
        binding_of(p, value)->text = take_first(names);
        return;
    }
    View view = blank_view(value->type);
    view.pointer = take_first(names);
    view.is_const = is_const;
    Numbers numbers = dynamic_numbers(value->type, &view, with_offset);
    for (int i = 0; i < numbers.count; i++)
        *numbers.at[i].place = named_leaf(p, take_first(names));
    bind_view(p, value, view);
}

static Parts own_parts(Printer *p, const Value *value)
{
    const Op *owner = value->op ? value->op : value->block ? block_owner(value->block) : NULL;
    return parts_of(p->unit, value->type, false, p->unit->keeps_offsets,
                    owner ? owner->location : NULL);
}

Strings texts_of(Printer *p, Values values)
{
    Strings texts = {0};
    for (int i = 0; i < values.count; i++)
        add_parts(p, values.at[i], false, p->unit->keeps_offsets, &texts);
    return texts;
}

Strings declare_variables(Printer *p, Values values, const Strings *initial)
{
    Strings names = {0};
    for (int i = 0; i < values.count; i++) {
        Parts parts = own_parts(p, values.at[i]);
        for (int j = 0; j < parts.count; j++) {
            const char *name = code_name(
                &p->code, formatted("%s%s", wanted_name(values.at[i]), parts.at[j].suffix));
            const char *declared = declarator(parts.at[j].type, name);
            code_declaration(&p->code, name,
                             initial ? formatted("%s = %s;", declared, initial->at[names.count])
                                     : formatted("%s;", declared));
            PUSH(names, name);
        }
    }
    return names;
}

void bind_variables(Printer *p, Values values, Strings names)
{
    for (int i = 0; i < values.count; i++)
        bind_parts(p, values.at[i], false, p->unit->keeps_offsets, &names);
}

static bool mentions_any(const char *text, const Map *names)
{
    for (const char *name; (name = next_identifier(&text));)
        if (map_get(names, name))
            return true;
    return false;
}

void assign_variables(Printer *p, Strings names, Values values)
{
    Strings texts = texts_of(p, values);
    Map assigned = {0};
    for (int i = 0, at = 0; i < values.count; i++) {
        Parts parts = own_parts(p, values.at[i]);
        for (int j = 0; j < parts.count; j++, at++) {
            if (texts.at[at] == names.at[at])
                continue;
            if (mentions_any(texts.at[at], &assigned))
                texts.at[at] = declare_constant(p, parts.at[j].type,
                                                formatted("next_%s", names.at[at]), texts.at[at]);
            map_put(&assigned, names.at[at], names.at[at]);
        }
    }
    for (int i = 0; i < names.count; i++)
        print_assignment(p, names.at[i], names.at[i], texts.at[i]);
}
