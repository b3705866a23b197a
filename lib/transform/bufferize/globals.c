/* Tensor constants and ml_program globals become memref globals. */
#include "transform/bufferize/bufferizer.h"

static Op *build_global(Builder *at, Type *type, Attr *value, bool is_constant, Attr *visibility)
{
    return build(at, MEMREF_GLOBAL, NO_VALUES, NO_TYPES,
                 ATTRS({"type", type_attr(type)}, {"initial_value", value},
                       {"constant", is_constant ? unit_attr() : NULL},
                       {"sym_visibility", visibility}));
}

/* The elements, under the type that a memref.global wants of them. */
static Attr *as_initial_value(Attr *value)
{
    if (value->kind == ATTR_SCALAR)
        return splat_attr(tensor_type((Ints){0}, value->type), value->bits);
    struct AttrData data = *value;
    data.type = tensor_type(shape_of(value->type), value->type->element);
    return attr_intern(data);
}

void convert_global(ModuleState *module, Op *global)
{
    Type *type = op_attr(global, "type")->type;
    Attr *value = op_attr(global, "value");
    bool is_mutable = op_attr(global, "is_mutable") != NULL;
    if (value && (value->kind == ATTR_SCALAR || value->kind == ATTR_ELEMENTS)) {
        value = as_initial_value(value);
        type = is_mutable ? type : value->type;
    } else {
        value = value ? NULL : unit_attr();
    }
    if (!is_scalar(type) && !(is_tensor(type) && has_static_shape(type))) {
        module->failed = true;
        fail(module->error, global->location,
             "cannot give storage to this global; make it a scalar or a tensor of static shape");
        return;
    }
    Op *converted =
        build_global(builder_before(global), memref_type(shape_of(type), element_of(type)), value,
                     !is_mutable, op_attr(global, "sym_visibility"));
    set_attr(converted, "sym_name", op_attr(global, "sym_name"));
    map_put(&module->symbols.by_name, symbol_name(global), converted);
    erase_op(global);
}

static Value *build_get_global(Builder *at, const Op *global)
{
    Op *get = build(at, MEMREF_GET_GLOBAL, NO_VALUES, TYPES(op_attr(global, "type")->type),
                    ATTRS({"name", symbol_attr(symbol_name(global))}));
    return result(get, 0);
}

static void replace_by_contents(Op *op, const Op *global)
{
    Builder *at = builder_before(op);
    Value *memref = build_get_global(at, global);
    Type *type = result(op, 0)->type;
    if (!is_tensor(type)) {
        replace_op(op, VALUES(build_load(at, memref, NO_VALUES)));
        return;
    }
    Type *whole = tensor_type(shape_of(memref->type), type->element);
    Value *tensor =
        result(build(at, BUFFERIZATION_TO_TENSOR, VALUES(memref), TYPES(whole), NULL), 0);
    replace_op(op, VALUES(build_shaped_cast(at, tensor, type)));
}

void convert_constant(ModuleState *module, Op *constant)
{
    Attr *value = as_initial_value(op_attr(constant, "value"));
    Op *global = map_get(&module->constant_globals, value);
    if (!global) {
        Builder *at = builder_before(ancestor_in(op_body(module->module), constant));
        at->location = constant->location;
        global =
            build_global(at, memref_type_for(value->type), value, true, string_attr("private"));
        const char *name = result(constant, 0)->name;
        add_symbol(&module->symbols, global, formatted("%s_data", name ? name : "constant"));
        map_put(&module->constant_globals, value, global);
    }
    replace_by_contents(constant, global);
}

void convert_global_access(ModuleState *module, Op *access)
{
    Op *global = find_symbol(&module->symbols, access, "global");
    if (!global || global->kind != MEMREF_GLOBAL) {
        module->failed = true;
        fail(module->error, access->location,
             "cannot reach a global of another module; move it into this one");
    } else if (access->kind != ML_PROGRAM_GLOBAL_STORE) {
        replace_by_contents(access, global);
    } else {
        Builder *at = builder_before(access);
        Value *stored = operand(access, 0), *memref = build_get_global(at, global);
        if (is_tensor(stored->type))
            build(at, BUFFERIZATION_MATERIALIZE_IN_DESTINATION, VALUES(stored, memref), NO_TYPES,
                  ATTRS({"writable", unit_attr()}));
        else
            build_store(at, stored, memref, NO_VALUES);
        erase_op(access);
    }
}

bool is_constant_global(const ModuleState *module, const Value *memref)
{
    Op *get = defined_by(memref, MEMREF_GET_GLOBAL);
    Op *global = get ? find_symbol(&module->symbols, get, "name") : NULL;
    return global && op_attr(global, "constant");
}
