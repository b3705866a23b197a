/* Brings linalg ops to their form in memory, and checks those that are not structured. */
#include <inttypes.h>

#include "dialect/linalg/formula.h"
#include "dialect/linalg/hooks.h"
#include "dialect/linalg/named.h"
#include "dialect/linalg/structured.h"
#include "dialect/linalg/winograd.h"
#include "dialect/tensor/verify.h"

static bool are_default_maps(const Op *op, Attr *maps)
{
    if (op->kind == LINALG_NAMED) {
        const NamedOp *named = find_named_op(op->name);
        return named && named->is_remappable && maps == maps_attr(default_maps(named, op));
    }
    if (op->kind != LINALG_ELEMENTWISE || !segment_size(op, 1) || maps->count != op->num_operands)
        return false;
    AffineMap *identity = identity_map(operand(op, op->num_operands - 1)->type->rank);
    for (int i = 0; i < maps->count; i++)
        if (maps->items[i]->map != identity)
            return false;
    return true;
}

/* The generic form spells the body out. One that is not the op's own makes it a linalg.generic. */
static bool absorb_region(Op *op, Diagnostic *error)
{
    Block *body = op_body(op);
    REQUIRE(op->num_regions == 1 && body && !body->next, "needs one region of one block");
    Structured s;
    if (!verify_attributes(op, error) || !verify_structured_form(op, error) ||
        !try_structured_of(op, &s, error))
        return false;
    Types results = structured_result_types(VALUES(structured_init(&s, 0)));
    if (!verify_types(op, error, "results", types_of(op_results(op)), results))
        return false;
    if (same_formula(s.body, body))
        op_set_region_count(op, 0);
    else
        generalize(op);
    return true;
}

static bool normalize_structured(Op *op, Diagnostic *error)
{
    if (op_attr(op, "linalg.memoized_indexing_maps"))
        set_attr(op, "linalg.memoized_indexing_maps", NULL);
    Attr *maps = op_attr(op, "indexing_maps");
    if (maps && are_default_maps(op, maps))
        set_attr(op, "indexing_maps", NULL);
    return op->info->regions || !op->num_regions || absorb_region(op, error);
}

static bool verify_softmax(Op *op, Diagnostic *error)
{
    Type *input = operand(op, 0)->type;
    int64_t dim = attr_int(op_attr(op, "dimension"));
    REQUIRE(dim >= 0 && dim < input->rank, "works along dim %" PRId64 ", which %s does not have",
            dim, type_text(input));
    REQUIRE(input->kind == operand(op, 1)->type->kind,
            "needs all tensors or all memrefs, but has both");
    return verify_same_contents(op, error, input, operand(op, 1)->type);
}

static bool verify_in_structured_op(Op *op, Diagnostic *error)
{
    REQUIRE(has_trait(op_parent(op), STRUCTURED),
            "belongs directly in the body of a linalg.generic, map or reduce");
    return true;
}

static bool verify_index(Op *op, Diagnostic *error)
{
    if (!verify_in_structured_op(op, error))
        return false;
    int64_t dim = attr_int(op_attr(op, "dim"));
    int num_loops = structured_of(op_parent(op)).num_loops;
    REQUIRE(dim >= 0 && dim < num_loops, "asks for loop %" PRId64 " of an op that has %d", dim,
            num_loops);
    return true;
}

#define INS_OUTS                                                                                   \
    " (`ins` `(` $inputs^ `:` type($inputs) `)`)? (`outs` `(` $inits^ `:` type($inits) `)`)? "
#define IN_OUT " `ins` `(` $input `:` type($input) `)` `outs` `(` $init `:` type($init) `)` "
#define MAPS_FORMAT " (`indexing_maps` `=` $indexing_maps^)? "
#define CAST_ATTRIBUTE "cast?:enum(linalg.type_fn: cast_signed|cast_unsigned)"
#define TILES_ATTRIBUTES "outer_dims_perm?:i64s, inner_dims_pos:i64s, static_inner_tiles:i64s"
#define TILES_FORMAT                                                                               \
    " (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos"             \
    " `inner_tiles` `=` mixed($inner_tiles, $static_inner_tiles) `into` $dest attr-dict"           \
    " `:` type($source) `->` type($dest)"

#define STRUCTURED_ROW(REGIONS)                                                                    \
    .traits = READS | WRITES | STRUCTURED | ((REGIONS) ? REGION_EFFECTS : 0),                      \
    .regions = (REGIONS), .directives = linalg_directives, .normalize = normalize_structured,      \
    .verify = verify_structured
#define ANY_OPERANDS                                                                               \
    .operands = "inputs*, inits*:tensor|memref", .results = "values*=tensors(inits)"
#define ONE_INPUT                                                                                  \
    .operands = "input:tensor|memref, init:tensor|memref", .results = "values*=tensors(init)"
#define NAMED_FORMAT "attr-dict" INS_OUTS "custom<more_attrs> arrow-types($values)"

#define WINOGRAD_ROW                                                                               \
    .traits = READS | WRITES, .operands = "source:tensor<float>, init:tensor<float>",              \
    .results = "result=init", .attributes = "fmr:cases32(F_2_3|F_4_3|F_2_5)",                      \
    .format = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $source `:` type($source) `)`"               \
              " `outs` `(` $init `:` type($init) `)` `->` type($result)",                          \
    .verify = verify_winograd

#define OP DEFINE_OP
#include "dialect/linalg/ops.def"
