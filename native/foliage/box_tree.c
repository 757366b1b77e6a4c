#include "foliage/box_tree.h"

#include "base/memory.h"

enum {
    LEAF_SIZE = 4,
    FREE_DEPTH = 32, /* below it nodes are halved by count, which bounds the depth */
    MAX_DEPTH = FREE_DEPTH + 32
};

static mp_vec3 middle(const mp_bounds *bounds)
{
    return mp_vec3_mix(bounds->low, bounds->high, 0.5);
}

/* Splits the items along their widest axis. Moves those below the middle to the front, and returns
 * how many they are. */
static uint32_t partition(uint32_t *items, uint32_t count, const mp_bounds *boxes)
{
    mp_bounds middles = {middle(boxes + items[0]), middle(boxes + items[0])};
    for (uint32_t i = 1; i < count; i++) {
        middles = mp_bounds_with(middles, middle(boxes + items[i]));
    }
    mp_vec3 size = mp_vec3_subtract(middles.high, middles.low);
    mp_vec3 axis = size.y > size.z ? (mp_vec3){0, 1, 0} : (mp_vec3){0, 0, 1};
    if (size.x > mp_vec3_dot(size, axis)) {
        axis = (mp_vec3){1, 0, 0};
    }
    double border = mp_vec3_dot(middle(&middles), axis);
    uint32_t front = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t item = items[i];
        if (mp_vec3_dot(middle(boxes + item), axis) < border) {
            items[i] = items[front];
            items[front++] = item;
        }
    }
    return front;
}

/* Splits the nodes breadth first, so that children come after their parent. Returns the number of
 * nodes. */
static uint32_t split_nodes(mp_box_tree *tree, const mp_bounds *boxes)
{
    uint32_t total = 1, level_end = 1;
    for (uint32_t index = 0, depth = 0; index < total; index++) {
        if (index == level_end) {
            level_end = total;
            depth++;
        }
        uint32_t first = tree->nodes[index].first, count = tree->nodes[index].count;
        if (count > LEAF_SIZE) {
            uint32_t front = depth < FREE_DEPTH ? partition(tree->items + first, count, boxes) : 0;
            front = front == 0 || front == count ? count / 2 : front;
            tree->nodes[index] = (mp_box_node){.first = total};
            tree->nodes[total++] = (mp_box_node){.first = first, .count = front};
            tree->nodes[total++] = (mp_box_node){.first = first + front, .count = count - front};
        }
    }
    return total;
}

mp_bounds mp_bounds_union(mp_bounds a, const mp_bounds *b)
{
    return mp_bounds_with(mp_bounds_with(a, b->low), b->high);
}

mp_status mp_box_tree_build(mp_box_tree *tree, const mp_bounds *items, size_t count)
{
    tree->nodes = mp_allocate(2 * count, sizeof *tree->nodes);
    tree->items = mp_allocate(count, sizeof *tree->items);
    if (!tree->nodes || !tree->items) {
        return MP_OUT_OF_MEMORY;
    }
    for (uint32_t i = 0; i < count; i++) {
        tree->items[i] = i;
    }
    tree->nodes[0] = (mp_box_node){.count = (uint32_t)count};
    for (uint32_t index = split_nodes(tree, items); index-- > 0;) {
        mp_box_node *node = tree->nodes + index;
        if (node->count == 0) {
            const mp_box_node *children = tree->nodes + node->first;
            node->bounds = mp_bounds_union(children[0].bounds, &children[1].bounds);
        }
        for (uint32_t i = 0; i < node->count; i++) {
            const mp_bounds *item = items + tree->items[node->first + i];
            node->bounds = i ? mp_bounds_union(node->bounds, item) : *item;
        }
    }
    return MP_OK;
}

void mp_box_tree_free(mp_box_tree *tree)
{
    free(tree->nodes);
    free(tree->items);
    *tree = (mp_box_tree){0};
}

static double outside(double value, double low, double high)
{
    double below = low - value, above = value - high, most = below > above ? below : above;
    return most > 0 ? most : 0;
}

double mp_bounds_square_distance(const mp_bounds *bounds, mp_vec3 p)
{
    mp_vec3 low = bounds->low, high = bounds->high;
    mp_vec3 gap = {outside(p.x, low.x, high.x), outside(p.y, low.y, high.y),
                   outside(p.z, low.z, high.z)};
    return mp_vec3_dot(gap, gap);
}

typedef struct {
    const mp_box_node *node;
    double square_distance;
} waiting_node;

static waiting_node measure(const mp_box_node *node, mp_vec3 point)
{
    return (waiting_node){node, mp_bounds_square_distance(&node->bounds, point)};
}

void mp_box_tree_visit(const mp_box_tree *tree, mp_vec3 point, double reach, mp_box_visitor *visit,
                       void *context)
{
    waiting_node stack[MAX_DEPTH + 2];
    stack[0] = measure(tree->nodes, point);
    for (size_t size = 1; size > 0 && reach >= 0;) {
        waiting_node next = stack[--size];
        if (next.square_distance > reach * reach) {
            continue;
        }
        if (next.node->count == 0) {
            waiting_node a = measure(tree->nodes + next.node->first, point);
            waiting_node b = measure(tree->nodes + next.node->first + 1, point);
            stack[size++] = a.square_distance < b.square_distance ? b : a;
            stack[size++] = a.square_distance < b.square_distance ? a : b;
        }
        for (uint32_t i = 0; i < next.node->count && reach >= 0; i++) {
            reach = visit(context, tree->items[next.node->first + i], reach);
        }
    }
}
