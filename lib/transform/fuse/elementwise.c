/*
 *   %t = generic ins(%a, %b) { a + b }
 *   %r = generic ins(%t) { max(t, 0) }    =>   %r = generic ins(%a, %b) { max(a + b, 0) }
 */
#include "analysis/effects.h"
#include "analysis/groups.h"
#include "transform/common/size_checks.h"
#include "transform/common/tags.h"
#include "transform/fuse/body.h"
#include "transform/fuse/conditions.h"

/* A body grows with each merge and is walked by the next, so a long chain is cut into parts. */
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

/* Then its body is moved: copying it at each link of a chain would fill the arena. */
static bool replaces_producer(const Merge *m)
{
    const Op *producer = m->producer.op, *consumer = m->consumer.op;
    for (int i = 0; i < consumer->num_operands; i++)
        if (operand(consumer, i) == m->link &&
            (i >= m->consumer.num_inputs || m->consumer_slots.at[i] >= 0))
            return false;
    return producer->kind == LINALG_GENERIC && producer->num_results == 1 && is_pure(producer) &&
           sole_user(m->link) == consumer;
}

static Op *build_merged(const Merge *m, AffineMaps maps)
{
    const Structured *consumer = &m->consumer;
    Values inits = operand_range(consumer->op, consumer->num_inputs, consumer->num_inits);
    bool is_replaced = replaces_producer(m);
    Op *merged = build_generic(builder_before(consumer->op), m->inputs.values, inits, maps,
                               consumer->reductions);
    set_tag(merged, tag_of(consumer->op) ? tag_of(consumer->op) : tag_of(m->producer.op));
    Block *body = op_body(merged);
    Builder *at = builder_at_end(body, merged->location);
    Values produced = (is_replaced ? take_body : copy_body)(
        at, &m->producer, arguments_for(body, m->producer.body, m->producer_slots, NULL),
        map_results(m->point), consumer->num_loops);
    Ints slots = ints_copy(m->consumer_slots);
    for (int i = 0; i < inits.count; i++)
        PUSH(slots, m->inputs.values.count + i);
    Values yielded =
        build_inlined(at, consumer->body,
                      arguments_for(body, consumer->body, slots, produced.at[m->link->index]));
    build(at, LINALG_YIELD, yielded, NO_TYPES, NULL);
    return merged;
}

static bool is_only_user(const Merge *m, Diagnostic *why)
{
    Op *consumer = m->consumer.op, *producer = m->producer.op;
    if (producer->block != consumer->block)
        return refuse(why, consumer,
                      "the producer of its input is outside its loop; give --multi-use to compute "
                      "it on every trip");
    for (int i = 0; i < producer->num_results; i++)
        if (is_read(result(producer, i)) && sole_user(result(producer, i)) != consumer)
            return refuse(
                why, consumer,
                "the producer of its input has other users; give --multi-use to compute it again");
    return true;
}

static bool repeats_no_work(const Merge *m, Diagnostic *why)
{
    for (int i = 0; i < m->consumer.maps.count; i++) {
        Value *value = operand(m->consumer.op, i);
        bool stays = i < m->consumer.num_inputs ? m->consumer_slots.at[i] >= 0
                                                : reads_operand(&m->consumer, i);
        if (value->op == m->producer.op && stays)
            return refuse(why, m->consumer.op, "it reads the producer's results in two ways");
    }
    return map_is_permutation(m->read) ||
           refuse(why, m->consumer.op, "it reads each element of the producer more than once");
}

/* A product can take a matrix that is merely repeated along a batch: its rows stay its rows. */
static bool keeps_product_fast(const Merge *m)
{
    const Structured *producer = &m->producer;
    if (!is_broadcast(producer) || producer->num_inputs != 1 || producer->num_inits != 1)
        return false;
    AffineMap *source = producer->maps.at[0];
    return source->count >= 2 && map_is_minor_identity(source) &&
           map_is_identity(producer->maps.at[1]);
}

/* Converting again costs less than writing the wide elements and reading them back. */
static bool only_widens(const Merge *m)
{
    const Block *body = m->producer.body;
    return body->first->next == body->last && body->first->kind == ARITH_EXTF &&
           map_is_permutation(m->read);
}

/* Comparing again costs less than packing the answers into memory and unpacking them. */
static bool only_compares(const Merge *m)
{
    const Block *body = m->producer.body;
    return body->first->next == body->last && body->first->kind == ARITH_CMPF &&
           m->producer.num_inputs == 1;
}

/* The input of full rank that just one op of the body reads, to yield a sum; or NULL. */
static Value *shifted_input(const Structured *s)
{
    Value *shifted = NULL;
    Op *shift = operand(s->body->last, 0)->op;
    if (s->num_inits != 1 || !shift || (shift->kind != ARITH_ADDF && shift->kind != ARITH_SUBF))
        return NULL;
    for (int i = 0; i < s->maps.count; i++) {
        if (s->maps.at[i]->count < s->num_loops || !reads_operand(s, i))
            continue;
        if (shifted || s->maps.at[i] != LAST(s->maps) ||
            sole_user(s->body->arguments.at[i]) != shift)
            return NULL;
        shifted = operand(s->op, i);
    }
    return shifted;
}

/* As in x - mean: subtracting again costs less than storing, if x is in memory anyway. */
static bool only_shifts(const Merge *m)
{
    enum { MAX_OPS = 8, MAX_USES = 3 };
    Value *shifted = shifted_input(&m->producer);
    if (!shifted || sole_user(shifted) || body_cost(&m->producer) > MAX_OPS)
        return false;
    int uses = 0;
    FOR_USES (use, m->link) {
        if (++uses > MAX_USES || !has_trait(use->user, STRUCTURED))
            return false;
        Structured user = structured_of(use->user);
        if (is_product(&user) || use_index(use) >= user.num_inputs ||
            !map_is_identity(user.maps.at[use_index(use)]))
            return false;
    }
    return true;
}

static bool is_wanted(const Merge *m, const Fusion *fusion, Diagnostic *why)
{
    if (fusion->must_pay && is_product(&m->consumer) && !keeps_product_fast(m))
        return refuse(why, m->consumer.op, "the product would vectorize worse");
    if (fusion->multi_use ||
        (fusion->must_pay && (is_broadcast(&m->producer) || only_widens(m) || only_shifts(m)) &&
         m->producer.op->block == m->consumer.op->block))
        return true;
    return is_only_user(m, why) &&
           (!fusion->must_pay || only_compares(m) || repeats_no_work(m, why));
}

/* Two maps may cancel, as reversals do, and a plain loop must span all of the dim it indexes. */
static bool keeps_extents(const Merge *m)
{
    Exprs extents = loop_extents(&m->consumer);
    for (int i = 0; i < m->producer_slots.count; i++) {
        int64_t slot = m->producer_slots.at[i];
        Ints loops = slot < 0 ? (Ints){0} : map_dims(m->inputs.maps.at[slot]);
        for (int dim = 0; dim < loops.count; dim++) {
            Expr *own = m->producer.maps.at[i]->results[dim];
            bool was_plain =
                own->kind == EXPR_DIM && m->point->results[own->number]->kind == EXPR_DIM;
            if (loops.at[dim] >= 0 && !was_plain &&
                extent_of(m->inputs.values.at[slot], dim) != extents.at[loops.at[dim]])
                return false;
        }
    }
    return true;
}

static bool has_elementwise_producer(Op *consumer, int input, Diagnostic *why)
{
    Op *producer = operand(consumer, input)->op;
    if (input >= input_count(consumer) || !producer || !has_trait(producer, STRUCTURED))
        return false;
    Structured made_by = structured_of(producer);
    if (!is_elementwise(&made_by))
        return refuse(why, consumer, "the producer of input %d is not elementwise", input);
    return is_fusable(producer, why) && is_fusable(consumer, why);
}

bool merge_producer(Op **op, int index, const Fusion *fusion, Diagnostic *why)
{
    Op *consumer = *op, *producer = operand(consumer, index)->op;
    if (!has_elementwise_producer(consumer, index, why))
        return false;
    Merge m = describe_merge(consumer, index);
    if (!is_wanted(&m, fusion, why))
        return false;
    if (body_cost(&m.producer) + body_cost(&m.consumer) + m.inputs.values.count > MAX_BODY_OPS)
        return refuse(why, consumer, "the merged body would have more than %d ops", MAX_BODY_OPS);
    AffineMaps maps = m.inputs.maps;
    for (int i = m.consumer.num_inputs; i < consumer->num_operands; i++)
        PUSH(maps, m.consumer.maps.at[i]);
    if (!bounds_every_loop(maps, m.consumer.num_loops) || !keeps_extents(&m))
        return refuse(why, consumer, "no operand would be left to give one of its loops an extent");

    build_size_checks(producer);
    build_size_checks(consumer);
    *op = build_merged(&m, maps);
    replace_op(consumer, op_results(*op));
    erase_if_unused(producer);
    return true;
}
