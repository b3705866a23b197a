/* A node per op on data, and a box round each function and loop. Index arithmetic is left out. */
#include "dialect/linalg/structured.h"
#include "ir/syntax.h"
#include "schedule/explain/explain.h"
#include "support/display.h"
#include "transform/common/symbols.h"
#include "transform/common/tags.h"
#include "transform/vectorize/vectorize.h"

enum { MOST_LABEL_CHARACTERS = 200 };

typedef struct {
    Text *out;
    Text edges; /* written last: an edge inside a box would pull both of its ends in */
    Map nodes;  /* value -> the number of its node */
    int count;
} Graph;

/* Graphviz reads escapes after a backslash, and entities after an ampersand. */
static const char *escaped(const char *text)
{
    Text out = {0};
    int count = 0;
    for (int length; *text && count++ < MOST_LABEL_CHARACTERS; text += length ? length : 1) {
        length = character_length(text);
        if (!length || (unsigned char)*text < ' ' || *text == 0x7F)
            text_printf(&out, "\\\\%02X", (unsigned char)*text);
        else if (*text == '&')
            text_add(&out, "&amp;");
        else
            text_printf(&out, "%s%.*s", *text == '"' || *text == '\\' ? "\\" : "", length, text);
    }
    text_add(&out, *text ? "..." : "");
    return text_finish(&out);
}

static bool is_data(const Value *value)
{
    return !is_index(value->type) && element_of(value->type) != integer_type(1);
}

static int add_node(Graph *graph, const char *title, const Value *value, const char *shape)
{
    text_printf(graph->out, "  n%d [shape=%s, label=\"%s", ++graph->count, shape, escaped(title));
    if (value)
        text_printf(graph->out, "%s%s: %s", *title ? "\\n" : "", escaped(value_label(value)),
                    escaped(type_text(value->type)));
    text_add(graph->out, "\"];\n");
    return graph->count;
}

static void add_edge(Graph *graph, int64_t from, int64_t to, const char *style)
{
    if (from && to)
        text_printf(&graph->edges, "  n%d -> n%d%s;\n", (int)from, (int)to, style);
}

static int64_t node_of(const Graph *graph, const Value *value)
{
    return map_get_int(&graph->nodes, value);
}

static const char *title_of(const Op *op)
{
    const char *name =
        op->kind == FUNC_CALL ? formatted("call @%s", op_attr(op, "callee")->text) : op->name;
    return tag_of(op) ? formatted("%s [%s]", name, tag_of(op)) : name;
}

static bool writes_operand(const Op *op, int index)
{
    if (!is_memref(operand(op, index)->type))
        return false;
    if (has_trait(op, STRUCTURED))
        return index >= input_count(op);
    return op->kind == MEMREF_COPY ? index == 1 : has_trait(op, WRITES);
}

/* What a body takes from outside is an input too. */
static void add_captures(Graph *graph, const Op *op, int node)
{
    Ops inner = ops_within(op);
    for (int i = 0; i < inner.count; i++)
        for (int j = 0; j < inner.at[i]->num_operands; j++)
            add_edge(graph, node_of(graph, operand(inner.at[i], j)), node, "");
}

static void draw_plain_op(Graph *graph, const Op *op)
{
    const Value *shown = op->num_results ? result(op, 0) : NULL;
    bool has_data = false;
    for (int i = 0; i < op->num_operands; i++)
        has_data |= node_of(graph, operand(op, i)) != 0;
    if (shown ? !is_data(shown) && !is_tensor(shown->type) && !(has_data && !is_index(shown->type))
              : !has_data)
        return;
    if (op->kind == ARITH_CONSTANT && shown && is_scalar(shown->type))
        return;
    int node = add_node(graph, title_of(op), shown, "box");
    for (int i = 0; i < op->num_operands; i++) {
        int64_t other = node_of(graph, operand(op, i));
        if (writes_operand(op, i))
            add_edge(graph, node, other, " [style=dashed]");
        else
            add_edge(graph, other, node, "");
    }
    add_captures(graph, op, node);
    for (int i = 0; i < op->num_results; i++)
        map_put_int(&graph->nodes, result(op, i), node);
}

static void draw_box(Graph *graph, const Op *op, const char *title);

static void draw_op(Graph *graph, const Op *op)
{
    if (!op->num_regions || has_vector_form(op) || op->kind == TENSOR_GENERATE ||
        op->kind == VECTOR_MASK || has_trait(op, TERMINATOR)) {
        draw_plain_op(graph, op);
        return;
    }
    Counters counters = counters_of(op);
    const char *title = title_of(op);
    for (int i = 0; i < counters.count; i++)
        title = formatted("%s %s", title, value_label(counters.at[i].index));
    draw_box(graph, op, title);
}

/* A loop's last operands start its last arguments, and its yield gives those and its results. */
static void draw_block(Graph *graph, const Op *owner, const Block *block)
{
    Values arguments = block->arguments;
    for (int i = 0; i < arguments.count; i++) {
        if (!is_data(arguments.at[i]) && !is_tensor(arguments.at[i]->type))
            continue;
        int node = add_node(graph, "", arguments.at[i], "ellipse"),
            place = owner->num_operands - arguments.count + i;
        map_put_int(&graph->nodes, arguments.at[i], node);
        if (place >= 0 && operand(owner, place)->type == arguments.at[i]->type)
            add_edge(graph, node_of(graph, operand(owner, place)), node, "");
    }
    FOR_OPS (op, block)
        if (op != block->last || op->kind == FUNC_RETURN || !owner->num_results)
            draw_op(graph, op);
}

static void draw_result(Graph *graph, const Op *op, int index)
{
    int node = add_node(graph, "", result(op, index), "ellipse");
    map_put_int(&graph->nodes, result(op, index), node);
    for (int i = 0; i < op->num_regions; i++) {
        const Op *last = op->regions[i].last ? op->regions[i].last->last : NULL;
        if (last && last->num_operands >= op->num_results)
            add_edge(graph,
                     node_of(graph, operand(last, last->num_operands - op->num_results + index)),
                     node, "");
        else if (last)
            add_captures(graph, last, node);
    }
}

static void draw_box(Graph *graph, const Op *op, const char *title)
{
    text_printf(graph->out, "  subgraph cluster_%d {\n  label=\"%s\";\n", ++graph->count,
                escaped(title));
    for (int i = 0; i < op->num_regions; i++)
        FOR_BLOCKS (block, &op->regions[i])
            draw_block(graph, op, block);
    for (int i = 0; i < op->num_results; i++)
        if (!is_index(result(op, i)->type))
            draw_result(graph, op, i);
    text_add(graph->out, "  }\n");
}

void write_dataflow(Text *out, Ops functions)
{
    Graph graph = {.out = out};
    text_add(out, "digraph dataflow {\n");
    for (int i = 0; i < functions.count; i++)
        draw_box(&graph, functions.at[i], formatted("@%s", symbol_name(functions.at[i])));
    text_printf(out, "%s}\n", text_finish(&graph.edges));
}
