/* Says which worker does which tiles. */
#include <string.h>

#include "analysis/bounds.h"
#include "transform/common/sizes.h"
#include "transform/tile/tile.h"
#include "transform/tile/tileable.h"

static const char *const method_names[] = {
    [SHARE_NONE] = "none", [SHARE_CYCLIC] = "cyclic", [SHARE_GE] = "ge", [SHARE_EQ] = "eq"};

/* -1 if there is none. */
static int method_named(const char *name)
{
    for (int method = 0; method < COUNT_OF(method_names); method++)
        if (!strcmp(name, method_names[method]))
            return method;
    return -1;
}

bool check_distribution(Distribution distribution, Diagnostic *error)
{
    for (int i = 0; i < distribution.distribute.count; i++)
        if (method_named(distribution.distribute.at[i]) < 0)
            return fail(error, NULL, "'distribute' takes cyclic, ge, eq or none, not '%s'",
                        distribution.distribute.at[i]);
    return distribution.proc_ids.count <= distribution.procs.count ||
           fail(error, NULL, "each of 'proc-ids' needs a number of workers in 'procs'");
}

static ShareMethod method_at(Distribution distribution, int position)
{
    if (position < distribution.distribute.count)
        return (ShareMethod)method_named(distribution.distribute.at[position]);
    if (distribution.distribute.count)
        return SHARE_NONE;
    if (position < distribution.procs.count)
        return distribution.method == SHARE_NONE ? SHARE_CYCLIC : distribution.method;
    return distribution.procs.count ? SHARE_NONE : distribution.method;
}

bool distribute_tiling(Op *op, Distribution distribution, Tiling *tiling, Diagnostic *why)
{
    int count = tiling->sizes.count;
    LoopSet sequential = tileable_of(op).sequential;
    Exprs procs, ids;
    if (!resolve_sizes(op, distribution.procs, count, 0, &procs, why) ||
        !resolve_sizes(op, distribution.proc_ids, count, 0, &ids, why))
        return false;
    tiling->shares = ZEROED(Shares, count);
    for (int i = 0, position = 0; i < count; i++) {
        int64_t loop = tiling->order.count ? tiling->order.at[i] : i;
        if (expr_is(tiling->sizes.at[loop], 0) || has_loop(sequential, loop))
            continue;
        tiling->shares.at[loop] = (Share){
            .method = method_at(distribution, position),
            .count = expr_is(procs.at[position], 0) ? NULL : procs.at[position],
            .id = position < distribution.proc_ids.count ? ids.at[position] : NULL,
        };
        position++;
    }
    return true;
}

void share_among_threads(Op *op, Exprs threads, Tiling *tiling)
{
    Exprs extents = tileable_of(op).extents;
    tiling->sizes = exprs_copy(tiling->sizes);
    tiling->shares = ZEROED(Shares, extents.count);
    for (int loop = 0; loop < extents.count; loop++) {
        Share *share = &tiling->shares.at[loop];
        Expr **size = &tiling->sizes.at[loop];
        if (!threads.count) {
            share->method = SHARE_EQ;
        } else if (!expr_is(threads.at[loop], 0)) {
            share->count = index_simplify(expr_max(threads.at[loop], expr_constant(1)));
            share->method = expr_is(*size, 0) ? SHARE_PADDED : SHARE_CYCLIC;
        }
        if (share->method == SHARE_PADDED)
            *size = expr_max(expr_binary(EXPR_CEILDIV, extents.at[loop], share->count),
                             expr_constant(1));
    }
}
