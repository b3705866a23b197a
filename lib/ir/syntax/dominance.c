/* Dominator trees by the simple algorithm of Lengauer and Tarjan, without recursion. */
#include "ir/syntax/dominance.h"

typedef struct Node Node;
typedef VEC(Node *) Nodes;

struct Node {
    const Block *block;
    int position;      /* in the text */
    int visited_edges; /* while searching */
    int preorder;      /* from 1; 0 if never reached */
    Nodes predecessors;
    Node *parent, *semidominator, *dominator;
    Node *ancestor, *least; /* a link of the forest, and the least semidominated node along it */
    Node *bucket, *next_in_bucket;
    int first, size, taken; /* its subtree is an interval of the dominator tree's preorder */
};

static Nodes preorder_from(const Map *dominance, Node *entry)
{
    Nodes order = {0};
    PUSH(order, entry);
    entry->preorder = 1;
    for (Node *node = entry; node;) {
        const Op *branch = node->block->last;
        if (!branch || node->visited_edges == branch->num_successors) {
            node = node->parent;
            continue;
        }
        Node *next = map_get(dominance, branch->successors[node->visited_edges++]);
        PUSH(next->predecessors, node);
        if (next->preorder)
            continue;
        PUSH(order, next);
        next->preorder = order.count;
        next->parent = node;
        node = next;
    }
    return order;
}

static bool has_earlier_semidominator(const Node *a, const Node *b)
{
    return a->semidominator->preorder < b->semidominator->preorder;
}

/* The node with the earliest semidominator on the way to the root of the forest. */
static Node *evaluate(Node *node, Nodes *path)
{
    for (Node *above = node; above->ancestor && above->ancestor->ancestor; above = above->ancestor)
        PUSH(*path, above);
    while (path->count) {
        Node *below = path->at[--path->count];
        if (has_earlier_semidominator(below->ancestor->least, below->least))
            below->least = below->ancestor->least;
        below->ancestor = below->ancestor->ancestor;
    }
    return node->least;
}

static void find_semidominator(Node *node, Nodes *path)
{
    for (int i = 0; i < node->predecessors.count; i++) {
        Node *least = evaluate(node->predecessors.at[i], path);
        if (has_earlier_semidominator(least, node))
            node->semidominator = least->semidominator;
    }
    node->next_in_bucket = node->semidominator->bucket;
    node->semidominator->bucket = node;
    node->ancestor = node->parent;
}

static void find_dominators(Nodes order)
{
    Nodes path = {0};
    for (int i = order.count - 1; i > 0; i--) {
        Node *parent = order.at[i]->parent;
        find_semidominator(order.at[i], &path);
        for (Node *node = parent->bucket; node; node = node->next_in_bucket) {
            Node *least = evaluate(node, &path);
            node->dominator = has_earlier_semidominator(least, node) ? least : parent;
        }
        parent->bucket = NULL;
    }
    for (int i = 1; i < order.count; i++)
        if (order.at[i]->dominator != order.at[i]->semidominator)
            order.at[i]->dominator = order.at[i]->dominator->dominator;
}

static void number_tree(Nodes order)
{
    for (int i = order.count - 1; i > 0; i--)
        order.at[i]->dominator->size += ++order.at[i]->size;
    order.at[0]->size++;
    for (int i = 1; i < order.count; i++) {
        Node *node = order.at[i], *dominator = node->dominator;
        node->first = dominator->first + 1 + dominator->taken;
        dominator->taken += node->size;
    }
}

void compute_dominance(Map *dominance, const Region *region)
{
    int position = 0;
    FOR_BLOCKS (block, region) {
        Node *node = NEW(Node);
        *node =
            (Node){.block = block, .position = position++, .semidominator = node, .least = node};
        map_put(dominance, block, node);
    }
    Nodes order = preorder_from(dominance, map_get(dominance, region->first));
    find_dominators(order);
    number_tree(order);
}

bool block_dominates(const Map *dominance, const Block *a, const Block *b)
{
    const Node *above = map_get(dominance, a), *below = map_get(dominance, b);
    if (!below->preorder)
        return above->preorder || above->position < below->position;
    return above->first <= below->first && below->first < above->first + above->size;
}
