/* A line per loop and per structured op. The other ops of a block are summed up in one line. */
#include <string.h>

#include "analysis/bounds.h"
#include "analysis/work.h"
#include "dialect/vector/build.h"
#include "ir/syntax.h"
#include "schedule/explain/explain.h"
#include "schedule/explain/footprint.h"
#include "support/display.h"
#include "target/cost.h"
#include "transform/common/symbols.h"
#include "transform/common/tags.h"
#include "transform/vectorize/vectorize.h"

enum { MOST_KINDS_LISTED = 6 };

typedef struct {
    const Context *context;
    Footprints footprints;
    Strings lines;
    int indent;
} Outline;

const char *value_label(const Value *value)
{
    if (value->name)
        return formatted("%%%s", value->name);
    return value->place ? formatted("%%%d#%d", value->number - 1, value->place - 1)
                        : formatted("%%%d", value->number - 1);
}

bool is_innermost(const Op *loop)
{
    Ops ops = ops_within(loop);
    for (int i = 0; i < ops.count; i++)
        if (has_trait(ops.at[i], LOOP) || has_vector_form(ops.at[i]))
            return false;
    return true;
}

static int add_line(Outline *self, const char *text)
{
    PUSH(self->lines, formatted("%*s%s", 2 * self->indent, "", text));
    return self->lines.count - 1;
}

static void extend_line(Outline *self, int line, const char *text)
{
    self->lines.at[line] = formatted("%s%s", self->lines.at[line], text);
}

static const char *footprint_text(const Outline *self, int first, int depth)
{
    const Target *target = self->context->target;
    double bytes = footprint_bytes(&self->footprints, first, depth);
    Ints caches = INTS(target->l1_bytes, target->l2_bytes, target->l3_bytes);
    if (bytes < 0)
        return "?";
    for (int i = 0; i < caches.count; i++)
        if (bytes <= (double)caches.at[i])
            return formatted("%s (%.0f%% of L%d)", bytes_text(bytes),
                             100 * bytes / (double)caches.at[i], i + 1);
    return formatted("%s (beyond the caches)", bytes_text(bytes));
}

/* Of the first trips of the loops round it, where it varies. */
static const char *amount_text(const Outline *self, Expr *amount)
{
    int64_t number;
    if (number_of_expr(self->footprints.numbers, amount, &number))
        return formatted("%lld", (long long)(number < 0 ? 0 : number));
    return upper_bound(amount, &number) ? formatted("<=%lld", (long long)number) : "?";
}

static const char *tag_text(const Op *op)
{
    return tag_of(op) ? formatted(" %s", json_string(tag_of(op))) : "";
}

static void outline_block(Outline *self, const Block *block);

static void outline_regions(Outline *self, const Op *op)
{
    for (int i = 0; i < op->num_regions; i++) {
        if (i && op->regions[i].first)
            add_line(self, op->kind == SCF_WHILE ? "do" : "else");
        self->indent++;
        FOR_BLOCKS (block, &op->regions[i])
            outline_block(self, block);
        self->indent--;
    }
}

static const char *counter_text(const Outline *self, Counter counter)
{
    IndexRange range = counter.range;
    const char *trips = amount_text(
        self, expr_binary(EXPR_CEILDIV, expr_sub(range.upper, range.lower), range.step));
    return formatted(
        "%s: %s trip%s%s", value_label(counter.index), trips, strcmp(trips, "1") ? "s" : "",
        expr_is(range.step, 1) ? "" : formatted(" of %s", amount_text(self, range.step)));
}

static void outline_loop(Outline *self, const Op *loop, Counters counters)
{
    Footprints *footprints = &self->footprints;
    int first = footprints->accesses.count, depth = footprints->counters.count;
    bool is_parallel = loop->kind != SCF_FOR && loop->kind != AFFINE_FOR;
    int line =
        add_line(self, formatted("%s%s", is_parallel ? "parallel for" : "for", tag_text(loop)));
    for (int i = 0; i < counters.count; i++) {
        extend_line(self, line,
                    formatted("%s %s", i ? "," : "", counter_text(self, counters.at[i])));
        open_counter(footprints, counters.at[i]);
    }
    outline_regions(self, loop);
    if (footprints->accesses.count > first)
        extend_line(self, line, formatted("; touches %s", footprint_text(self, first, depth)));
    const Target *target = self->context->target;
    int64_t registers = is_innermost(loop) ? registers_in(target, loop) : 0;
    if (registers)
        extend_line(self, line,
                    formatted("; %lld of %lld registers%s", (long long)registers,
                              (long long)target->registers,
                              registers > target->registers ? ", so some spill" : ""));
    for (int i = 0; i < counters.count; i++)
        close_counter(footprints);
}

static const char *extents_text(const Outline *self, Exprs extents, LoopSet reductions)
{
    Text text = {0};
    for (int i = 0; i < extents.count; i++)
        text_printf(&text, "%s%s%s", i ? " x " : " ", amount_text(self, extents.at[i]),
                    has_loop(reductions, i) ? "r" : "");
    return text_finish(&text);
}

static const char *register_tile_text(const Outline *self, Op *op)
{
    VectorPlan plan = plan_vectors(self->context->target, self->context->fp, op);
    if (plan.lane_loop < 0 || plan.lanes == 1)
        return "";
    return formatted("; the model's tile is%s, lanes along loop %d",
                     extents_text(self, constant_exprs(plan.tile.sizes), 0), plan.lane_loop);
}

/* An op that is loops in itself. */
static void outline_whole_op(Outline *self, Op *op)
{
    int first = self->footprints.accesses.count;
    add_accesses(&self->footprints, op);
    const char *name =
        op->kind == FUNC_CALL ? formatted("call %s", attr_text(op_attr(op, "callee"))) : op->name;
    int line =
        add_line(self, formatted("%s%s%s%s", op->num_results ? value_label(result(op, 0)) : "",
                                 op->num_results ? " = " : "", name, tag_text(op)));
    if (has_trait(op, STRUCTURED)) {
        Structured s = structured_of(op);
        extend_line(self, line, extents_text(self, loop_extents(&s), s.reductions));
    } else if (op->num_results && is_shaped(result(op, 0)->type) && result(op, 0)->type->rank > 0) {
        extend_line(self, line, extents_text(self, extents_of(result(op, 0)), 0));
    }
    if (self->footprints.accesses.count > first)
        extend_line(self, line,
                    formatted("; touches %s",
                              footprint_text(self, first, self->footprints.counters.count)));
    if (has_trait(op, STRUCTURED) && structured_of(op).reductions)
        extend_line(self, line, register_tile_text(self, op));
}

/* Ops of straight code, counted by what they are. */
typedef struct {
    Strings kinds;
    Map counts;
} Summary;

static const char *kind_of(const Op *op, bool is_access)
{
    const char *name = strchr(op->name, '.') + 1;
    if (!is_access && flops_of_op(op) == 0)
        return NULL;
    Type *type =
        (op->num_results && !is_tensor(result(op, 0)->type) ? result(op, 0) : operand(op, 0))->type;
    if (op->kind == VECTOR_REDUCTION || op->kind == VECTOR_MULTI_REDUCTION)
        type = operand(op, 0)->type;
    if (is_access)
        name = op->num_results && !is_tensor(result(op, 0)->type) ? "load" : "store";
    return formatted("%s %s", name, type_text(type));
}

static void flush_summary(Outline *self, Summary *summary)
{
    Text text = {0};
    int64_t others = 0;
    for (int i = 0; i < summary->kinds.count; i++) {
        int64_t count = map_get_int(&summary->counts, summary->kinds.at[i]);
        if (i < MOST_KINDS_LISTED)
            text_printf(&text, "%s%lld %s", i ? ", " : "", (long long)count, summary->kinds.at[i]);
        else
            others += count;
    }
    if (others)
        text_printf(&text, " and %lld other ops", (long long)others);
    if (text.length)
        add_line(self, text_finish(&text));
    map_clear(&summary->counts);
    summary->kinds.count = 0;
}

static void summarize(Outline *self, Summary *summary, Op *op)
{
    int first = self->footprints.accesses.count;
    add_accesses(&self->footprints, op);
    const char *kind = kind_of(op, self->footprints.accesses.count > first);
    if (!kind)
        return;
    if (!map_get_int(&summary->counts, kind))
        PUSH(summary->kinds, kind);
    map_put_int(&summary->counts, kind, map_get_int(&summary->counts, kind) + 1);
}

static bool is_whole_op(const Op *op)
{
    return has_vector_form(op) || op->kind == LINALG_SOFTMAX || op->kind == FUNC_CALL ||
           op->kind == MEMREF_COPY || op->kind == TENSOR_GENERATE || op->kind == TENSOR_CONCAT;
}

static void outline_block(Outline *self, const Block *block)
{
    Summary summary = {0};
    FOR_OPS (op, block) {
        if (op->kind == VECTOR_MASK ||
            (!is_whole_op(op) && (!op->num_regions || has_trait(op, TERMINATOR)))) {
            summarize(self, &summary, op->kind == VECTOR_MASK ? op_body(op)->first : op);
            continue;
        }
        flush_summary(self, &summary);
        Counters counters = counters_of(op);
        if (is_whole_op(op)) {
            outline_whole_op(self, op);
        } else if (counters.count) {
            outline_loop(self, op, counters);
        } else {
            add_line(self, op->name);
            outline_regions(self, op);
        }
    }
    flush_summary(self, &summary);
}

void write_outline(Text *out, const Context *context, Op *function, Numbers *numbers)
{
    Outline self = {.context = context, .footprints.numbers = numbers};
    Work work = work_of(function, numbers);
    int line = add_line(&self, attr_text(symbol_attr(symbol_name(function))));
    outline_regions(&self, function);
    if (work.element)
        extend_line(&self, line,
                    formatted(": %s%.0f flops, mostly %s", work.is_estimate ? "about " : "",
                              work.flops, type_text(work.element)));
    if (self.footprints.accesses.count)
        extend_line(&self, line, formatted("; touches %s", footprint_text(&self, 0, 0)));
    for (int i = 0; i < self.lines.count; i++)
        text_printf(out, "%s\n", self.lines.at[i]);
}
