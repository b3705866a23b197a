/*
 * An allocation whose uses can all be found needs no heap. A small one becomes a local array. The
 * others share one workspace, in which two buffers overlap only if they are never alive together.
 *
 * The workspace has a section for each unit of size: 64 bytes for the static buffers, and for the
 * rest what their dynamic sizes multiply to. In a section, offsets are constant multiples of that.
 */
#include <inttypes.h>

#include "analysis/bounds.h"
#include "dialect/memref/layout.h"
#include "emit/prepare/preparer.h"
#include "support/integer.h"

enum { MAX_STACK_BUFFER = 4 << 10, MAX_STACK_FRAME = 32 << 10 };

typedef struct {
    Expr *unit; /* in bytes */
    VEC(Interval *) intervals;
    Ops allocations;
} Section;

typedef struct {
    Preparer *preparer;
    Function *function;
    Timeline timeline;
    Prologue prologue;
    int64_t stack_bytes;
    Map by_unit;
    VEC(Section *) sections;
} Planner;

static Span life_of(const Planner *self, const Op *allocation, Usage usage)
{
    if (usage.escapes)
        return span_of(&self->timeline, self->function->prepared.op);
    int birth = span_of(&self->timeline, allocation).start;
    Span life = {birth, birth};
    for (int i = 0; i < usage.users.count; i++) {
        Op *user = usage.users.at[i], *repeater = repeating_op(allocation->block, user);
        Span span = span_of(&self->timeline, repeater ? repeater : user);
        life.start = i && life.start < span.start ? life.start : span.start;
        life.end = i && life.end > span.end ? life.end : span.end;
    }
    return life;
}

static int64_t alignment_of(const Op *allocation)
{
    Attr *alignment = op_attr(allocation, "alignment");
    return alignment ? attr_int(alignment) : 1;
}

/* The most elements that it may have, or INT64_MAX. */
static int64_t most_elements(Value *memref)
{
    Ints bounds = ints_filled(memref->type->rank, INT64_MAX);
    int64_t bound;
    for (int i = 0; i < bounds.count; i++)
        if (upper_bound(extent_of(memref, i), &bound))
            bounds.at[i] = max_int(bound, 0);
    return ints_product(bounds);
}

static bool place_on_stack(Planner *self, Op *allocation)
{
    Type *type = result(allocation, 0)->type;
    int64_t count = most_elements(result(allocation, 0));
    int64_t bytes = ints_product(INTS(count, storage_bytes(type->element)));
    if (bytes > MAX_STACK_BUFFER || self->stack_bytes + bytes > MAX_STACK_FRAME)
        return false;
    self->stack_bytes += bytes;
    Builder *at = builder_before(allocation);
    Type *room = has_static_shape(type) ? type : with_shape(type, INTS(count));
    Attr *alignment = bytes >= WORKSPACE_ALIGNMENT ? i64_attr(WORKSPACE_ALIGNMENT)
                                                   : op_attr(allocation, "alignment");
    Op *array = build(at, MEMREF_ALLOCA, NO_VALUES, TYPES(room),
                      ATTRS(SEGMENTS(0, 0), {"alignment", alignment}));
    name_after(result(array, 0), result(allocation, 0), room == type ? "" : "_room", NULL);
    replace_op(allocation,
               VALUES(build_dense_view(at, result(array, 0), type, op_operands(allocation))));
    return true;
}

static Section *section_for(Planner *self, Expr *unit)
{
    Section *section = map_get(&self->by_unit, unit);
    if (!section) {
        section = NEW(Section);
        section->unit = unit;
        map_put(&self->by_unit, unit, section);
        PUSH(self->sections, section);
    }
    return section;
}

/* The size is `*factor` times the result, which is NULL if no bound is known in advance. */
static Expr *bound_bytes(Planner *self, Value *memref, int64_t *factor)
{
    Expr *dynamic = expr_constant(1);
    *factor = storage_bytes(memref->type->element);
    for (int i = 0; i < memref->type->rank; i++) {
        Expr *bound = bound_in_prologue(&self->prologue, extent_of(memref, i));
        if (!bound)
            return NULL;
        if (expr_is_constant(bound))
            *factor = ints_product(INTS(*factor, bound->number));
        else
            dynamic = expr_mul(dynamic, bound);
    }
    return *factor <= INT64_MAX / 2 ? dynamic : NULL;
}

static bool place_in_workspace(Planner *self, Op *allocation, Usage usage)
{
    int64_t factor;
    Expr *dynamic = bound_bytes(self, result(allocation, 0), &factor);
    if (!dynamic)
        return false;
    if (factor % WORKSPACE_ALIGNMENT && !expr_is_constant(dynamic)) {
        dynamic = expr_binary(EXPR_CEILDIV, expr_times(dynamic, factor),
                              expr_constant(WORKSPACE_ALIGNMENT));
        factor = WORKSPACE_ALIGNMENT;
    }
    Section *section = section_for(self, expr_times(dynamic, WORKSPACE_ALIGNMENT));
    Interval *interval = NEW(Interval);
    Team *team = team_round(self->function, allocation);
    /* Workers are not in step, so a slot is taken for as long as the loop runs. */
    interval->life = team ? span_of(&self->timeline, team->loop) : life_of(self, allocation, usage);
    interval->size =
        ints_product(INTS(ceil_div(factor, WORKSPACE_ALIGNMENT), team ? team->slots : 1));
    PUSH(section->intervals, interval);
    PUSH(section->allocations, allocation);
    return true;
}

static void place_on_heap(Op *allocation, const char *reason)
{
    note(allocation->location, "allocated on the heap: %s", reason);
    if (allocation->kind == MEMREF_ALLOC)
        return;
    Op *alloc = build(builder_before(allocation), MEMREF_ALLOC, op_operands(allocation),
                      TYPES(result(allocation, 0)->type), allocation->attrs);
    replace_op(allocation, op_results(alloc));
}

/* Why it must be on the heap, or NULL once it has another place. */
static const char *place(Planner *self, Op *allocation, Usage usage)
{
    Type *type = result(allocation, 0)->type;
    const Function *function = self->function;
    bool dies_with_function =
        allocation->kind == MEMREF_ALLOCA && allocation->block == op_body(function->prepared.op);
    if (usage.escapes && !dies_with_function)
        return "it is passed on to where its uses cannot be followed";
    if (type->layout || type->memory_space || alignment_of(allocation) > WORKSPACE_ALIGNMENT)
        return "it has its own layout, memory space or alignment";
    if (place_on_stack(self, allocation))
        return NULL;
    if (function->is_recursive || function->is_query)
        return "its function can have no workspace";
    return place_in_workspace(self, allocation, usage) ? NULL : "its size depends on data";
}

static void view_section(const Planner *self, const Section *section, Value *workspace, Expr *start)
{
    for (int i = 0; i < section->allocations.count; i++) {
        Op *allocation = section->allocations.at[i];
        Builder *at = builder_before(allocation);
        const Interval *interval = section->intervals.at[i];
        Expr *offset = expr_add(start, expr_times(section->unit, interval->offset));
        Team *team = team_round(self->function, allocation);
        if (team) {
            Expr *slot = expr_times(section->unit, interval->size / team->slots);
            offset = expr_add(offset, expr_mul(slot, expr_value(team->worker)));
            team->uses_slots = true;
        }
        Values operands = VALUES(workspace, build_index(at, offset));
        for (int j = 0; j < allocation->num_operands; j++)
            PUSH(operands, operand(allocation, j));
        Op *view = build(at, MEMREF_VIEW, operands, TYPES(result(allocation, 0)->type), NULL);
        replace_op(allocation, op_results(view));
    }
}

static void note_section(const Planner *self, const Section *section, int64_t units)
{
    if (!self->function->entry || !expr_is_constant(section->unit))
        return;
    int64_t peak = peak_of_intervals(section->intervals.at, section->intervals.count);
    note(self->function->prepared.op->location,
         "%d buffers of static size share %" PRId64 " bytes of workspace; at most %" PRId64
         " are in use at once",
         section->intervals.count, units * section->unit->number, peak * section->unit->number);
}

/* Returns the size, or NULL if that overflows. */
static Expr *lay_out_sections(Planner *self, Value *workspace)
{
    Expr *end = expr_constant(0);
    for (int i = 0; i < self->sections.count; i++) {
        Section *section = self->sections.at[i];
        int64_t units = pack_intervals(section->intervals.at, section->intervals.count);
        if (units > INT64_MAX / (2 * WORKSPACE_ALIGNMENT))
            return NULL;
        note_section(self, section, units);
        view_section(self, section, workspace, end);
        end = expr_add(end, expr_times(section->unit, units));
        if (!expr_is_constant(end))
            end = expr_value(build_index(self->prologue.at, end));
    }
    return end;
}

static Type *workspace_type(int64_t bytes)
{
    return memref_type(INTS(bytes), integer_type(8));
}

static Expr *add_workspace(Planner *self)
{
    Op *op = self->function->prepared.op;
    Value *workspace = named(block_add_argument(op_body(op), workspace_type(0)), "workspace");
    Expr *size = lay_out_sections(self, workspace);
    if (size && expr_is_constant(size))
        workspace->type = workspace_type(size->number);
    update_signature(op, function_results(op_attr(op, "function_type")->type));
    self->function->prepared.has_workspace = true;
    return size;
}

static void place_allocations(Planner *self)
{
    Ops ops = ops_within(self->function->prepared.op);
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.at[i];
        if (op->kind != MEMREF_ALLOC && op->kind != MEMREF_ALLOCA)
            continue;
        Usage usage = usage_of(self->preparer, result(op, 0));
        const char *reason = place(self, op, usage);
        if (reason)
            place_on_heap(op, reason);
        for (int j = 0; !reason && j < usage.deallocs.count; j++)
            erase_op(usage.deallocs.at[j]);
    }
}

bool plan_memory(Preparer *preparer, Function *function)
{
    Op *op = function->prepared.op;
    /* The prologue ends at this op, which unlike the others is never moved or replaced. */
    Value *anchor = build_index(builder_at_start(op_body(op), op->location), expr_constant(0));
    Planner self = {.preparer = preparer,
                    .function = function,
                    .timeline = timeline_of(op),
                    .prologue = {.preparer = preparer, .at = builder_before(anchor->op)}};
    place_allocations(&self);
    Expr *size = self.sections.count ? add_workspace(&self) : expr_constant(0);
    map_clear(&self.timeline.spans);
    if (!size)
        return fail(
            preparer->error, op->location,
            "the buffers of this function do not fit in an address space; use smaller sizes");
    if (!function->entry && expr_is_constant(size))
        return true;
    Query query = make_size_query(preparer, function, "workspace_bytes",
                                  VALUES(build_index(self.prologue.at, size)));
    if (function->entry)
        function->entry->workspace_size = query;
    if (!expr_is_constant(size))
        function->workspace_size = query;
    return true;
}
