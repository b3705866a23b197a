/*
 *   %t = generic ins(%a, %b) { a + b }
 *   %r = generic ins(%t) { max(t, 0) }    =>   %r = generic ins(%a, %b) { max(a + b, 0) }
 */
#include "analysis/groups.h"
#include "transform/common/build_index.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/fuse/fuse.h"

/* A body grows with each merge and is copied by the next, so a long chain is cut into parts. */
enum { MAX_BODY_OPS = 256 };

typedef struct {
    Values values;
    AffineMaps maps;
} Inputs;

/* The position of this input, which is added if it is new. */
static int add_input(Inputs *inputs, Value *value, AffineMap *map)
{
    for (int i = 0; i < inputs->values.count; i++)
        if (inputs->values.at[i] == value && inputs->maps.at[i] == map)
            return i;
    PUSH(inputs->values, value);
    PUSH(inputs->maps, map);
    return inputs->values.count - 1;
}

static bool bounds_every_loop(AffineMaps maps, int num_loops)
{
    LoopSet bounded = 0;
    for (int i = 0; i < maps.count; i++)
        for (int dim = 0; dim < maps.at[i]->count; dim++)
            if (maps.at[i]->results[dim]->kind == EXPR_DIM)
                bounded |= loops_in(maps.at[i]->results[dim]);
    return bounded == loop_bit(num_loops) - 1;
}

static int body_size(const Structured *s)
{
    int size = 0;
    FOR_OPS (op, s->body)
        size += op->num_regions ? MAX_BODY_OPS / 8 : 1;
    return size;
}

/* Copies a body to `at`, where `point` gives its loops in terms of those of the new op. */
static Values copy_body(Builder *at, const Structured *s, Values arguments, AffineMap *point)
{
    Values yielded = build_inlined(at, s->body, arguments);
    if (!index_ops_of(s).count || map_is_identity(point))
        return yielded;
    Op *yield = build(at, LINALG_YIELD, yielded, NO_TYPES, NULL);
    Ops old = index_ops_of(&(Structured){.body = at->block});
    Builder *top = builder_at_start(at->block, at->location);
    Exprs loops = ZEROED(Exprs, point->num_dims);
    for (int loop = 0; loop < loops.count; loop++)
        loops.at[loop] = expr_value(build_loop_index(top, loop));
    Exprs moved = map_apply(point, loops);
    for (int i = 0; i < old.count; i++)
        replace_op(old.at[i], VALUES(build_index(builder_before(old.at[i]),
                                                 moved.at[attr_int(op_attr(old.at[i], "dim"))])));
    yielded = op_operands(yield);
    erase_op(yield);
    return yielded;
}

typedef struct {
    Structured producer, consumer;
    Value *link;      /* the producer's result */
    AffineMap *read;  /* how the consumer reads it */
    AffineMap *point; /* from the consumer's loops to the producer's */
    Inputs inputs;
    Ints producer_slots, consumer_slots; /* per operand: its input in the new op, or -1 */
} Merge;

static Merge describe_merge(Op *consumer, int input)
{
    Merge m = {.consumer = structured_of(consumer), .link = operand(consumer, input)};
    m.producer = structured_of(m.link->op);
    m.read = m.consumer.maps.at[input];
    Ints written = map_dims(m.producer.maps.at[m.producer.num_inputs + m.link->index]);
    m.point = map_compose(projection_map(written.count, ints_inverse(written)), m.read);
    for (int i = 0; i < m.producer.maps.count; i++) {
        bool is_needed = i < m.producer.num_inputs || reads_operand(&m.producer, i);
        PUSH(m.producer_slots, is_needed ? add_input(&m.inputs, operand(m.producer.op, i),
                                                     map_compose(m.producer.maps.at[i], m.point))
                                         : -1);
    }
    for (int i = 0; i < m.consumer.num_inputs; i++) {
        bool is_link = operand(consumer, i) == m.link && m.consumer.maps.at[i] == m.read;
        PUSH(m.consumer_slots,
             is_link ? -1 : add_input(&m.inputs, operand(consumer, i), m.consumer.maps.at[i]));
    }
    return m;
}

static Values arguments_for(const Block *body, const Block *original, Ints slots, Value *otherwise)
{
    Values arguments = ZEROED(Values, slots.count);
    for (int i = 0; i < slots.count; i++) {
        arguments.at[i] = slots.at[i] < 0 ? otherwise : body->arguments.at[slots.at[i]];
        if (slots.at[i] >= 0)
            arguments.at[i]->name = original->arguments.at[i]->name;
    }
    return arguments;
}

static Op *build_merged(const Merge *m, AffineMaps maps)
{
    const Structured *consumer = &m->consumer;
    Values inits = operand_range(consumer->op, consumer->num_inputs, consumer->num_inits);
    Op *merged = build_generic(builder_before(consumer->op), m->inputs.values, inits, maps,
                               consumer->reductions);
    set_tag(merged, tag_of(consumer->op) ? tag_of(consumer->op) : tag_of(m->producer.op));
    Block *body = op_body(merged);
    Builder *at = builder_at_end(body, merged->location);
    Values produced = copy_body(
        at, &m->producer, arguments_for(body, m->producer.body, m->producer_slots, NULL), m->point);
    Ints slots = ints_copy(m->consumer_slots);
    for (int i = 0; i < inits.count; i++)
        PUSH(slots, m->inputs.values.count + i);
    Values yielded =
        build_inlined(at, consumer->body,
                      arguments_for(body, consumer->body, slots, produced.at[m->link->index]));
    build(at, LINALG_YIELD, yielded, NO_TYPES, NULL);
    return merged;
}

static bool repeats_no_work(const Merge *m, Diagnostic *why)
{
    Op *consumer = m->consumer.op, *producer = m->producer.op;
    /* A fill or a broadcast computes nothing, so there is nothing to repeat. */
    if (body_size(&m->producer) == 1 &&
        (m->producer.num_inputs != 1 || m->producer.maps.at[0]->count < m->producer.num_loops))
        return true;
    for (int i = 0; i < producer->num_results; i++)
        if (result(producer, i)->uses &&
            (result(producer, i) != m->link || sole_user(m->link) != consumer))
            return refuse(why, consumer, "the producer of its input has other users");
    FOR_USES (use, m->link)
        if (use->user == consumer &&
            (use_index(use) >= m->consumer.num_inputs ? reads_operand(&m->consumer, use_index(use))
                                                      : m->consumer_slots.at[use_index(use)] >= 0))
            return refuse(why, consumer, "it reads the producer's result in two ways");
    return map_is_permutation(m->read) ||
           refuse(why, consumer, "it reads each element of the producer more than once");
}

bool fuse_elementwise(Op *consumer, int input, bool may_recompute, Op **fused, Diagnostic *why)
{
    Op *producer = operand(consumer, input)->op;
    if (!producer || !has_trait(producer, STRUCTURED))
        return refuse(why, consumer, "input %d is not made by a structured op", input);
    if (!is_fusable(producer, why) || !is_fusable(consumer, why))
        return false;
    Structured made_by = structured_of(producer);
    if (!is_elementwise(&made_by))
        return refuse(why, consumer, "the producer of input %d is not elementwise", input);
    if (producer->block != consumer->block && !may_recompute)
        return refuse(why, consumer, "the producer of input %d is outside its loop", input);
    Merge m = describe_merge(consumer, input);
    if (!may_recompute && !repeats_no_work(&m, why))
        return false;
    if (body_size(&m.producer) + body_size(&m.consumer) > MAX_BODY_OPS)
        return refuse(why, consumer, "the merged body would have more than %d ops", MAX_BODY_OPS);
    AffineMaps maps = m.inputs.maps;
    for (int i = m.consumer.num_inputs; i < consumer->num_operands; i++)
        PUSH(maps, m.consumer.maps.at[i]);
    if (!bounds_every_loop(maps, m.consumer.num_loops))
        return refuse(why, consumer, "no operand would be left to give one of its loops an extent");

    build_size_checks(producer);
    build_size_checks(consumer);
    *fused = build_merged(&m, maps);
    replace_op(consumer, op_results(*fused));
    if (!op_has_uses(producer))
        erase_op(producer);
    return true;
}
