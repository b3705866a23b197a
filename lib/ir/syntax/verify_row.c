/* Checks an op against what its row declares, so that hooks can rely on that. */
#include "ir/syntax/row.h"

typedef struct {
    const Op *op;
    const Row *row;
    Span spans[MAX_GROUPS];
    Diagnostic *error;
} Check;

static Type *member_type(const Check *check, int group, int member)
{
    int index = check->spans[group].start + member;
    return group < check->row->num_operand_groups ? operand(check->op, index)->type
                                                  : result(check->op, index)->type;
}

static const char *role(const Check *check, int group)
{
    return formatted("%s '%s'", group < check->row->num_operand_groups ? "operand" : "result",
                     check->row->groups[group].name);
}

static const char *groups_text(const Row *row, int start, int end)
{
    static const char *const marks[] = {[SINGLE] = "", [OPTIONAL] = "?", [VARIADIC] = "..."};
    Text text = {0};
    for (int i = start; i < end; i++)
        text_printf(&text, "%s%s%s", i > start ? ", " : "", row->groups[i].name,
                    marks[row->groups[i].arity]);
    return text_finish(&text);
}

static bool check_groups(Check *check)
{
    const Op *op = check->op;
    const Row *row = check->row;
    Diagnostic *error = check->error;
    REQUIRE(locate_groups(row, op, check->spans),
            "takes (%s) and gives (%s), which does not fit %d operands and %d results%s",
            groups_text(row, 0, row->num_operand_groups),
            groups_text(row, row->num_operand_groups, row->num_groups), op->num_operands,
            op->num_results, row->has_segments ? " with these operandSegmentSizes" : "");
    for (int i = 0; i < row->num_groups; i++)
        for (int j = 0; row->groups[i].patterns.count && j < check->spans[i].count; j++)
            REQUIRE(class_accepts(&row->groups[i], member_type(check, i, j)),
                    "needs %s to be %s, not %s", role(check, i), row->groups[i].class_text,
                    type_text(member_type(check, i, j)));
    return true;
}

static bool check_attributes(const Check *check, bool require_all)
{
    const Op *op = check->op;
    Diagnostic *error = check->error;
    for (int i = 0; i < check->row->attributes.count; i++) {
        const AttrSpec *spec = &check->row->attributes.at[i];
        Attr *attr = op->attrs ? op_attr(op, spec->name) : NULL;
        REQUIRE(attr || spec->optional || !require_all, "needs the attribute '%s', %s", spec->name,
                spec_description(spec));
        REQUIRE(!attr || spec_accepts(spec, attr), "needs the attribute '%s' to be %s, not %.200s",
                spec->name, spec_description(spec), attr_text(attr));
    }
    return true;
}

static bool check_tensors_relation(const Check *check, int index)
{
    const Op *op = check->op;
    Diagnostic *error = check->error;
    const Group *group = &check->row->groups[index];
    int matched = 0;
    for (int i = 0; i < check->spans[group->source].count; i++) {
        Type *type = member_type(check, group->source, i);
        if (!is_tensor(type))
            continue;
        REQUIRE(matched < check->spans[index].count && member_type(check, index, matched) == type,
                "needs a result of type %s for that tensor in '%s'", type_text(type),
                group->source_name);
        matched++;
    }
    REQUIRE(matched == check->spans[index].count, "has %d results for the %d tensors in '%s'",
            check->spans[index].count, matched, group->source_name);
    return true;
}

/* NULL if the relation's source is absent. */
static Type *expected_type(const Check *check, const Group *group, int member)
{
    if (group->relation == RELATION_FIXED)
        return group->fixed;
    if (group->relation == RELATION_ATTRIBUTE) {
        Attr *attr = op_attr(check->op, check->row->attributes.at[group->source].name);
        return attr ? attr->type : NULL;
    }
    int count = check->spans[group->source].count;
    return count
               ? related_type(group, member_type(check, group->source, member < count ? member : 0))
               : NULL;
}

static bool check_relation(const Check *check, int index)
{
    const Op *op = check->op;
    Diagnostic *error = check->error;
    const Group *group = &check->row->groups[index];
    int count = check->spans[index].count;
    if (group->relation == RELATION_TENSORS)
        return check_tensors_relation(check, index);
    if (group->relation >= RELATION_SAME && group->arity == VARIADIC &&
        check->row->groups[group->source].arity == VARIADIC)
        REQUIRE(count == check->spans[group->source].count, "has %d of '%s' for %d of '%s'", count,
                group->name, check->spans[group->source].count, group->source_name);
    for (int i = 0; i < count; i++) {
        Type *expected = expected_type(check, group, i), *found = member_type(check, index, i);
        REQUIRE(!expected || found == expected, "needs %s to be %s%s, not %s", role(check, index),
                type_text(expected),
                group->fixed ? "" : formatted(" to match '%s'", group->source_name),
                type_text(found));
    }
    return true;
}

static bool check_mixed(const Check *check, const Element *list)
{
    const Op *op = check->op;
    Diagnostic *error = check->error;
    Ints constants = attr_ints(op_attr(op, list->attribute->name));
    int dynamic = 0;
    for (int i = 0; i < constants.count; i++)
        dynamic += constants.at[i] == DYNAMIC;
    REQUIRE(dynamic == check->spans[list->group].count,
            "has %d dynamic entries in '%s', but %d operands for them", dynamic,
            list->attribute->name, check->spans[list->group].count);
    return true;
}

static bool check_count(const Check *check, const char *what, int found, int expected, bool or_more)
{
    return found == expected || (or_more && found > expected) ||
           op_error(check->op, check->error, "needs %s%d %s, not %d", or_more ? "at least " : "",
                    expected, what, found);
}

bool verify_groups_and_kinds(const Op *op, Diagnostic *error)
{
    Check check = {.op = op, .row = row_of(op->info), .error = error};
    return check_groups(&check) && check_attributes(&check, false);
}

bool verify_attributes(const Op *op, Diagnostic *error)
{
    return check_attributes(&(Check){.op = op, .row = row_of(op->info), .error = error}, true);
}

bool verify_row(const Op *op, Diagnostic *error)
{
    const OpInfo *info = op->info;
    Check check = {.op = op, .row = row_of(info), .error = error};
    if (!check_groups(&check) || !check_attributes(&check, true))
        return false;
    for (int i = 0; i < check.row->num_groups; i++)
        if (check.row->groups[i].relation != RELATION_NONE && !check_relation(&check, i))
            return false;
    for (int i = 0; i < check.row->mixed_lists.count; i++)
        if (!check_mixed(&check, check.row->mixed_lists.at[i]))
            return false;
    return check_count(&check, "regions", op->num_regions, info->regions, info->more_regions) &&
           check_count(&check, "successors", op->num_successors, info->successors,
                       info->more_successors);
}
