/* bufferization.dealloc, as comparisons of addresses and a guarded memref.dealloc per buffer. */
#include "dialect/arith/build.h"
#include "dialect/scf/build.h"
#include "transform/expand/composite.h"

static Values build_addresses(Builder *at, Values memrefs)
{
    Values addresses = {0};
    for (int i = 0; i < memrefs.count; i++)
        PUSH(addresses, build_value(at, MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX,
                                    VALUES(memrefs.at[i]), index_type(), NULL));
    return addresses;
}

/* Whether `address` is one of `addresses` whose condition, if they have any, holds. */
static Value *build_is_among(Builder *at, Value *address, Values addresses, Values conditions)
{
    Value *found = build_zero(at, integer_type(1));
    for (int i = 0; i < addresses.count; i++) {
        Value *same = build_cmpi(at, CMPI_EQ, address, addresses.at[i]);
        same = build_both(at, conditions.count ? conditions.at[i] : NULL, same);
        found = build_binary(at, ARITH_ORI, found, same);
    }
    return found;
}

static void build_guarded_dealloc(Builder *at, Value *condition, Value *memref)
{
    Op *guard = build_if(at, condition, NO_TYPES);
    for (int i = 0; i < guard->num_regions; i++)
        build_yield(builder_at_end(guard->regions[i].first, at->location), NO_VALUES);
    build(builder_at_start(op_body(guard), at->location), MEMREF_DEALLOC, VALUES(memref), NO_TYPES,
          NULL);
}

void expand_dealloc(Op *op)
{
    Builder *at = builder_before(op);
    Values addresses = build_addresses(at, op_segment(op, 0)), conditions = op_segment(op, 1);
    Values retained = build_addresses(at, op_segment(op, 2)), owned = {0}, frees = {0};
    for (int i = 0; i < retained.count; i++)
        PUSH(owned, build_is_among(at, retained.at[i], addresses, conditions));
    Value *no = build_zero(at, integer_type(1));
    for (int i = 0; i < addresses.count; i++) {
        Value *is_retained = build_is_among(at, addresses.at[i], retained, NO_VALUES);
        Value *is_freed =
            build_is_among(at, addresses.at[i], (Values){addresses.at, i, 0}, conditions);
        Value *is_spared = build_binary(at, ARITH_ORI, is_retained, is_freed);
        PUSH(frees, build_select(at, is_spared, no, conditions.at[i]));
    }
    for (int i = 0; i < frees.count; i++)
        build_guarded_dealloc(at, frees.at[i], operand(op, i));
    replace_op(op, owned);
}
