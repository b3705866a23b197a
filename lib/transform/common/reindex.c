#include "transform/common/reindex.h"

#include "transform/common/build_index.h"

void reindex_body(Block *body, Exprs old_loops, int num_loops)
{
    Ops ops = index_ops_of(&(Structured){.body = body});
    for (int i = 0; i < ops.count; i++) {
        Builder *at = builder_before(ops.at[i]);
        Expr *position = old_loops.at[attr_int(op_attr(ops.at[i], "dim"))];
        Exprs point = constant_exprs(ints_filled(num_loops, 0));
        for (int loop = 0; loop < num_loops; loop++)
            if (has_loop(loops_in(position), loop))
                point.at[loop] = expr_value(build_loop_index(at, loop));
        replace_op(ops.at[i],
                   VALUES(build_index(at, expr_substitute(position, point, (Exprs){0}))));
    }
}
