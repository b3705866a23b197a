/* Spellings of earlier MLIR releases, which are read as their present forms. */
#include <string.h>

#include "dialect/arith/build.h"
#include "dialect/linalg/formula.h"
#include "dialect/linalg/hooks.h"
#include "dialect/linalg/structured.h"
#include "ir/syntax/format.h"

/* The new op keeps the attributes of the old one, but for those that the caller has removed. */
static bool replace_keeping_attrs(Op *old, Op *op)
{
    for (int i = 0; old->attrs && i < old->attrs->count; i++)
        if (!op_attr(op, old->attrs->entries[i].name))
            set_attr(op, old->attrs->entries[i].name, old->attrs->entries[i].value);
    replace_op(old, op_results(op));
    return true;
}

/* vector.extractelement and insertelement took any integer as their position. */
static bool read_element_access(Op *op, Diagnostic *error)
{
    Builder *at = builder_before(op);
    Value *position = operand_named(op, "position");
    REQUIRE(operand_named(op, "vector")->type->rank == (position != NULL),
            "needs a vector with one dim and a position, or with neither");
    Values operands = op_operands(op);
    if (position && !is_index(position->type))
        LAST(operands) =
            result(build(at, ARITH_INDEX_CASTUI, VALUES(position), TYPES(index_type()), NULL), 0);
    Attr *positions = dense_array_attr(64, ints_filled(position != NULL, DYNAMIC));
    return replace_keeping_attrs(op, build(at, op->info->kind, operands, types_of(op_results(op)),
                                           ATTRS({"static_position", positions})));
}

static bool verify_operand_counts(Op *op, Diagnostic *error, int inputs)
{
    REQUIRE(segment_size(op, 0) == inputs && segment_size(op, 1) == 1,
            "needs %d values in 'ins' and one in 'outs'", inputs);
    return verify_types(op, error, "results", types_of(op_results(op)),
                        structured_result_types(op_segment(op, 1)));
}

static AffineMap *matrix_map(int batch_dims, int row, int column)
{
    Ints dims = ints_iota(batch_dims);
    PUSH(dims, batch_dims + row);
    PUSH(dims, batch_dims + column);
    return projection_map(batch_dims + 3, dims);
}

static bool read_transposed_matmul(Op *op, Diagnostic *error)
{
    enum { M, N, K };
    if (!verify_operand_counts(op, error, 2))
        return false;
    int batch = strstr(op->name, "batch") != NULL;
    bool transposes_a = strstr(op->name, "transpose_a") != NULL;
    AffineMap *a = transposes_a ? matrix_map(batch, K, M) : matrix_map(batch, M, K);
    AffineMap *b = transposes_a ? matrix_map(batch, K, N) : matrix_map(batch, N, K);
    Attr *maps = maps_attr(AFFINE_MAPS(a, b, matrix_map(batch, M, N)));
    set_attr(op, "linalg.memoized_indexing_maps", NULL);
    return replace_keeping_attrs(
        op, build_named(builder_before(op), batch ? "linalg.batch_matmul" : "linalg.matmul",
                        op_segment(op, 0), operand(op, 2), ATTRS({"indexing_maps", maps})));
}

/* linalg.elementwise converts nothing, so inputs that are scalars or of another type need this. */
static Op *build_converting_generic(Op *op, const char *function, Diagnostic *error)
{
    int inputs = op->num_operands - 1, rank = operand(op, inputs)->type->rank;
    const char *formula = formatted("%s(cast(a)%s)", function, inputs == 2 ? ",cast(b)" : "");
    Block *body = build_formula_body(op, formula, error);
    if (!body)
        return NULL;
    AffineMaps maps = {0};
    for (int i = 0; i <= inputs; i++)
        PUSH(maps, minor_identity_map(rank, operand(op, i)->type->rank ? rank : 0));
    Op *generic = build_generic(builder_before(op), op_segment(op, 0), op_segment(op, 1), maps, 0);
    Builder *at = builder_at_end(op_body(generic), op->location);
    build(at, LINALG_YIELD, build_inlined(at, body, op_body(generic)->arguments), NO_TYPES, NULL);
    return generic;
}

static bool read_elemwise(Op *op, Diagnostic *error)
{
    int inputs = strstr(op->name, "binary") ? 2 : 1;
    const char *function = op_attr(op, "fun") ? op_attr(op, "fun")->word
                           : inputs == 2      ? "add"
                                              : "exp";
    if (!verify_operand_counts(op, error, inputs))
        return false;
    Type *init = operand(op, inputs)->type;
    bool converts = false;
    for (int i = 0; i < inputs; i++)
        converts |= operand(op, i)->type->element != init->element ||
                    operand(op, i)->type->rank != init->rank;
    Op *present = converts ? build_converting_generic(op, function, error)
                           : build(builder_before(op), LINALG_ELEMENTWISE, op_operands(op),
                                   types_of(op_results(op)),
                                   ATTRS({"kind", enum_attr("linalg.elementwise_kind", function)}));
    set_attr(op, "fun", NULL);
    set_attr(op, "cast", NULL);
    set_attr(op, "linalg.memoized_indexing_maps", NULL);
    return present && replace_keeping_attrs(op, present);
}

/* The body of a linalg.map had no argument for the init. */
static bool add_init_argument(Op *op, Diagnostic *error)
{
    (void)error;
    Block *body = op->num_regions ? op_body(op) : NULL;
    if (body && body->arguments.count == op->num_operands - 1)
        named(block_add_argument(body, operand(op, op->num_operands - 1)->type->element), "init");
    return true;
}

static bool add_output_shape(Op *op, Diagnostic *error)
{
    Type *type = result(op, 0)->type;
    if (op_attr(op, "static_output_shape"))
        return true;
    REQUIRE(has_static_shape(type), "needs `output_shape [...]` with the sizes of %s",
            type_text(type));
    set_attr(op, "static_output_shape", dense_array_attr(64, shape_of(type)));
    return true;
}

#define POSITION " `[` ($position^ `:` type($position))? `]` attr-dict `:` type($vector)"
/* In generic form these have a region, which says nothing that their name does not. */
#define NAMED_OP(NAME, KIND, ATTRIBUTES, READ)                                                     \
    {                                                                                              \
        .name = "linalg." NAME, .kind = (KIND), .more_regions = true,                              \
        .operands = "inputs*:scalar|tensor|memref, inits*:tensor|memref", .results = "values*",    \
        .attributes =                                                                              \
            ATTRIBUTES "cast:enum(linalg.type_fn: cast_signed|cast_unsigned)=cast_signed",         \
        .format = "attr-dict `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $inits"            \
                  " `:` type($inits) `)` custom<more_attrs> arrow-types($values)",                 \
        .directives = linalg_directives, .normalize = (READ)                                       \
    }

const OpInfo old_spellings[] = {
    {.name = "arith.maxf", .kind = ARITH_MAXIMUMF},
    {.name = "arith.minf", .kind = ARITH_MINIMUMF},
    {.name = "tensor.pack", .kind = LINALG_PACK},
    {.name = "tensor.unpack", .kind = LINALG_UNPACK},
    {.name = "vector.splat",
     .kind = VECTOR_BROADCAST,
     .operands = "input=element(result)",
     .results = "result:vector",
     .format = "$input attr-dict `:` type($result)"},
    {.name = "vector.extractelement",
     .kind = VECTOR_EXTRACT,
     .operands = "vector:vector, position?:int|index",
     .results = "result=element(vector)",
     .format = "$vector" POSITION,
     .normalize = read_element_access},
    {.name = "vector.insertelement",
     .kind = VECTOR_INSERT,
     .operands = "value=element(vector), vector:vector, position?:int|index",
     .results = "result=vector",
     .format = "$value `,` $vector" POSITION,
     .normalize = read_element_access},
    NAMED_OP("matmul_transpose_a", LINALG_NAMED, "", read_transposed_matmul),
    NAMED_OP("matmul_transpose_b", LINALG_NAMED, "", read_transposed_matmul),
    NAMED_OP("batch_matmul_transpose_a", LINALG_NAMED, "", read_transposed_matmul),
    NAMED_OP("batch_matmul_transpose_b", LINALG_NAMED, "", read_transposed_matmul),
    NAMED_OP("elemwise_unary", LINALG_ELEMENTWISE,
             "fun?:enum(linalg.unary_fn: exp|log|abs|ceil|floor|negf|reciprocal|round|sqrt|rsqrt"
             "|square|tanh|erf), ",
             read_elemwise),
    NAMED_OP("elemwise_binary", LINALG_ELEMENTWISE,
             "fun?:enum(linalg.binary_fn: add|sub|mul|div|div_unsigned|max_signed|min_signed"
             "|max_unsigned|min_unsigned|powf), ",
             read_elemwise),
    {.name = "linalg.map", .normalize = add_init_argument},
    {.name = "tensor.expand_shape", .normalize = add_output_shape},
    {.name = "memref.expand_shape", .normalize = add_output_shape},
    {0},
};
