/* Writes types. */
#include "ir/syntax/printer_state.h"

static void print_shape(Printer *p, Type *type)
{
    if (type->rank == UNRANKED)
        put(p, "*x");
    for (int i = 0; i < type->rank; i++) {
        if (type->shape[i] == DYNAMIC)
            put(p, "?x");
        else
            print(p, type->scalable >> i & 1 ? "[%d]x" : "%dx", type->shape[i]);
    }
}

static void print_shaped(Printer *p, const void *item)
{
    Type *type = item;
    put(p, is_vector(type) ? "vector<" : is_tensor(type) ? "tensor<" : "memref<");
    print_shape(p, type);
    print_type(p, type->element);
    if (type->layout)
        print(p, ", %a", type->layout);
    if (type->memory_space) {
        put(p, ", ");
        print_item(p, type->memory_space);
    }
    put_char(p, '>');
}

void print_type(Printer *p, Type *type)
{
    static const char *const integer_prefixes[] = {
        [SIGNLESS] = "i", [SIGNED] = "si", [UNSIGNED] = "ui"};
    static const char *const names[] = {[TYPE_INDEX] = "index",
                                        [TYPE_F16] = "f16",
                                        [TYPE_BF16] = "bf16",
                                        [TYPE_F32] = "f32",
                                        [TYPE_F64] = "f64"};
    if (is_integer(type)) {
        put(p, integer_prefixes[type->signedness]);
        text_int(p->out, type->width);
    } else if (is_scalar(type)) {
        put(p, names[type->kind]);
    } else if (is_shaped(type)) {
        print_remembered(p, type, print_shaped);
    } else if (type->kind == TYPE_FUNCTION) {
        print(p, "(%T) -> ", function_inputs(type));
        print_result_types(p, function_results(type));
    } else {
        put(p, type->text);
    }
}

void print_types(Printer *p, Types types)
{
    for (int i = 0; i < types.count; i++) {
        put_separator(p, i);
        print_type(p, types.at[i]);
    }
}

void print_result_types(Printer *p, Types types)
{
    print(p, types.count == 1 && types.at[0]->kind != TYPE_FUNCTION ? "%T" : "(%T)", types);
}

void print_arrow_types(Printer *p, Types types)
{
    if (!types.count)
        return;
    put(p, " -> ");
    print_result_types(p, types);
}

const char *type_text(Type *type)
{
    Text text = {0};
    print_type(&(Printer){.out = &text}, type);
    return text_finish(&text);
}
