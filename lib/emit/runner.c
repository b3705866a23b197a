#include "emit/runner.h"

#include <string.h>

#include "emit/names.h"
#include "support/intern.h"
#include "target/rows/scalars.h"
#include "transform/common/symbols.h"

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static bool compares_memrefs(Type *type)
{
    return type->num_inputs == 2 && type->num_results == 1 && is_memref(type->signature[0]) &&
           type->signature[1] == type->signature[0] && type->signature[2] == integer_type(64);
}

const char *runner_row(const Op *declaration)
{
    const char *name = symbol_name(declaration);
    Type *type = op_attr(declaration, "function_type")->type;
    Type *first = type->num_inputs ? type->signature[0] : NULL;
    if (!is_identifier(name))
        return NULL;
    if (starts_with(name, "verifyMemRef") && compares_memrefs(type))
        return row(scalar_rows(type->signature[0]->element), formatted("runner verify %s", name));
    if (type->num_inputs > 1)
        return NULL;
    if (first && is_memref(first)) {
        const char *form = starts_with(name, "printMemrefShape") ? "shape"
                           : first->rank == UNRANKED             ? "unranked"
                                                                 : "ranked";
        return starts_with(name, "printMemref") && !type->num_results
                   ? row(scalar_rows(first->element), formatted("runner %s %s", form, name))
                   : NULL;
    }
    if (first && is_scalar(first) && !type->num_results &&
        strstr(" printF16 printBF16 printF32 printF64 ", formatted(" %s ", name)))
        return row(scalar_rows(first), formatted("runner scalar %s", name));
    return row(runtime_rows(),
               formatted("runner %s %d to %d", name, type->num_inputs, type->num_results));
}
