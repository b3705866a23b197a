/*
 * A program of your own on libir: lists each structured op with its number of loops.
 *
 *     cc count-ops.c -o count-ops $(pkg-config --cflags --libs ir)
 */
#include <stdio.h>

#include "dialect/linalg/structured.h"
#include "ir/syntax.h"

int main(int argc, char **argv)
{
    Diagnostic error = {0};
    const Source *source = source_read(argc > 1 ? argv[1] : NULL, &error);
    Op *module = source ? read_module(source, &error) : NULL;
    if (!module) {
        Text message = {0};
        render_diagnostic(&message, &error, "error", "count-ops", true);
        fputs(text_finish(&message), stderr);
        return 1;
    }
    Ops ops = ops_within(module);
    for (int i = 0; i < ops.count; i++)
        if (has_trait(ops.at[i], STRUCTURED))
            printf("%s: %d loops\n", ops.at[i]->name, structured_of(ops.at[i]).num_loops);
    return 0;
}
