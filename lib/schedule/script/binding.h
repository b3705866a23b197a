/*
 * A binding is one op of the transform dialect: how it is written, and which of the library's
 * transformations it calls. Each family of ops has a table of them, listed in families.def.
 */
#pragma once

#include "dialect/ops.h"
#include "schedule/script/script.h"
#include "transform/step.h"

typedef struct Binding Binding;
typedef struct Call Call;
typedef struct Reader Reader;
typedef struct Interpreter Interpreter;

typedef enum { OP_HANDLE, VALUE_HANDLE, PARAMETER } HandleKind;
/* Each is an Op, a Value or an Attr, by the kind of the handle. */
typedef VEC(const void *) Items;

/* A value of the script. Sequences do not recurse, so it can hold its own state. */
typedef struct {
    const char *name;
    HandleKind kind;
    Type *type;
    Items items;
    int64_t bound_at;         /* by the interpreter's clock */
    const ScriptOp *consumer; /* of this very handle, or NULL */
} Handle;
typedef VEC(Handle *) Handles;

typedef struct {
    Handles arguments;
    VEC(ScriptOp *) ops;
    const ScriptOp *yield; /* NULL if it is left out */
} ScriptBlock;

struct ScriptOp {
    const Binding *binding;
    const char *name; /* with its "transform." */
    Location location;
    const Op *module; /* tells apart the modules that sequences are in */
    Handles *groups;  /* the operands, per group of the binding */
    Handles operands, results;
    Attr *attrs; /* by their names in MLIR's generic form; may be NULL */
    VEC(ScriptBlock) regions;
    Op *payload; /* the op in the region of a structured.replace */
};

struct Binding {
    const char *name; /* without "transform." */
    /*
     * "NAME:KIND ...", in the order of the generic form. A kind is op, value, param or any; a ?
     * after it allows none, and a * any number. NULL is "target:op".
     */
    const char *operands;
    /* "KIND ...", likewise. NULL for none. */
    const char *results;
    /*
     * "NAME:KIND ...", with ! after those that are required. The reader checks them, and ignores
     * others. A kind is flag, int, ints, string, strings, symbol, array, dictionary, type or any;
     * a choice such as a|b|c, held as its position; or sizes, for `static_X`: a list like
     * [4, %x, [8]] whose handles go to the operands `X`, or *(%x), which goes to `packed_X`.
     */
    const char *attributes;
    /*
     * The custom form: `literal`, $operand, $attribute and ( ... )? groups, of which adjacent ones
     * come in any order. A flag is written as its name. Further words are attr-dict,
     * keyword-attr-dict, types, regions, and custom, which calls `read`. A format without types
     * ends in "attr-dict types". NULL is "$target", or nothing if there is no such operand.
     */
    const char *format;
    void (*read)(Reader *reader, ScriptOp *op);
    int consumes;        /* this many groups of operands, from the first */
    bool allows_repeats; /* a consumed handle may hold an op twice */
    bool only_reads;     /* it leaves the payload as it is, or only its nested ops change it */

    /*
     * One of these: for all the payload at once, or for each op of the first operand. An op with
     * neither only describes something to the op round it, as a pattern does. Returning false with
     * `call->why` set, as by `refuse`, is a silenceable failure.
     */
    bool (*apply)(Call *call);
    bool (*each)(Call *call, Op *target);
    const void *data; /* for functions that serve several bindings */
};

#define CONSUMING(function) .consumes = 1, .each = function

/* One run of a script's op. */
struct Call {
    Interpreter *interpreter;
    const ScriptOp *op;
    const Context *context;
    Op *module;
    Diagnostic *why;
    Op *target;       /* that `each` is called for, or NULL */
    int target_index; /* its position in the handle */
    Items *results;
};

/* Attributes. Those that are absent give false, the fallback, an empty list or NULL. */

Attr *script_attr(const ScriptOp *op, const char *name);
bool script_flag(const ScriptOp *op, const char *name);
/* Also a choice, and a flag whose default is true. */
int64_t script_int(const ScriptOp *op, const char *name, int64_t fallback);
Ints script_ints(const ScriptOp *op, const char *name);
const char *script_string(const ScriptOp *op, const char *name);

/* Operands, by the name of their group. The lists join all its handles, and are copies. */

Handles handles_of(const ScriptOp *op, const char *group);
Ops payload_ops(const Call *call, const char *group);
Values payload_values(const Call *call, const char *group);
Attrs payload_params(const Call *call, const char *group);
/* A definite failure unless the group holds exactly one op. */
bool single_op(Call *call, const char *group, Op **op);
/* A parameter's number, or the index that an op gives, which must be there before `user`. */
bool size_of_item(Call *call, const Handle *handle, int position, Op *user, Expr **size);
/* An attribute of kind sizes or ints, for `call->target`. None is negative. */
bool script_sizes(Call *call, const char *name, Exprs *sizes);
bool is_all_zero(Exprs sizes);
/* A list of loops, of which there are `count`, continued to a permutation of all. */
bool script_order(Call *call, Ints written, int count, Ints *order);

/* Results. Each adds to the result at this position, if the op has one; NULL adds nothing. */

void give(Call *call, int result, const void *op_value_or_param);
void give_ops(Call *call, int result, Ops ops);
void give_ints(Call *call, int result, Ints numbers);

/* What stands for an op after the rewrites so far: itself, its replacement, or NULL. */
Op *current_op(const Call *call, Op *op);

/* Both return false. The second ends the script whatever encloses the op. */
#define silenceable(call, ...) fail((call)->why, NULL, __VA_ARGS__)
bool definite(Call *call, const char *format, ...) PRINTF_LIKE(2, 3);

#define FAMILY(name) extern const Binding name##_bindings[]; /* ended by {0} */
#include "schedule/script/families.def"
#undef FAMILY
