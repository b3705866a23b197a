#include "schedule/script/positions.h"

#include "schedule/script/reader.h"

void read_positions(Reader *reader, ScriptOp *op)
{
    Parser *p = reader->p;
    Ints positions = {0};
    expect(p, "[");
    if (accept(p, "all")) {
        set_script_attr(op, "is_all", unit_attr());
    } else if (accept(p, "except")) {
        set_script_attr(op, "is_inverted", unit_attr());
        FOR_LIST (p, "(", ")")
            PUSH(positions, parse_integer(p));
    } else {
        do
            PUSH(positions, parse_integer(p));
        while (accept(p, ","));
    }
    expect(p, "]");
    set_script_attr(op, "raw_position_list", dense_array_attr(64, positions));
}

bool listed_positions(Call *call, int count, Ints *positions)
{
    const ScriptOp *op = call->op;
    Ints listed =
        script_ints(op, script_attr(op, "raw_dim_list") ? "raw_dim_list" : "raw_position_list");
    for (int i = 0; i < listed.count; i++) {
        int64_t written = listed.at[i];
        listed.at[i] += written < 0 ? count : 0;
        if (listed.at[i] < 0 || listed.at[i] >= count || ints_find(listed, listed.at[i]) < i)
            return refuse(call->why, call->target,
                          "position %lld is repeated, or not among the %d that it has",
                          (long long)written, count);
    }
    bool is_inverted = script_flag(op, "is_inverted") || script_flag(op, "is_all");
    *positions = is_inverted ? (Ints){0} : listed;
    for (int i = 0; is_inverted && i < count; i++)
        if (ints_find(listed, i) < 0)
            PUSH(*positions, i);
    return true;
}

Ops users_in_order(const Value *value)
{
    uint64_t is_user = fresh_mark();
    Ops users = {0};
    FOR_USES (use, value)
        use->user->mark = is_user;
    if (has_one_use(value))
        PUSH(users, value->uses->user);
    Ops scope =
        value->uses && !users.count ? ops_within(block_owner(value_block(value))) : (Ops){0};
    for (int i = 0; i < scope.count; i++)
        if (scope.at[i]->mark == is_user)
            PUSH(users, scope.at[i]);
    return users;
}
