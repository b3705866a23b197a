#include "cli/complete.h"

#include <string.h>

#include "ir/syntax/row.h"
#include "target/description.h"

static void list_flags(Text *out, OptionGroups groups)
{
    for (int i = 0; i < groups.count; i++) {
        for (const Option *option = groups.at[i].table; option && option->field; option++) {
            text_printf(out, "--%s\n", option_key(option));
            if (option_is_flag(option) && (option->fallback || option->kind == OPTION_SWITCH))
                text_printf(out, "--no-%s\n", option_key(option));
        }
    }
}

static Strings values_of(const Option *option)
{
    if (!strcmp(option->field, "op"))
        return all_op_names();
    Strings values = {0};
    if (!strcmp(option->field, "target")) {
        values = stock_target_names();
        PUSH(values, "native");
    }
    for (int i = 0; option->choices && option->choices[i]; i++)
        PUSH(values, option->choices[i]);
    return values;
}

void list_completions(Text *out, OptionGroups groups, const char *before)
{
    if (!strcmp(before, "--"))
        list_flags(out, groups);
    const Option *option = strncmp(before, "--", 2) ? NULL : option_find(groups, before + 2, NULL);
    Strings values = option ? values_of(option) : (Strings){0};
    for (int i = 0; i < values.count; i++)
        text_printf(out, "%s\n", values.at[i]);
}
