/* The Winograd transforms: the op's recipe, followed once per patch. */
#include "dialect/linalg/winograd.h"
#include "run/interpret/machine.h"

typedef struct {
    Winograd w;
    Recipe recipe;
    Bits *slots;
} Transform;

static const Transform *transform_of(Instruction *in)
{
    if (in->cache)
        return in->cache;
    Transform *t = in->cache = NEW(Transform);
    t->w = winograd_of(in->op);
    t->recipe = winograd_recipe(in->op);
    t->slots = NEW_ARRAY(Bits, t->recipe.num_sources + t->recipe.num_inits + t->recipe.steps.count);
    return t;
}

/* Rows and columns that no tile reads may follow an input. */
static void check_sizes(Machine *m, const Op *op, const Winograd *w, const Array *plain,
                        const Array *transformed)
{
    for (int dim = 0; dim < PLAIN_RANK; dim++) {
        int side = dim - 1;
        bool is_side = side >= 0 && side < WINOGRAD_SIDES;
        if (is_side && op->kind == LINALG_WINOGRAD_FILTER)
            continue;
        int64_t size = evaluate_expr(m, w->corner->results[dim], transformed->sizes, NULL);
        bool fits = is_side && op->kind == LINALG_WINOGRAD_INPUT
                        ? plain->sizes[dim] >= size + w->plain_size[side] - w->step[side]
                        : plain->sizes[dim] == size;
        if (!fits)
            trap(m, "inconsistent sizes: %s does not transform to %s",
                 shape_text(array_sizes(plain)), shape_text(array_sizes(transformed)));
    }
}

typedef struct {
    const Array *array;
    int64_t corner;
    const int64_t *strides; /* of its rows and columns */
    int width;
} Patch;

static int64_t distance_in(Patch patch, int element)
{
    return patch.corner + element / patch.width * patch.strides[0] +
           element % patch.width * patch.strides[1];
}

static void run_patch(const Transform *t, Patch source, Patch init)
{
    const Recipe *recipe = &t->recipe;
    Bits *next = t->slots;
    for (int i = 0; i < recipe->num_sources; i++)
        *next++ = array_get(source.array, distance_in(source, i));
    for (int i = 0; i < recipe->num_inits; i++)
        *next++ = array_get(init.array, distance_in(init, i));
    follow_recipe(recipe, init.array->element, t->slots);
    for (int i = 0; i < recipe->num_inits; i++)
        array_set(init.array, distance_in(init, i), t->slots[recipe->results.at[i]]);
}

void run_winograd(Machine *m, Instruction *in)
{
    const Transform *t = transform_of(in);
    const Winograd *w = &t->w;
    const Array *arrays[2] = {readable(m, array_operand(m, in, 0))};
    arrays[1] = destination(m, in, 1, 0);
    const Array *plain = arrays[w->plain], *transformed = arrays[w->transformed];
    check_sizes(m, in->op, w, plain, transformed);
    Array corners = *transformed;
    corners.sizes[0] = corners.sizes[1] = 1;
    FOR_POSITIONS (position, array_sizes(&corners)) {
        spend_steps(m, t->recipe.steps.count);
        int64_t corner[PLAIN_RANK];
        for (int dim = 0; dim < PLAIN_RANK; dim++)
            corner[dim] = evaluate_expr(m, w->corner->results[dim], position, NULL);
        Patch patches[2];
        patches[w->plain] =
            (Patch){plain, array_distance(plain, corner), plain->strides + 1, w->plain_size[1]};
        patches[w->transformed] = (Patch){transformed, array_distance(transformed, position),
                                          transformed->strides, w->transformed_size[1]};
        run_patch(t, patches[0], patches[1]);
    }
}
