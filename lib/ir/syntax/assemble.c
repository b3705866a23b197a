/* Collects the parts of the op being read, infers the types left unwritten, and makes the op. */
#include <string.h>

#include "ir/rewriter.h"
#include "ir/syntax/parser_state.h"

Assembly *begin_assembly(Parser *p)
{
    Assembly *outer = p->op;
    if (!outer->inner)
        outer->inner = NEW(Assembly);
    Assembly *op = p->op = outer->inner;
    for (int i = 0; op->row && i < op->row->num_groups; i++)
        op->values[i].count = op->types[i].count = 0;
    op->definitions.count = op->operands.count = op->results.count = op->attributes.count = 0;
    op->regions.count = op->successors.count = op->mentions.count = 0;
    op->typed = 0;
    op->has_results = false;
    op->outer = outer;
    return op;
}

void end_assembly(Parser *p)
{
    p->op = p->op->outer;
}

static int group_named(Parser *p, const char *name)
{
    int group = find_group(p->op->row, name);
    row_require(&(RowText){p->op->row->info, name}, group != NO_INDEX, "a group of this name");
    return group;
}

const char *assembled_name(Parser *p)
{
    return p->op->name;
}

void add_operand(Parser *p, const char *group, Value *value)
{
    add_operands(p, group, VALUES(value));
}

void add_operands(Parser *p, const char *group, Values values)
{
    Values *list = &p->op->values[group_named(p, group)];
    PUSH_ALL(*list, values);
}

void add_type(Parser *p, const char *group, Type *type)
{
    add_types(p, group, TYPES(type));
}

void add_types(Parser *p, const char *group, Types types)
{
    int index = group_named(p, group);
    p->op->typed |= 1U << index;
    PUSH_ALL(p->op->types[index], types);
}

void add_attribute(Parser *p, const char *name, Attr *value)
{
    if (value)
        PUSH(p->op->attributes, (NamedAttr){name, value});
}

Values assembled_operands(Parser *p, const char *group)
{
    Values values = p->op->values[group_named(p, group)];
    return (Values){values.at, values.count, 0};
}

Types assembled_types(Parser *p, const char *group)
{
    Types types = p->op->types[group_named(p, group)];
    return (Types){types.at, types.count, 0};
}

Attr *assembled_attribute(Parser *p, const char *name)
{
    for (int i = 0; i < p->op->attributes.count; i++)
        if (!strcmp(p->op->attributes.at[i].name, name))
            return p->op->attributes.at[i].value;
    return NULL;
}

void parse_attr_dict(Parser *p)
{
    if (peek(p, "{"))
        parse_entries(p, &p->op->attributes);
}

void parse_attr_dict_with_keyword(Parser *p)
{
    if (accept(p, "attributes"))
        parse_entries(p, &p->op->attributes);
}

static bool is_typed(const Assembly *op, int group)
{
    return op->typed >> group & 1;
}

static bool infer_types(Parser *p, int index, unsigned visiting);

static bool infer_from_values(Parser *p, int index)
{
    Assembly *op = p->op;
    Values values = op->values[index];
    for (int i = 0; i < values.count; i++)
        if (values.at[i]->type == p->unknown_type)
            return false;
    for (int i = 0; i < values.count; i++)
        PUSH(op->types[index], values.at[i]->type);
    return index < op->row->num_operand_groups;
}

/* How many types a group needs when they are all alike. */
static int member_count(const Assembly *op, int index)
{
    if (index < op->row->num_operand_groups)
        return op->values[index].count;
    if (op->row->groups[index].arity == SINGLE)
        return 1;
    int named = 0, first_result = op->row->num_operand_groups;
    for (int i = 0; i < op->definitions.count; i++)
        named += op->definitions.at[i].count;
    Span spans[MAX_GROUPS];
    bool fits = split_evenly(op->row->groups + first_result, op->row->num_groups - first_result,
                             named, spans);
    return fits ? spans[index - first_result].count : 0;
}

static bool infer_alike(Assembly *op, int index, Type *type)
{
    for (int i = type ? member_count(op, index) : 0; i > 0; i--)
        PUSH(op->types[index], type);
    return type != NULL;
}

static bool infer_from_relation(Parser *p, int index, unsigned visiting)
{
    Assembly *op = p->op;
    const Group *group = &op->row->groups[index];
    if (group->relation == RELATION_ATTRIBUTE) {
        Attr *attr = assembled_attribute(p, op->row->attributes.at[group->source].name);
        return infer_alike(op, index, attr ? attr->type : NULL);
    }
    if (group->relation < RELATION_SAME)
        return infer_alike(op, index, group->fixed);
    if (!infer_types(p, group->source, visiting))
        return false;
    Types source = op->types[group->source];
    if (op->row->groups[group->source].arity == SINGLE && group->relation != RELATION_TENSORS)
        return source.count && infer_alike(op, index, related_type(group, source.at[0]));
    for (int i = 0; i < source.count; i++) {
        Type *type = related_type(group, source.at[i]);
        if (group->relation != RELATION_TENSORS || is_tensor(type))
            PUSH(op->types[index], type);
    }
    return true;
}

static bool infer_from_dependents(Parser *p, int index, unsigned visiting)
{
    Assembly *op = p->op;
    for (int i = 0; i < op->row->num_groups; i++) {
        const Group *group = &op->row->groups[i];
        if (group->relation == RELATION_SAME && group->source == index &&
            infer_types(p, i, visiting) && op->types[i].count)
            return infer_alike(op, index, op->types[i].at[0]);
    }
    return false;
}

static bool infer_types(Parser *p, int index, unsigned visiting)
{
    if (is_typed(p->op, index) || visiting >> index & 1)
        return is_typed(p->op, index);
    visiting |= 1U << index;
    if (!infer_from_values(p, index) && !infer_from_relation(p, index, visiting) &&
        !infer_from_dependents(p, index, visiting))
        return false;
    p->op->typed |= 1U << index;
    return true;
}

static void add_segment_sizes(Parser *p)
{
    Assembly *op = p->op;
    int64_t sizes[MAX_GROUPS];
    for (int i = 0; i < op->row->num_operand_groups; i++)
        sizes[i] = op->values[i].count;
    for (int i = 0; i < op->attributes.count; i++)
        if (!strcmp(op->attributes.at[i].name, "operandSegmentSizes"))
            op->attributes.at[i].value = NULL;
    add_attribute(p, "operandSegmentSizes",
                  dense_array_attr(32, (Ints){sizes, op->row->num_operand_groups, 0}));
}

void gather_groups(Parser *p)
{
    Assembly *op = p->op;
    const Row *row = op->row;
    for (int i = 0; i < row->num_operand_groups; i++) {
        if (is_typed(op, i))
            resolve_all(p, op->values[i], op->types[i]);
        PUSH_ALL(op->operands, op->values[i]);
    }
    for (int i = row->num_operand_groups; !op->has_results && i < row->num_groups; i++) {
        if (!infer_types(p, i, 0) && row->groups[i].arity == SINGLE)
            syntax_error(p, op->location, "'%s' has no type for its result: check %s", op->name,
                         row->groups[i].source_name
                             ? formatted("its '%s'", row->groups[i].source_name)
                             : "its syntax");
        PUSH_ALL(op->results, op->types[i]);
    }
    if (row->has_segments)
        add_segment_sizes(p);
    while (op->regions.count < row->info->regions)
        add_region(p);
}

static Attr *assembled_dictionary(Parser *p)
{
    Assembly *op = p->op;
    for (int i = 0; i < op->attributes.count; i++) {
        NamedAttr *entry = &op->attributes.at[i];
        const AttrSpec *spec = find_attr_spec(op->row, entry->name);
        if (spec && entry->value)
            entry->value = spec_canonical(spec, entry->value);
    }
    return checked_dictionary(p, op->location, op->attributes.at, op->attributes.count);
}

Op *create_assembled(Parser *p)
{
    Assembly *parts = p->op;
    const OpInfo *info = parts->row->info;
    if (parts->regions.count > MAX_BRANCHES || parts->successors.count > MAX_BRANCHES)
        syntax_error(p, parts->location, "an op can have at most %d regions or successors",
                     MAX_BRANCHES);
    Attr *attrs = parts->attributes.count ? assembled_dictionary(p) : NULL;
    Op *op = op_create(info->kind, parts->location, parts->operands, parts->results, attrs);
    op->info = info;
    op->name = info->names ? parts->name : info->name;
    if (op->num_regions != parts->regions.count)
        op_set_region_count(op, parts->regions.count);
    for (int i = 0; i < op->num_regions; i++)
        move_region(parts->regions.at[i], &op->regions[i]);
    if (parts->successors.count)
        op_set_successors(op, parts->successors.at, parts->successors.count);
    return op;
}
