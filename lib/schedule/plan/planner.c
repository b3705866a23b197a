/* Running the steps of a plan, and naming their ops. */
#include "schedule/plan/planner.h"

#include <string.h>

#include "support/intern.h"
#include "transform/common/elements.h"

bool add_steps(Planner *self, const char *text, bool always)
{
    const Yaml *list = yaml_read(source_from_text("<plan>", text, strlen(text)), self->error);
    Schedule steps = {0};
    if (!list || (list->kind != YAML_NOTHING && !read_schedule(list, &steps, self->error)))
        return false;
    self->has_applied = false;
    for (int i = 0; i < steps.count; i++) {
        if (!run_step(&steps.at[i].call, self->module, self->error))
            return false;
        discard_unused_elements(self->module);
        self->has_applied |= steps.at[i].call.has_applied;
    }
    if (always || self->has_applied) {
        text_add(self->yaml, text);
        PUSH_ALL(*self->schedule, steps);
    }
    return true;
}

Candidates structured_ops(Op *module)
{
    Candidates all = {0};
    Map seen = {0};
    Ops ops = ops_within(module);
    for (int i = 0; i < ops.count; i++) {
        if (!has_trait(ops.at[i], STRUCTURED))
            continue;
        const char *name = intern_string(ops.at[i]->name);
        PUSH(all, (Candidate){ops.at[i], map_get_int(&seen, name)});
        map_put_int(&seen, name, LAST(all).position + 1);
    }
    return all;
}

const char *match_for(Candidate candidate)
{
    return formatted("op: %s, nth: %lld", candidate.op->name, (long long)candidate.position);
}
