#include "dialect/memref/access.h"

#include <inttypes.h>

static void parse_either(Parser *p, const char *name, const char *yes, const char *no)
{
    bool value = accept(p, yes);
    if (!value && !accept(p, no))
        syntax_error(p, here(p), "expected '%s' or '%s'", yes, no);
    add_attribute(p, name, bool_attr(value));
}

void parse_prefetch_hints(Parser *p)
{
    parse_either(p, "isWrite", "write", "read");
    expect(p, ",");
    expect(p, "locality");
    expect(p, "<");
    add_attribute(p, "localityHint", parse_attribute_of_type(p, integer_type(32)));
    expect(p, ">");
    expect(p, ",");
    parse_either(p, "isDataCache", "data", "instr");
}

void print_prefetch_hints(Printer *p, Op *op)
{
    print(p, " %s, locality<%d>, %s", attr_int(op_attr(op, "isWrite")) ? "write" : "read",
          attr_int(op_attr(op, "localityHint")),
          attr_int(op_attr(op, "isDataCache")) ? "data" : "instr");
}

bool verify_prefetch_hints(Op *op, Diagnostic *error)
{
    REQUIRE(op_attr(op, "localityHint")->bits <= 3, "needs a locality from 0 to 3");
    return true;
}

bool verify_alignment(Op *op, Diagnostic *error)
{
    Attr *attr = op_attr(op, "alignment");
    int64_t alignment = attr ? attr_int(attr) : 1;
    REQUIRE(alignment > 0 && (alignment & (alignment - 1)) == 0,
            "needs an alignment that is a power of two, not %" PRId64, alignment);
    return true;
}
