/* The reader of scripts, as its own files and a binding's `read` see it. An error unwinds. */
#pragma once

#include "ir/syntax/scripts.h"
#include "schedule/script/fields.h"

/* The types after an op's colon, and those after its arrow. */
typedef struct {
    Types inputs, results;
    bool has_arrow;
} WrittenTypes;

struct Reader {
    Parser *p;
    Script *script;
    const Op *module;
    Map handles;         /* by name, each a Handles */
    Strings defined;     /* the names in scope, innermost last */
    WrittenTypes *types; /* of the op being read */
};

/* read.c */

/* %x or %x#1 */
Handle *read_handle(Reader *reader);
/* Adds the next handle to a group of operands. */
void read_operand(Reader *reader, ScriptOp *op, const char *group);
void set_script_attr(ScriptOp *op, const char *name, Attr *value);
/* An optional {...}. */
void read_attr_dict(Reader *reader, ScriptOp *op);
/* `%x: type`, not yet in scope. */
Handle *read_argument(Reader *reader);
/* Without `arguments`, the block may declare some in a label. */
void read_region(Reader *reader, ScriptOp *op, Handles arguments);

/* read_format.c */

void read_custom_form(Reader *reader, ScriptOp *op);
void read_types(Reader *reader);
/* Whether an attribute is of the kind that a field asks for. */
bool fits_field(Attr *attr, Field field);
