// Finds what each value, block and loop depends on. Traits start at ids and at reads of the host's
// memory, and follow dependence.
#include "analyzer/flow/passes.h"

static unsigned builtin_traits(const IrKernel *kernel, const IrInst *inst) {
    unsigned spread_over = 0;
    for (unsigned axis = 0; axis < 3; axis++)
        if (kernel->required_size[axis] != 1)
            spread_over |= TRAIT_LOCAL_X << axis;
    unsigned axis = MIN(inst->aux, 2);
    unsigned local = spread_over & TRAIT_LOCAL_X << axis;
    switch (inst->kind) {
    case BUILTIN_GLOBAL_ID:
        return local | TRAIT_GROUP_X << axis;
    case BUILTIN_LOCAL_ID:
        return local;
    case BUILTIN_GROUP_ID:
        return TRAIT_GROUP_X << axis;
    case BUILTIN_LOCAL_INDEX:
        return spread_over;
    case BUILTIN_GLOBAL_INDEX:
        return spread_over | TRAIT_GROUP;
    case BUILTIN_SUBGROUP_ID:
    case BUILTIN_SUBGROUP_LANE:
        return spread_over | TRAIT_SUBGROUP;
    case BUILTIN_SUBGROUP_SIZE:
    case BUILTIN_SUBGROUP_MAX_SIZE:
    case BUILTIN_SUBGROUP_COUNT:
        return TRAIT_SUBGROUP;
    default:
        return TRAIT_SIZES;
    }
}

static bool is_fixed_place(const IrKernel *kernel, IrValue pointer) {
    enum {
        MAX_STEPS = 32
    };
    for (unsigned steps = 0; steps < MAX_STEPS; steps++) {
        IrOp op = kernel->insts[pointer].op;
        if (op != IR_OFFSET &&
            (op != IR_INDEX || kernel->insts[ir_arg(kernel, pointer, 1)].op != IR_CONST))
            return op == IR_ADDRESS;
        pointer = ir_arg(kernel, pointer, 0);
    }
    return false;
}

static unsigned read_traits(const Flow *flow, IrValue read, IrValue pointer) {
    IrSpace space = flow_space_of(flow, pointer);
    if (space == SPACE_PRIVATE || space == SPACE_LOCAL)
        return 0;
    if (space == SPACE_ARGUMENT)
        return TRAIT_ARGUMENT;
    IrObjectId origin = flow->origins[pointer];
    if (origin == 0 || flow->written[origin] || space == SPACE_IMAGE)
        return TRAIT_DATA;
    if (!flow->kernel->objects[origin].from_host)
        return 0;
    bool is_fixed =
        flow->kernel->insts[read].op == IR_LOAD && is_fixed_place(flow->kernel, pointer);
    return is_fixed ? TRAIT_ARGUMENT : TRAIT_DATA;
}

static bool gives_one_result(const IrInst *collective) {
    return collective->kind == COLLECTIVE_FIRST || collective->kind == COLLECTIVE_BALLOT ||
           collective->kind == COLLECTIVE_SHUFFLE ||
           (collective->kind == COLLECTIVE_REDUCE && collective->aux == 0);
}

static unsigned own_traits(const Flow *flow, IrValue value) {
    const IrInst *inst = &flow->kernel->insts[value];
    IrValue source = flow_read_source(flow->kernel, value);
    unsigned traits = source != IR_NONE ? read_traits(flow, value, source) : 0;
    switch (inst->op) {
    case IR_BUILTIN:
        return builtin_traits(flow->kernel, inst);
    case IR_OBJECT_SIZE:
    case IR_IMAGE_QUERY:
        return TRAIT_SIZES;
    case IR_ATOMIC:
        return traits | TRAIT_ATOMIC | TRAIT_LOCAL | TRAIT_GROUP;
    case IR_COLLECTIVE:
        return (inst->scope == SCOPE_SUBGROUP ? TRAIT_SUBGROUP : TRAIT_SIZES) |
               (gives_one_result(inst) ? 0 : TRAIT_LOCAL);
    case IR_UNSUPPORTED:
        return TRAIT_DATA;
    default:
        return traits;
    }
}

typedef struct {
    const Flow *flow;
    uint16_t *traits;
} Spreader;

// What a group shares is the same for all of its items, whoever contributed to it.
static unsigned traits_passed(const Spreader *spreader, uint32_t from, uint32_t to) {
    const IrKernel *kernel = spreader->flow->kernel;
    unsigned traits = spreader->traits[from];
    if (to >= kernel->inst_count)
        return traits;
    const IrInst *inst = &kernel->insts[to];
    bool is_shared;
    if (from >= spreader->flow->cache->contents) {
        IrSpace space = flow_space_of(spreader->flow, flow_read_source(kernel, to));
        is_shared = space != SPACE_PRIVATE && inst->space != SPACE_PRIVATE;
    } else {
        is_shared = inst->op == IR_COLLECTIVE && inst->scope == SCOPE_GROUP &&
                    !(inst->kind == COLLECTIVE_SHUFFLE && from == ir_arg(kernel, to, 1));
    }
    return is_shared ? traits & ~TRAIT_LOCAL : traits;
}

static bool pass_traits(void *context, uint32_t from, uint32_t to) {
    Spreader *spreader = context;
    if ((spreader->traits[from] & ~spreader->traits[to]) == 0)
        return false;
    unsigned added = traits_passed(spreader, from, to) & ~spreader->traits[to];
    spreader->traits[to] |= added;
    return added != 0;
}

void flow_find_traits(Flow *flow) {
    const IrKernel *kernel = flow->kernel;
    flow->traits = ARENA_NEW(flow->arena, uint16_t, flow->cache->dependents.node_count);
    for (IrValue value = 1; value < kernel->inst_count; value++)
        flow->traits[value] = own_traits(flow, value);
    flow_propagate(flow, pass_traits, &(Spreader){flow, flow->traits});
    for (IrBlockId block = 0; block < kernel->block_count; block++)
        flow->blocks[block].traits = flow->traits[flow_block_node(flow, block)];
    for (FlowLoopId loop = 1; loop < flow->loop_count; loop++)
        flow->loops[loop].traits = flow->traits[flow->cache->endings + loop];
}

unsigned flow_traits_at(const Flow *flow, IrValue value, IrBlockId block) {
    unsigned traits = flow->traits[value];
    for (FlowLoopId loop = flow_varies_in(flow, value); !flow_loop_contains(flow, loop, block);
         loop = flow->loops[loop].parent)
        traits |= flow->loops[loop].traits;
    return traits;
}
