// Work-group and subgroup operations, built from the few that the IR has.
#include "analyzer/ir/spirv/lower.h"

typedef enum {
    FORM_REDUCE,    // (operation, value, cluster size)
    FORM_VOTE,      // (condition)
    FORM_ALL_EQUAL, // (value)
    FORM_ELECT,
    FORM_FIRST,     // (value)
    FORM_SHUFFLE,   // (value, index), where `op` combines the item's lane with the index
    FORM_QUAD,      // (value, index within the quad)
    FORM_QUAD_SWAP, // (value, direction)
    FORM_ROTATE,    // (value, distance, cluster size or none)
    FORM_BALLOT,    // (condition)
    FORM_BIT,       // (ballot, index or none for the item's lane)
    FORM_BIT_COUNT, // (operation, ballot)
    FORM_FIND_BIT,  // (ballot)
} Form;

typedef struct {
    SpvOp instruction;
    Form form;
    IrOp op;
    const char *opencl; // without "work_group_" or "sub_group_"
    const char *glsl;   // without "subgroup"
} Collective;

static const Collective COLLECTIVES[] = {
    {SpvOpGroupAll, FORM_VOTE, IR_AND, "all", "All"},
    {SpvOpGroupAny, FORM_VOTE, IR_OR, "any", "Any"},
    {SpvOpGroupBroadcast, FORM_SHUFFLE, IR_NOP, "broadcast", "Broadcast"},
    {SpvOpGroupIAdd, FORM_REDUCE, IR_ADD, "add", "Add"},
    {SpvOpGroupFAdd, FORM_REDUCE, IR_FADD, "add", "Add"},
    {SpvOpGroupFMin, FORM_REDUCE, IR_FMIN, "min", "Min"},
    {SpvOpGroupUMin, FORM_REDUCE, IR_UMIN, "min", "Min"},
    {SpvOpGroupSMin, FORM_REDUCE, IR_SMIN, "min", "Min"},
    {SpvOpGroupFMax, FORM_REDUCE, IR_FMAX, "max", "Max"},
    {SpvOpGroupUMax, FORM_REDUCE, IR_UMAX, "max", "Max"},
    {SpvOpGroupSMax, FORM_REDUCE, IR_SMAX, "max", "Max"},
    {SpvOpGroupNonUniformElect, FORM_ELECT, IR_NOP, "elect", "Elect"},
    {SpvOpGroupNonUniformAll, FORM_VOTE, IR_AND, "non_uniform_all", "All"},
    {SpvOpGroupNonUniformAny, FORM_VOTE, IR_OR, "non_uniform_any", "Any"},
    {SpvOpGroupNonUniformAllEqual, FORM_ALL_EQUAL, IR_NOP, "non_uniform_all_equal", "AllEqual"},
    {SpvOpGroupNonUniformBroadcast, FORM_SHUFFLE, IR_NOP, "non_uniform_broadcast", "Broadcast"},
    {SpvOpGroupNonUniformBroadcastFirst, FORM_FIRST, IR_NOP, "broadcast_first", "BroadcastFirst"},
    {SpvOpGroupNonUniformBallot, FORM_BALLOT, IR_NOP, "ballot", "Ballot"},
    {SpvOpGroupNonUniformInverseBallot, FORM_BIT, IR_NOP, "inverse_ballot", "InverseBallot"},
    {SpvOpGroupNonUniformBallotBitExtract, FORM_BIT, IR_NOP, "ballot_bit_extract",
     "BallotBitExtract"},
    {SpvOpGroupNonUniformBallotBitCount, FORM_BIT_COUNT, IR_NOP, "ballot_bit_count",
     "BallotBitCount"},
    {SpvOpGroupNonUniformBallotFindLSB, FORM_FIND_BIT, IR_CTZ, "ballot_find_lsb", "BallotFindLSB"},
    {SpvOpGroupNonUniformBallotFindMSB, FORM_FIND_BIT, IR_CLZ, "ballot_find_msb", "BallotFindMSB"},
    {SpvOpGroupNonUniformShuffle, FORM_SHUFFLE, IR_NOP, "shuffle", "Shuffle"},
    {SpvOpGroupNonUniformShuffleXor, FORM_SHUFFLE, IR_XOR, "shuffle_xor", "ShuffleXor"},
    {SpvOpGroupNonUniformShuffleUp, FORM_SHUFFLE, IR_SUB, "shuffle_up", "ShuffleUp"},
    {SpvOpGroupNonUniformShuffleDown, FORM_SHUFFLE, IR_ADD, "shuffle_down", "ShuffleDown"},
    {SpvOpGroupNonUniformIAdd, FORM_REDUCE, IR_ADD, "add", "Add"},
    {SpvOpGroupNonUniformFAdd, FORM_REDUCE, IR_FADD, "add", "Add"},
    {SpvOpGroupNonUniformIMul, FORM_REDUCE, IR_MUL, "mul", "Mul"},
    {SpvOpGroupNonUniformFMul, FORM_REDUCE, IR_FMUL, "mul", "Mul"},
    {SpvOpGroupNonUniformSMin, FORM_REDUCE, IR_SMIN, "min", "Min"},
    {SpvOpGroupNonUniformUMin, FORM_REDUCE, IR_UMIN, "min", "Min"},
    {SpvOpGroupNonUniformFMin, FORM_REDUCE, IR_FMIN, "min", "Min"},
    {SpvOpGroupNonUniformSMax, FORM_REDUCE, IR_SMAX, "max", "Max"},
    {SpvOpGroupNonUniformUMax, FORM_REDUCE, IR_UMAX, "max", "Max"},
    {SpvOpGroupNonUniformFMax, FORM_REDUCE, IR_FMAX, "max", "Max"},
    {SpvOpGroupNonUniformBitwiseAnd, FORM_REDUCE, IR_AND, "and", "And"},
    {SpvOpGroupNonUniformBitwiseOr, FORM_REDUCE, IR_OR, "or", "Or"},
    {SpvOpGroupNonUniformBitwiseXor, FORM_REDUCE, IR_XOR, "xor", "Xor"},
    {SpvOpGroupNonUniformLogicalAnd, FORM_REDUCE, IR_AND, "logical_and", "And"},
    {SpvOpGroupNonUniformLogicalOr, FORM_REDUCE, IR_OR, "logical_or", "Or"},
    {SpvOpGroupNonUniformLogicalXor, FORM_REDUCE, IR_XOR, "logical_xor", "Xor"},
    {SpvOpGroupNonUniformQuadBroadcast, FORM_QUAD, IR_NOP, "quad_broadcast", "QuadBroadcast"},
    {SpvOpGroupNonUniformQuadSwap, FORM_QUAD_SWAP, IR_XOR, "quad_swap", "QuadSwap"},
    {SpvOpGroupNonUniformRotateKHR, FORM_ROTATE, IR_ADD, "rotate", "Rotate"},
    // These have no scope operand.
    {SpvOpSubgroupBallotKHR, FORM_BALLOT, IR_NOP, "ballot", "Ballot"},
    {SpvOpSubgroupFirstInvocationKHR, FORM_FIRST, IR_NOP, "broadcast_first", "BroadcastFirst"},
    {SpvOpSubgroupAllKHR, FORM_VOTE, IR_AND, "all", "All"},
    {SpvOpSubgroupAnyKHR, FORM_VOTE, IR_OR, "any", "Any"},
    {SpvOpSubgroupAllEqualKHR, FORM_ALL_EQUAL, IR_NOP, "all_equal", "AllEqual"},
    {SpvOpSubgroupReadInvocationKHR, FORM_SHUFFLE, IR_NOP, "broadcast", "Broadcast"},
    {SpvOpSubgroupShuffleINTEL, FORM_SHUFFLE, IR_NOP, "shuffle", "Shuffle"},
    {SpvOpSubgroupShuffleXorINTEL, FORM_SHUFFLE, IR_XOR, "shuffle_xor", "ShuffleXor"},
};

typedef struct {
    Lowering *lowering;
    const SpirvInst *inst;
    const Collective *row;
    uint32_t word; // of the first operand after the scope
    IrInst base;   // with the scope and the flags
} Group;

static IrValue collect(const Group *group, IrCollective kind, IrOp op, IrValue value,
                       IrValue index) {
    IrInst inst = group->base;
    inst.kind = kind;
    inst.imm = op;
    inst.type = kind == COLLECTIVE_BALLOT ? IR_I32 : ir_type_of(group->lowering->draft, value);
    inst.lanes = kind == COLLECTIVE_BALLOT ? 4 : 1;
    return draft_add(group->lowering->draft, inst, (IrValue[]){value, index}, index ? 2 : 1);
}

static IrVector collect_lanes(const Group *group, IrCollective kind, uint32_t word, IrValue index) {
    IrVector vector = vector_operand(group->lowering, group->inst, word);
    IrOp op = kind <= COLLECTIVE_EXCLUSIVE_SCAN ? group->row->op : IR_NOP;
    for (uint32_t i = 0; i < vector.count; i++) {
        vector.lanes[i] = collect(group, kind, op, vector.lanes[i], index);
    }
    return vector;
}

static IrValue own_lane(const Group *group) {
    return draft_builtin(group->lowering->draft, BUILTIN_SUBGROUP_LANE, 0);
}

static IrVector reduce(Group *group) {
    uint32_t operation = spirv_word(group->inst, group->word);
    if (operation == SpvGroupOperationClusteredReduce) {
        group->base.aux =
            (uint32_t)constant_operand(group->lowering, group->inst, group->word + 2, 1);
        operation = SpvGroupOperationReduce;
    }
    return collect_lanes(group, COLLECTIVE_REDUCE + operation, group->word + 1, IR_NONE);
}

static IrValue all_equal(const Group *group) {
    Lowering *lowering = group->lowering;
    IrVector own = vector_operand(lowering, group->inst, group->word);
    IrVector first = collect_lanes(group, COLLECTIVE_FIRST, group->word, IR_NONE);
    IrOp test = ir_type_is_float(ir_type_of(lowering->draft, own.lanes[0])) ? IR_FEQ : IR_EQ;
    IrValue equal = ir_constant(lowering->draft, IR_BOOL, 1);
    for (uint32_t i = 0; i < own.count; i++) {
        equal = emit_binary(lowering, IR_AND, equal,
                            emit_binary(lowering, test, own.lanes[i], first.lanes[i]));
    }
    return collect(group, COLLECTIVE_REDUCE, IR_AND, equal, IR_NONE);
}

// A work-group broadcast names its item by up to three local ids.
static IrValue source_item(const Group *group) {
    Lowering *lowering = group->lowering;
    IrVector ids = vector_operand(lowering, group->inst, group->word + 1);
    IrValue index = ir_constant(lowering->draft, IR_I32, 0);
    for (uint32_t i = MIN(ids.count, 3); i-- > 0;) {
        IrValue size = draft_builtin(lowering->draft, BUILTIN_LOCAL_SIZE, i);
        index = emit_binary(lowering, IR_MUL, index, size);
        index = emit_binary(lowering, IR_ADD, index,
                            emit_integer(lowering, ids.lanes[i], IR_I32, false));
    }
    if (group->row->form == FORM_QUAD) {
        return emit_binary(lowering, IR_OR, emit_with(lowering, IR_AND, own_lane(group), ~3U),
                           index);
    }
    if (group->row->form == FORM_ROTATE) {
        IrValue lane = own_lane(group);
        IrValue size =
            group->word + 2 < group->inst->count
                ? emit_integer(lowering, scalar_operand(lowering, group->inst, group->word + 2),
                               IR_I32, false)
                : draft_builtin(lowering->draft, BUILTIN_SUBGROUP_MAX_SIZE, 0);
        IrValue first =
            emit_binary(lowering, IR_SUB, lane, emit_binary(lowering, IR_UREM, lane, size));
        return emit_binary(
            lowering, IR_ADD, first,
            emit_binary(lowering, IR_UREM, emit_binary(lowering, IR_ADD, lane, index), size));
    }
    index = emit_with(lowering, IR_ADD, index, group->row->form == FORM_QUAD_SWAP);
    return group->row->op ? emit_binary(lowering, group->row->op, own_lane(group), index) : index;
}

static IrValue ballot_bit(const Group *group) {
    Lowering *lowering = group->lowering;
    IrVector ballot = vector_operand(lowering, group->inst, group->word);
    IrValue index = own_lane(group);
    if (group->word + 1 < group->inst->count) {
        index = emit_integer(lowering, scalar_operand(lowering, group->inst, group->word + 1),
                             IR_I32, false);
    }
    IrValue bits = ballot.lanes[0];
    for (uint32_t i = 1; i < ballot.count; i++) {
        bits = emit_select(lowering, emit_with(lowering, IR_ULT, index, 32UL * i), bits,
                           ballot.lanes[i]);
    }
    bits = emit_with(lowering, IR_AND, emit_binary(lowering, IR_LSHR, bits, index), 1);
    return emit_with(lowering, IR_NE, bits, 0);
}

// The ballot in `word`, without its bits from `end` on.
static IrVector ballot_below(const Group *group, uint32_t word, IrValue end) {
    IrVector ballot = vector_operand(group->lowering, group->inst, word);
    for (uint32_t i = 0; i < ballot.count; i++) {
        IrValue mask = subgroup_mask_below(group->lowering, end, i);
        ballot.lanes[i] = emit_binary(group->lowering, IR_AND, ballot.lanes[i], mask);
    }
    return ballot;
}

static IrValue count_bits(const Group *group) {
    Lowering *lowering = group->lowering;
    uint32_t operation = spirv_word(group->inst, group->word);
    IrValue end = operation == SpvGroupOperationReduce
                      ? draft_builtin(lowering->draft, BUILTIN_SUBGROUP_MAX_SIZE, 0)
                      : emit_with(lowering, IR_ADD, own_lane(group),
                                  operation == SpvGroupOperationInclusiveScan);
    IrVector ballot = ballot_below(group, group->word + 1, end);
    IrValue sum = ir_constant(lowering->draft, IR_I32, 0);
    for (uint32_t i = 0; i < ballot.count; i++) {
        sum = emit_binary(lowering, IR_ADD, sum,
                          emit_binary(lowering, IR_POPCOUNT, ballot.lanes[i], IR_NONE));
    }
    return sum;
}

static IrValue find_bit(const Group *group) {
    Lowering *lowering = group->lowering;
    IrValue size = draft_builtin(lowering->draft, BUILTIN_SUBGROUP_MAX_SIZE, 0);
    IrVector ballot = ballot_below(group, group->word, size);
    bool lowest = group->row->op == IR_CTZ;
    IrValue found = ir_constant(lowering->draft, IR_I32, UINT32_MAX);
    for (uint32_t step = 0; step < ballot.count; step++) {
        uint32_t i = lowest ? ballot.count - 1 - step : step;
        IrValue zeros = emit_binary(lowering, group->row->op, ballot.lanes[i], IR_NONE);
        IrValue bit = emit_with(lowering, IR_XOR, zeros, 32UL * i + (lowest ? 0 : 31));
        found = emit_select(lowering, emit_with(lowering, IR_NE, ballot.lanes[i], 0), bit, found);
    }
    return found;
}

static IrVector only(IrValue value) {
    return (IrVector){1, {value}};
}

static IrVector lower_form(Group *group) {
    switch (group->row->form) {
    case FORM_REDUCE:
        return reduce(group);
    case FORM_VOTE:
        return collect_lanes(group, COLLECTIVE_REDUCE, group->word, IR_NONE);
    case FORM_ALL_EQUAL:
        return only(all_equal(group));
    case FORM_ELECT: {
        IrValue first = collect(group, COLLECTIVE_FIRST, IR_NOP, own_lane(group), IR_NONE);
        return only(emit_binary(group->lowering, IR_EQ, first, own_lane(group)));
    }
    case FORM_FIRST:
        return collect_lanes(group, COLLECTIVE_FIRST, group->word, IR_NONE);
    case FORM_BALLOT: {
        IrValue vote = scalar_operand(group->lowering, group->inst, group->word);
        IrValue bits = collect(group, COLLECTIVE_BALLOT, IR_NOP, vote, IR_NONE);
        return (IrVector){4, {bits, bits + 1, bits + 2, bits + 3}};
    }
    case FORM_BIT:
        return only(ballot_bit(group));
    case FORM_BIT_COUNT:
        return only(count_bits(group));
    case FORM_FIND_BIT:
        return only(find_bit(group));
    default:
        return collect_lanes(group, COLLECTIVE_SHUFFLE, group->word, source_item(group));
    }
}

static const char *spelling_of(const Group *group) {
    static const char *const opencl[] = {"reduce_", "scan_inclusive_", "scan_exclusive_",
                                         "clustered_reduce_", ""};
    static const char *const glsl[] = {"", "Inclusive", "Exclusive", "Clustered", ""};
    Arena *arena = group->lowering->kernel->arena;
    uint32_t operation = group->row->form == FORM_REDUCE ? spirv_word(group->inst, group->word) : 4;
    if (group->lowering->module->is_shader) {
        return ARENA_PRINTF(arena, "subgroup%s%s", glsl[operation], group->row->glsl);
    }
    return ARENA_PRINTF(arena, "%s_group_%s%s", group->base.scope == SCOPE_GROUP ? "work" : "sub",
                        opencl[operation], group->row->opencl);
}

bool lower_collective(Lowering *lowering, const SpirvInst *inst) {
    Group group = {lowering, inst, NULL, 3, {.op = IR_COLLECTIVE, .scope = SCOPE_SUBGROUP}};
    for (size_t i = 0; i < G_N_ELEMENTS(COLLECTIVES); i++) {
        group.row = COLLECTIVES[i].instruction == inst->op ? &COLLECTIVES[i] : group.row;
    }
    if (!group.row) {
        return false;
    }
    if ((inst->op < SpvOpSubgroupBallotKHR || group.row->form == FORM_ROTATE) &&
        scope_operand(lowering, inst, group.word++) != SCOPE_SUBGROUP) {
        group.base.scope = SCOPE_GROUP;
    }
    if (group.row->form == FORM_REDUCE &&
        spirv_word(inst, group.word) > SpvGroupOperationClusteredReduce) {
        return false;
    }
    group.base.flags = inst->op <= SpvOpGroupSMax ? IR_UNIFORM_CALL : 0;
    if (inst->op == SpvOpGroupBroadcast || inst->op == SpvOpGroupNonUniformBroadcast ||
        inst->op == SpvOpSubgroupReadInvocationKHR) {
        group.base.flags |= IR_SAME_INDEX;
    }
    lower_locate(lowering, inst, spelling_of(&group));
    lowering->draft->flags = IR_IMPLICIT;
    IrVector result = lower_form(&group);
    define_scalars(lowering, inst, result.lanes, result.count);
    return true;
}
