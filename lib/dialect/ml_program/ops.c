/* The checks of tensor globals, and of the ops that load and store them. */
#include "dialect/tensor/verify.h"

/* The custom form always spells the visibility out. */
static bool normalize_global(Op *op, Diagnostic *error)
{
    (void)error;
    if (!op_attr(op, "sym_visibility"))
        set_attr(op, "sym_visibility", string_attr("public"));
    return true;
}

static bool verify_global(Op *op, Diagnostic *error)
{
    Type *type = op_attr(op, "type")->type;
    Attr *value = op_attr(op, "value");
    REQUIRE(value || op_attr(op, "is_mutable"), "needs an initial value unless it is mutable");
    /* An opaque value, such as #ml_program.extern, is defined elsewhere. */
    if (value && value->kind != ATTR_OPAQUE)
        REQUIRE((value->kind == ATTR_SCALAR && value->type == type) ||
                    (value->kind == ATTR_ELEMENTS && value->type->kind == type->kind &&
                     value->type->element == type->element && shapes_compatible(value->type, type)),
                "needs an initial value of type %s", type_text(type));
    return verify_parent(op, error, BUILTIN_MODULE);
}

static bool verify_global_access(Op *op, Diagnostic *error)
{
    Attr *name = op_attr(op, "global");
    Op *global = verified_symbol(op, name);
    REQUIRE(global && global->kind == ML_PROGRAM_GLOBAL,
            "names %s, which is not an ml_program.global", attr_text(name));
    bool stores = op->kind == ML_PROGRAM_GLOBAL_STORE, is_mutable = op_attr(global, "is_mutable");
    Type *type = (stores ? operand(op, 0) : result(op, 0))->type;
    REQUIRE(type == op_attr(global, "type")->type, "has type %s, but %s is a %s", type_text(type),
            attr_text(name), type_text(op_attr(global, "type")->type));
    REQUIRE(is_mutable || !stores, "cannot change %s, which is not mutable", attr_text(name));
    REQUIRE(!is_mutable || op->kind != ML_PROGRAM_GLOBAL_LOAD_CONST,
            "cannot load %s, which is mutable; use ml_program.global_load", attr_text(name));
    return true;
}

#define LOAD_ROW                                                                                   \
    .results = "result", .attributes = "global:symbol",                                            \
    .format = "$global `:` type($result) attr-dict", .verify = verify_global_access

#define OP DEFINE_OP
#include "dialect/ml_program/ops.def"
