// Atomics pass on knowledge: a graph whose nodes each say "this item, its subgroup and its group
// had got this far", which is far smaller than a vector clock per item. Each place holds one
// release for the device, one for each group and one for each subgroup.
#include "analyzer/interp/order.h"

enum {
    // Past this many nodes, two accesses count as ordered: silence is the lesser evil.
    MAX_SEARCH = 4096,
};

// Accesses before these times are covered.
typedef struct {
    uint32_t item[FENCED_COUNT], subgroup[FENCED_COUNT], group[FENCED_COUNT];
} Progress;

typedef struct {
    uint32_t item, first_of_group;
    Progress progress;
    uint32_t created;
    uint32_t mark;
    Knowledge parents[2];
    uint8_t unacquired; // IR_FENCE_* bits of the memory about which it passes nothing on
    bool falls_short;   // it orders nothing, and only tells why: a wider fence would have
} Node;

void knowledge_init(Machine *machine) {
    machine->knowledge = g_array_new(false, true, sizeof(Node));
    g_array_set_size(machine->knowledge, 1);
    machine->search_stack = g_array_new(false, false, sizeof(Knowledge));
    for (IrScope scope = 0; scope < SCOPE_COUNT; scope++)
        machine->released[scope] = g_hash_table_new(hash_key, NULL);
}

void knowledge_clear(Machine *machine) {
    g_array_unref(machine->knowledge);
    g_array_unref(machine->search_stack);
    for (IrScope scope = 0; scope < SCOPE_COUNT; scope++)
        g_hash_table_unref(machine->released[scope]);
}

static Node *node_at(const Machine *machine, Knowledge id) {
    return &g_array_index(machine->knowledge, Node, id);
}

static Knowledge add_node(Machine *machine, Node node) {
    node.created = machine->clock;
    g_array_append_val(machine->knowledge, node);
    machine->memory->used += sizeof node;
    return machine->knowledge->len - 1;
}

static Knowledge join(Machine *machine, Knowledge a, Knowledge b) {
    Knowledge older = MIN(a, b);
    Knowledge newer = MAX(a, b);
    const Node *node = node_at(machine, newer);
    if (older == 0 || older == newer ||
        (!node->unacquired && (node->parents[0] == older || node->parents[1] == older)))
        return newer;
    return add_node(machine, (Node){.parents = {older, newer}});
}

static Knowledge about(Machine *machine, Knowledge known, unsigned spaces) {
    uint8_t rest = IR_FENCE_ALL & ~spaces;
    return known == 0 || rest == 0
               ? known
               : add_node(machine, (Node){.parents = {known}, .unacquired = rest});
}

void knowledge_acquire(Machine *machine, uint32_t item, IrScope scope, unsigned spaces) {
    ItemKnowledge *own = &machine->group->order.known[item];
    for (IrScope within = SCOPE_SUBGROUP; within <= scope; within++) {
        if (own->seen[within] != 0 && (spaces & ~own->taken[within]))
            own->acquired = join(machine, own->acquired, about(machine, own->seen[within], spaces));
        own->taken[within] |= spaces;
    }
}

void knowledge_pool(Machine *machine, const IrItems *items, bool whole_group) {
    GroupOrder *order = &machine->group->order;
    Knowledge pooled = whole_group ? order->acquired : 0;
    Knowledge last = 0;
    FOR_EACH_ITEM (item, items) {
        if (order->known[item].acquired != last)
            pooled = join(machine, pooled, last = order->known[item].acquired);
    }
    FOR_EACH_ITEM (item, items)
        order->known[item].acquired = whole_group ? 0 : pooled;
    if (whole_group)
        order->acquired = pooled;
}

static Node node_of(const Machine *machine, uint32_t item) {
    return (Node){.item = machine->group->first_item + item,
                  .first_of_group = machine->group->first_item};
}

void knowledge_hand_over(Machine *machine, uint32_t item) {
    GroupOrder *order = &machine->group->order;
    for (Reach reach = REACH_GROUP; reach < REACH_COUNT; reach++) {
        const uint32_t *times = order->items[item].fences.time[reach];
        if (MAX(times[FENCED_GLOBAL], times[FENCED_IMAGE]) <=
            MAX(order->meeting_time, order->start_time))
            return;
        Node node = node_of(machine, item);
        memcpy(node.progress.item, times, sizeof node.progress.item);
        node.parents[0] = order->handed[reach];
        order->handed[reach] = add_node(machine, node);
    }
}

static void *key_within(const Machine *machine, uint64_t key, IrScope scope, uint32_t item) {
    uint32_t first = scope == SCOPE_SUBGROUP ? item - item % machine->launch->subgroup_size : 0;
    return GSIZE_TO_POINTER(
        scope == SCOPE_DEVICE ? key : key_with(key, machine->group->first_item + first));
}

static Knowledge released_at(const Machine *machine, uint64_t key, IrScope scope, uint32_t item) {
    GHashTable *released = machine->released[scope];
    return g_hash_table_size(released) == 0 ? 0
                                            : GPOINTER_TO_UINT(g_hash_table_lookup(
                                                  released, key_within(machine, key, scope, item)));
}

static unsigned spaces_ordered(const IrInst *atomic, IrOrder order, IrSpace own) {
    return atomic->order & order ? atomic->spaces | 1U << fenced_kind(own) : 0;
}

// Where the language has no way to ask for acquiring, using the atomic's result does it.
void knowledge_read(Machine *machine, const IrInst *inst, uint32_t item, uint64_t key,
                    IrSpace space) {
    GroupOrder *order = &machine->group->order;
    ItemKnowledge *own = &order->known[item];
    bool is_stated = inst->op == IR_ATOMIC && !(inst->order & ORDER_UNSTATED);
    IrScope widest = is_stated ? inst->scope : SCOPE_DEVICE;
    unsigned spaces = is_stated ? spaces_ordered(inst, ORDER_ACQUIRE, space) : IR_FENCE_ALL;
    for (IrScope scope = SCOPE_SUBGROUP; scope <= widest; scope++) {
        Knowledge released = released_at(machine, key, scope, item);
        if (released == 0)
            continue;
        if (spaces != 0)
            own->acquired = join(machine, own->acquired, about(machine, released, spaces));
        if (spaces != IR_FENCE_ALL) {
            own->seen[scope] = join(machine, own->seen[scope], released);
            own->taken[scope] = 0;
        }
    }
    order->seen_key = key;
    order->seen_time = machine->clock;
    order->seen_by = item;
}

bool knowledge_has_seen(const Machine *machine, uint64_t key, uint32_t time, uint32_t item) {
    const GroupOrder *order = &machine->group->order;
    return order->seen_key == key && time <= order->seen_time &&
           (item == order->seen_by || order->seen_time < order->meeting_time);
}

// An atomic that writes.
typedef struct {
    uint32_t item;
    unsigned kinds;      // IR_FENCE_* bits of the memory that those who read it can share
    unsigned own_spaces; // those that its own order releases
} Release;

// The item's fences cover what it did, and what barriers had shown it by then. A barrier also
// leaves it what the others had fenced, as in memoryBarrierBuffer(); barrier(); atomicAdd(...).
static Node node_released(Machine *machine, const Release *release, Reach reach) {
    const GroupOrder *order = &machine->group->order;
    const ItemOrder *own = &order->items[release->item];
    Node node = node_of(machine, release->item);
    Progress *progress = &node.progress;
    bool follows_barrier = false;
    for (unsigned kind = 0; kind < FENCED_COUNT; kind++) {
        bool is_own = release->own_spaces >> kind & 1;
        uint32_t time =
            is_own ? machine->clock : order_fence_time(order, release->item, reach, kind);
        if (!(release->kinds >> kind & 1) || time <= order->start_time)
            continue;
        progress->item[kind] = time;
        progress->subgroup[kind] = MIN(time, MIN(own->shown_to_subgroup[kind], own->subgroup_time));
        progress->group[kind] = is_own ? order->barrier_time[kind]
                                       : MAX(MAX(order->fences.barrier_time[reach][kind],
                                                 own->fences.barrier_time[reach][kind]),
                                             order->shown[reach][kind]);
        follows_barrier |= time >= order->meeting_time;
    }
    node.parents[0] = order->handed[follows_barrier ? REACH_GROUP : MAX(reach, REACH_GROUP)];
    return node;
}

static bool releases_nothing(const Node *node) {
    const uint32_t *times = node->progress.item;
    return (times[FENCED_LOCAL] | times[FENCED_GLOBAL] | times[FENCED_IMAGE] | node->parents[0]) ==
           0;
}

static bool release_the_same(const Node *a, const Node *b) {
    return memcmp(&a->progress, &b->progress, sizeof a->progress) == 0 &&
           a->parents[0] == b->parents[0];
}

static Knowledge publish(Machine *machine, Node node, uint32_t item, Knowledge earlier) {
    const GroupOrder *order = &machine->group->order;
    if (releases_nothing(&node))
        return earlier;
    Knowledge acquired = join(machine, order->known[item].acquired, order->acquired);
    node.parents[0] = node.falls_short ? 0 : join(machine, node.parents[0], acquired);
    node.parents[1] = earlier;
    return add_node(machine, node);
}

static Reach reach_needed(const IrInst *inst, IrScope scope) {
    if (scope == SCOPE_DEVICE)
        return inst->order & ORDER_UNSTATED ? REACH_OLD_ATOMICS : REACH_DEVICE;
    return scope == SCOPE_GROUP ? REACH_GROUP : REACH_SUBGROUP;
}

static void set_released(Machine *machine, uint64_t key, IrScope scope, uint32_t item,
                         Knowledge known) {
    g_hash_table_insert(machine->released[scope], key_within(machine, key, scope, item),
                        GUINT_TO_POINTER(known));
}

static void note_shortfall(Machine *machine, const IrInst *inst, Release release, uint64_t key) {
    release.kinds = IR_FENCE_GLOBAL | IR_FENCE_IMAGE;
    Node wide = node_released(machine, &release, reach_needed(inst, SCOPE_DEVICE));
    Node narrow = node_released(machine, &release, REACH_SUBGROUP);
    narrow.falls_short = true;
    if (!release_the_same(&narrow, &wide))
        set_released(machine, key, SCOPE_DEVICE, release.item,
                     publish(machine, narrow, release.item,
                             released_at(machine, key, SCOPE_DEVICE, release.item)));
}

// A store starts afresh, and any other write also passes on the releases before it.
void knowledge_write(Machine *machine, const IrInst *inst, uint32_t item, uint64_t key,
                     IrSpace space) {
    const GroupOrder *order = &machine->group->order;
    if (!order->has_fenced && !(inst->order & ORDER_RELEASE) && inst->kind != ATOMIC_STORE)
        return;
    Release release = {.item = item, .own_spaces = spaces_ordered(inst, ORDER_RELEASE, space)};
    if (release.own_spaces != 0)
        order_tick(machine);
    IrScope widest = space == SPACE_LOCAL ? MIN(inst->scope, SCOPE_GROUP) : inst->scope;
    Node wider = {0};
    for (IrScope scope = widest; scope >= SCOPE_SUBGROUP; scope--) {
        release.kinds = scope == SCOPE_DEVICE ? IR_FENCE_ALL & ~IR_FENCE_LOCAL : IR_FENCE_ALL;
        Node node = node_released(machine, &release, reach_needed(inst, scope));
        // The older atomics read the releases of every scope.
        if (!machine->program->states_scopes && release_the_same(&node, &wider))
            continue;
        wider = node;
        Knowledge earlier = released_at(machine, key, scope, item);
        Knowledge known = publish(machine, node, item, inst->kind == ATOMIC_STORE ? 0 : earlier);
        if (known != earlier)
            set_released(machine, key, scope, item, known);
    }
    if (widest == SCOPE_DEVICE)
        note_shortfall(machine, inst, release, key);
}

static bool covers(const Machine *machine, const Node *node, Deed deed) {
    uint32_t doer = deed.item - node->first_of_group;
    const Progress *progress = &node->progress;
    if (doer > machine->width)
        return false;
    return deed.time < progress->group[deed.kind] ||
           (deed.item == node->item && deed.time < progress->item[deed.kind]) ||
           (deed.time < progress->subgroup[deed.kind] &&
            share_subgroup(machine, doer, node->item - node->first_of_group));
}

// `wishful` lets releases count that fall short.
static bool is_known(Machine *machine, const Knowledge *roots, unsigned count, Deed deed,
                     bool wishful) {
    GArray *stack = g_array_set_size(machine->search_stack, 0);
    uint32_t mark = ++machine->search_mark;
    g_array_append_vals(stack, roots, count);
    for (unsigned visited = 0; stack->len > 0;) {
        Node *node = node_at(machine, g_array_index(stack, Knowledge, stack->len - 1));
        g_array_set_size(stack, stack->len - 1);
        if (node->mark == mark || node->created <= deed.time || (node->unacquired >> deed.kind & 1))
            continue;
        node->mark = mark;
        machine->run->steps++;
        if (((wishful || !node->falls_short) && covers(machine, node, deed)) ||
            ++visited > MAX_SEARCH)
            return true;
        g_array_append_vals(stack, node->parents, 2);
    }
    return false;
}

static bool has_acquired(Machine *machine, Deed deed, uint32_t item, bool wishful) {
    const GroupOrder *order = &machine->group->order;
    Knowledge roots[] = {order->acquired, item < machine->width ? order->known[item].acquired : 0};
    return is_known(machine, roots, G_N_ELEMENTS(roots), deed, wishful);
}

bool knowledge_covers(Machine *machine, Deed deed, uint32_t item) {
    return has_acquired(machine, deed, item, false);
}

OrderGap knowledge_gap(Machine *machine, Deed deed, uint32_t item) {
    if (!machine->program->synchronises || item == machine->width)
        return GAP_UNSYNCHRONISED;
    if (has_acquired(machine, deed, item, true))
        return GAP_NARROW_RELEASE;
    return is_known(machine, machine->group->order.known[item].seen, SCOPE_COUNT, deed, false)
               ? GAP_NO_ACQUIRE
               : GAP_UNSYNCHRONISED;
}
