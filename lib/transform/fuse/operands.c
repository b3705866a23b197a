/* Operands that an op can do without: splats, fills, unread inits and constants to transpose. */
#include "analysis/bounds.h"
#include "analysis/groups.h"
#include "dialect/arith/build.h"
#include "dialect/arith/fold.h"
#include "transform/common/build_index.h"
#include "transform/common/constants.h"
#include "transform/common/legality.h"
#include "transform/common/size_checks.h"
#include "transform/fuse/body.h"
#include "transform/fuse/conditions.h"

enum {
    MAX_VIEWS = 16,           /* slices and reshapes to look through */
    SMALL_CONSTANT = 1 << 12, /* elements that are cheap to keep twice */
};

/* The tensor whose elements a slice, a cast or a reshape shows. */
static Value *viewed_tensor(Value *value)
{
    for (int i = 0; i < MAX_VIEWS && value->op; i++) {
        int kind = value->op->kind;
        if (kind != TENSOR_EXTRACT_SLICE && kind != TENSOR_CAST && !is_reshape(value->op))
            break;
        value = operand(value->op, 0);
    }
    return value;
}

static bool may_lose_input(const Structured *s, const Fusion *fusion, Diagnostic *why)
{
    return !fusion->must_pay || !is_product(s) ||
           refuse(why, s->op, "the product would vectorize worse");
}

bool inline_splat(Op **op, int index, const Fusion *fusion, Diagnostic *why)
{
    Structured s = structured_of(*op);
    Value *input = operand(*op, index);
    Type *element = element_of(input->type);
    Bits bits;
    if (index >= s.num_inputs || is_vector(input->type) ||
        !is_splat_constant(viewed_tensor(input), &bits))
        return false;
    if (is_scalar(input->type) && is_fill(&s) && (fusion->must_pay || !(*op)->num_regions))
        return refuse(why, *op, "it is a fill, which has nothing but its scalar");
    if (is_integer(element) && !is_signless(element))
        return refuse(why, *op, "a scalar constant cannot be signed or unsigned");
    if (!bounds_every_loop(maps_without(&s, index), s.num_loops))
        return refuse(why, *op, "only input %d gives one of its loops an extent", index);
    if (!may_lose_input(&s, fusion, why))
        return false;
    build_size_checks(*op);
    *op = generalize(*op);
    replace_uses(op_body(*op)->arguments.at[index],
                 build_splat_constant(builder_before(*op), element, bits));
    drop_input(*op, index);
    return true;
}

bool inline_fill(Op **op, int index, const Fusion *fusion, Diagnostic *why)
{
    Structured s = structured_of(*op);
    Value *filled = viewed_tensor(operand(*op, index));
    if (index >= s.num_inputs || !filled->op || !has_trait(filled->op, STRUCTURED))
        return false;
    Structured fill = structured_of(filled->op);
    bool is_droppable = bounds_every_loop(maps_without(&s, index), s.num_loops);
    if (!is_fill(&fill) || (!is_droppable && !reads_operand(&s, index)) ||
        !is_fusable(fill.op, why) || !may_lose_input(&s, fusion, why))
        return false;
    build_size_checks(*op);
    *op = generalize(*op);
    Block *body = op_body(*op);
    Values scalars =
        build_inlined(builder_at_start(body, (*op)->location), fill.body, op_operands(fill.op));
    replace_uses(body->arguments.at[index], scalars.at[filled->index]);
    /* An input that gives a loop its extent stays, unread. */
    if (is_droppable)
        drop_input(*op, index);
    else if (operand(*op, index) == filled)
        set_operand(*op, index, structured_init(&fill, filled->index));
    erase_if_unused(fill.op);
    return true;
}

static bool is_read_only(const Value *tensor)
{
    if (defined_by(tensor, BUFFERIZATION_TO_TENSOR))
        return !op_attr(tensor->op, "writable");
    return tensor->op ? constant_of(tensor) != NULL : block_owner(tensor->block)->kind == FUNC_FUNC;
}

/* The init says where the result is to lie: in a tile of a larger tensor, or over an input. */
static bool is_destination(const Structured *s, Value *init)
{
    if (is_read_only(init))
        return false;
    for (int i = 0; i < s->num_inputs; i++)
        if (operand(s->op, i) == init)
            return true;
    for (int i = 0; i < MAX_VIEWS && init->op && has_trait(init->op, STRUCTURED); i++)
        init = destination_of(init);
    return !defined_by(init, TENSOR_EMPTY) && !is_read_only(init);
}

bool drop_init(Op **op, int index, const Fusion *fusion, Diagnostic *why)
{
    Structured s = structured_of(*op);
    Value *init = operand(*op, index);
    if (index < s.num_inputs || !is_tensor(init->type) || init->type->layout ||
        defined_by(init, TENSOR_EMPTY) ||
        (defined_by(init, TENSOR_CAST) && defined_by(operand(init->op, 0), TENSOR_EMPTY)))
        return false;
    if (reads_operand(&s, index))
        return refuse(why, *op, "its body reads operand %d", index);
    if (!writes_every_element(&s, index))
        return refuse(why, *op, "it may leave some elements of operand %d as they are", index);
    if (fusion->must_pay && is_destination(&s, init))
        return refuse(why, *op, "operand %d lets it work in place", index);
    Builder *at = builder_before(*op);
    Value *empty = build_empty(at, extents_of(init), init->type->element);
    set_operand(*op, index, build_shaped_cast(at, empty, init->type));
    if (init->op && has_trait(init->op, STRUCTURED) && is_fusable(init->op, &(Diagnostic){0}))
        erase_if_unused(init->op);
    return true;
}

bool fold_transpose(Op **op, int index, const Fusion *fusion, Diagnostic *why)
{
    Structured s = structured_of(*op);
    Value *source = index ? NULL : transposed_constant(&s);
    if (!source)
        return false;
    if (fusion->must_pay && !sole_user(source) && constant_of(source)->count > SMALL_CONSTANT)
        return refuse(why, *op, "the constant has other users, and is too large to keep twice");
    Value *folded = fold_to_constant(result(*op, 0));
    if (!folded)
        return refuse(why, *op, "its shape or the elements of its constant are not known");
    set_attr(folded->op, "ir.tag", op_attr(*op, "ir.tag"));
    erase_op(*op);
    *op = folded->op;
    return true;
}
