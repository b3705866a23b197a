/* Printing a vector, as loops that print scalars and punctuation: ( ( 1, 2 ), ( 3, 4 ) ) */
#include "dialect/arith/build.h"
#include "transform/expand/vector/lanes.h"

static void build_print(Lanes *lanes, Values operands, const char *punctuation)
{
    build(lanes->at, VECTOR_PRINT, operands, NO_TYPES,
          ATTRS({"punctuation", enum_attr("vector.punctuation", punctuation)}));
}

/* Prints the part of `vector` at `position`. A 0-d vector prints as a row of one. */
static void print_part(Lanes *lanes, Value *vector, Exprs position)
{
    int rank = vector->type->rank;
    if (position.count && position.count >= rank) {
        build_print(lanes, VALUES(lane(lanes, vector, last_of(position, rank))), "no_punctuation");
        return;
    }
    build_print(lanes, NO_VALUES, "open");
    int64_t count = rank ? vector->type->shape[position.count] : 1;
    LaneLoops loop = open_lanes(lanes, INTS(count), NO_VALUES);
    if (count > 1) {
        Value *follows =
            compare_indices(lanes, CMPI_NE, loop.nest.position.at[0], expr_constant(0));
        Guard guard = open_guard(lanes, follows, NO_TYPES);
        build_print(lanes, NO_VALUES, "comma");
        close_guard(lanes, guard, NO_VALUES, NO_VALUES);
    }
    PUSH(position, loop.nest.position.at[0]);
    print_part(lanes, vector, position);
    close_lanes(lanes, &loop, NO_VALUES);
    build_print(lanes, NO_VALUES, "close");
}

static Values build_vector_print(Lanes *lanes, const Op *op)
{
    print_part(lanes, operand(op, 0), (Exprs){0});
    if (op_attr(op, "punctuation") != enum_attr("vector.punctuation", "no_punctuation"))
        build(lanes->at, VECTOR_PRINT, NO_VALUES, NO_TYPES, op->attrs);
    return NO_VALUES;
}

const VectorRule print_rule = {.whole = build_vector_print};
