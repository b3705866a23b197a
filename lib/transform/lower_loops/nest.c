#include "transform/lower_loops/nest.h"

#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "transform/common/build_index.h"

const char *loop_index_name(int64_t letter)
{
    static const char letters[] = "ijklmnpqrs";
    return letter < COUNT_OF(letters) - 1 ? formatted("%c", letters[letter])
                                          : formatted("i%d", (int)letter);
}

Op *nest_loop(Nest *nest, Value *lower, Value *upper, Value *step)
{
    Op *loop = build_for(nest->at, lower, upper, step, nest->carried);
    PUSH(nest->loops, loop);
    nest->carried = for_carried_values(loop);
    nest->at = builder_at_end(op_body(loop), loop->location);
    return loop;
}

static Expr *open_loop(Nest *nest, Builder *outside, Expr *extent, int64_t letter)
{
    Value *lower = build_index_constant(outside, 0);
    Value *upper = build_index(outside, extent);
    Value *step = build_index_constant(outside, 1);
    Op *loop = nest_loop(nest, lower, upper, step);
    return expr_value(named(for_index(loop), loop_index_name(letter)));
}

Nest open_nest(Builder *at, Exprs extents, Ints letters, Values inits)
{
    Nest nest = {.position = ZEROED(Exprs, extents.count), .at = at};
    PUSH_ALL(nest.carried, inits);
    for (int i = 0; i < extents.count; i++) {
        Builder *outside = nest.loops.count ? builder_before(nest.loops.at[0]) : at;
        nest.position.at[i] =
            expr_is(extents.at[i], 1)
                ? expr_constant(0)
                : open_loop(&nest, outside, extents.at[i], letters.count ? letters.at[i] : i);
    }
    return nest;
}

Values close_nest(const Nest *nest, Values yielded)
{
    Values values = {0};
    PUSH_ALL(values, yielded);
    for (int i = nest->loops.count - 1; i >= 0; i--) {
        Op *loop = nest->loops.at[i];
        build_yield(builder_at_end(op_body(loop), loop->location), values);
        values = op_results(loop);
    }
    return values;
}
