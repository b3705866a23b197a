/* The rows of the gpu dialect: their syntax, and what they verify. */
#include "dialect/gpu/lanes.h"
#include "ir/syntax/format.h"
#include "support/intern.h"

static const char *const mode_words[SHUFFLE_MODES] = {"xor", "up", "down", "idx"};

Attr *shuffle_mode_attr(ShuffleMode mode)
{
    const char *text = formatted("#gpu<shuffle_mode %s>", mode_words[mode]);
    return attr_intern((struct AttrData){.kind = ATTR_OPAQUE, .text = intern_string(text)});
}

ShuffleMode shuffle_mode(const Op *shuffle)
{
    ShuffleMode mode = 0;
    while (mode < SHUFFLE_MODES && op_attr(shuffle, "mode") != shuffle_mode_attr(mode))
        mode++;
    return mode;
}

int64_t warp_size(const Op *warp)
{
    return attr_int(op_attr(warp, "warp_size"));
}

bool lanes_meet_in(const Block *block)
{
    FOR_OPS (op, block)
        if (joins_lanes(op))
            return true;
    return false;
}

bool joins_lanes(const Op *op)
{
    for (int i = 0; op->kind != SCF_FORALL && i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            if (lanes_meet_in(block))
                return true;
    return op->kind == GPU_WARP || op->kind == GPU_SHUFFLE || op->kind == GPU_BARRIER;
}

Exprs piece_offsets(Ints whole, Ints piece, Expr *lane)
{
    Exprs offsets = constant_exprs(ints_filled(whole.count, 0));
    int outermost_dealt = 0;
    while (outermost_dealt < whole.count && whole.at[outermost_dealt] == piece.at[outermost_dealt])
        outermost_dealt++;
    for (int dim = whole.count - 1; dim >= outermost_dealt; dim--) {
        Expr *count = expr_constant(whole.at[dim] / piece.at[dim]);
        Expr *place = dim == outermost_dealt ? lane : expr_binary(EXPR_MOD, lane, count);
        offsets.at[dim] = expr_times(place, piece.at[dim]);
        lane = expr_binary(EXPR_FLOORDIV, lane, count);
    }
    return offsets;
}

static void parse_warp(Parser *p)
{
    expect(p, "(");
    add_operand(p, "lane", parse_operand(p));
    expect(p, ")");
    expect(p, "[");
    add_attribute(p, "warp_size", i64_attr(parse_integer(p)));
    expect(p, "]");
    if (accept(p, "args")) {
        expect(p, "(");
        add_operands(p, "args", parse_typed_operands(p));
        expect(p, ")");
    }
    add_types(p, "values", parse_arrow_types(p));
    parse_region(p, NO_VALUES);
}

static void print_warp(Printer *p, Op *op)
{
    print(p, "(%v)[%d]", operand(op, 0), warp_size(op));
    if (op->num_operands > 1) {
        print(p, " args(");
        print_typed_operands(p, operand_group(op, "args"));
        print(p, ")");
    }
    if (op->num_results)
        print(p, " -> (%T)", types_of(op_results(op)));
    print_region(p, &op->regions[0], true);
}

static void parse_mode(Parser *p)
{
    for (ShuffleMode mode = 0; mode < SHUFFLE_MODES; mode++)
        if (accept(p, mode_words[mode])) {
            add_attribute(p, "mode", shuffle_mode_attr(mode));
            return;
        }
    syntax_error(p, here(p), "expected xor, up, down or idx");
}

static void print_mode(Printer *p, Op *op)
{
    print(p, " %s", mode_words[shuffle_mode(op)]);
}

static const Directive directives[] = {
    {"warp", parse_warp, print_warp}, {"mode", parse_mode, print_mode}, {0}};

static bool is_piece_of(Type *piece, Type *whole, int64_t lanes)
{
    if (piece == whole)
        return true;
    if (!is_vector(piece) || !is_vector(whole) || piece->rank != whole->rank ||
        piece->element != whole->element || piece->scalable || whole->scalable)
        return false;
    for (int dim = 0; dim < whole->rank; dim++)
        if (whole->shape[dim] % piece->shape[dim])
            return false;
    return element_count(whole) / element_count(piece) == lanes;
}

static bool verify_pieces(Op *op, Diagnostic *error, const char *what, Values pieces, Values wholes)
{
    REQUIRE(pieces.count == wholes.count, "has %d %ss, but its region has %d", pieces.count, what,
            wholes.count);
    for (int i = 0; i < pieces.count; i++)
        REQUIRE(is_piece_of(pieces.at[i]->type, wholes.at[i]->type, warp_size(op)),
                "needs %s %d to have its type in the region, or to be one of %lld equal pieces",
                what, i, (long long)warp_size(op));
    return true;
}

static bool verify_warp(Op *op, Diagnostic *error)
{
    Block *body = op_body(op);
    REQUIRE(warp_size(op) > 0, "needs a positive size");
    REQUIRE(body && !body->next && body->last->kind == GPU_YIELD,
            "needs one block that ends in 'gpu.yield'");
    return verify_pieces(op, error, "argument", operand_group(op, "args"), body->arguments) &&
           verify_pieces(op, error, "result", op_results(op), op_operands(body->last));
}

static bool verify_yield(Op *op, Diagnostic *error)
{
    return verify_parent(op, error, GPU_WARP);
}

static bool verify_shuffle(Op *op, Diagnostic *error)
{
    Type *type = operand(op, 0)->type;
    REQUIRE(shuffle_mode(op) < SHUFFLE_MODES, "needs the mode xor, up, down or idx");
    REQUIRE(!is_vector(type) || (type->rank == 1 && !type->scalable && !is_index(type->element)),
            "needs a number, or a fixed 1-D vector of numbers");
    return true;
}

#define OP DEFINE_OP
#include "dialect/gpu/ops.def"
