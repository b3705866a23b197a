#include "transform/common/tags.h"

#include <string.h>

const char *tag_of(const Op *op)
{
    Attr *tag = op_attr(op, "ir.tag");
    return tag && tag->kind == ATTR_STRING ? tag->text : NULL;
}

void set_tag(Op *op, const char *tag)
{
    set_attr(op, "ir.tag", tag && *tag ? string_attr(tag) : NULL);
}

void tag_as_tail(Op *op)
{
    Ops ops = ops_within(op);
    PUSH(ops, op);
    for (int i = 0; i < ops.count; i++) {
        const char *tag = tag_of(ops.at[i]), *suffix = tag ? strrchr(tag, '.') : NULL;
        if (tag && (!suffix || strcmp(suffix, ".tail") != 0))
            set_tag(ops.at[i], formatted("%s.tail", tag));
    }
}
