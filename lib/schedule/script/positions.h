/* Choosing among an op's operands, results, loops or users. */
#pragma once

#include "schedule/script/binding.h"

/* The attributes of a list such as [0, -1], [all] or [except(1)]. */
#define POSITIONS "raw_position_list:ints raw_dim_list:ints is_inverted:flag is_all:flag"

void read_positions(Reader *reader, ScriptOp *op);
/* Which of `count` things of `call->target` the list means. */
bool listed_positions(Call *call, int count, Ints *positions);
/* Each op that uses `value`, once, in the order of the text. */
Ops users_in_order(const Value *value);
