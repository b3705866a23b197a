/* Dominator trees by iterating to a fixed point in reverse postorder (Cooper, Harvey, Kennedy). */
#include "ir/syntax/dominance.h"

typedef struct Node Node;
typedef VEC(Node *) Nodes;

struct Node {
    const Block *block;
    int position;      /* in the text */
    int visited_edges; /* while searching */
    int postorder;     /* from 1; 0 if never reached */
    bool seen;
    Nodes predecessors;
    Node *dominator;
    int first, size, taken; /* its subtree is an interval of the tree's preorder */
};

static Nodes postorder_from(const Map *dominance, Node *entry)
{
    Nodes order = {0}, path = {0};
    entry->seen = true;
    PUSH(path, entry);
    while (path.count) {
        Node *node = LAST(path);
        const Op *branch = node->block->last;
        if (!branch || node->visited_edges == branch->num_successors) {
            PUSH(order, node);
            node->postorder = order.count;
            path.count--;
            continue;
        }
        Node *next = map_get(dominance, branch->successors[node->visited_edges++]);
        PUSH(next->predecessors, node);
        if (!next->seen)
            PUSH(path, next);
        next->seen = true;
    }
    return order;
}

static Node *common_dominator(Node *a, Node *b)
{
    while (a != b)
        if (a->postorder < b->postorder)
            a = a->dominator;
        else
            b = b->dominator;
    return a;
}

/* The last predecessor found is taken first: in a chain of early exits each step is then short. */
static bool improve_dominator(Node *node)
{
    Node *best = NULL, *before = node->dominator;
    for (int i = node->predecessors.count - 1; i >= 0; i--) {
        Node *predecessor = node->predecessors.at[i];
        if (predecessor->dominator)
            best = best ? common_dominator(best, predecessor) : predecessor;
    }
    node->dominator = best;
    return best != before;
}

static void number_tree(Nodes order)
{
    for (int i = 0; i < order.count - 1; i++)
        order.at[i]->dominator->size += ++order.at[i]->size;
    LAST(order)->size++;
    for (int i = order.count - 2; i >= 0; i--) {
        Node *node = order.at[i], *parent = node->dominator;
        node->first = parent->first + 1 + parent->taken;
        parent->taken += node->size;
    }
}

void compute_dominance(Map *dominance, const Region *region)
{
    int position = 0;
    FOR_BLOCKS (block, region) {
        Node *node = NEW(Node);
        *node = (Node){.block = block, .position = position++};
        map_put(dominance, block, node);
    }
    Node *entry = map_get(dominance, region->first);
    Nodes order = postorder_from(dominance, entry);
    entry->dominator = entry;
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = order.count - 2; i >= 0; i--)
            changed |= improve_dominator(order.at[i]);
    }
    number_tree(order);
}

bool block_dominates(const Map *dominance, const Block *a, const Block *b)
{
    const Node *above = map_get(dominance, a), *below = map_get(dominance, b);
    if (!below->postorder)
        return above->postorder || above->position < below->position;
    return above->first <= below->first && below->first < above->first + above->size;
}
