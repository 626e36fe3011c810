// Checks every rule of ir.h. Each kernel passes through here once it is built, so that what
// follows may trust its operands' types and places whatever the module held.
#include "analyzer/ir/tree.h"
#include "base/error.h"

#include <string.h>

// A letter per operand: p pointer, b boolean, w IR_I32, l IR_I64, n integer, x IR_I32 or IR_I64,
// c coordinate (IR_I32 or IR_F32), t the instruction's own type, a anything. A capital may be
// absent. A final '*' repeats the letter before it any number of times.
static const char *const SIGNATURES[IR_UNREACHABLE + 1] = {
    [IR_CONST] = "",
    [IR_UNDEF] = "",
    [IR_ADDRESS] = "",
    [IR_BUILTIN] = "",
    [IR_PHI] = "t*",
    [IR_PART] = "t",
    [IR_INDEX] = "px",
    [IR_OFFSET] = "p",
    [IR_LOAD] = "p",
    [IR_STORE] = "pt*",
    [IR_COPY] = "ppl",
    [IR_ATOMIC] = "pTT",
    [IR_OBJECT_SIZE] = "p",
    [IR_SPACE_OF] = "p",
    [IR_IMAGE_READ] = "pWcCCc*",
    [IR_IMAGE_WRITE] = "pWwWWtttt",
    [IR_IMAGE_QUERY] = "p",
    [IR_IMAGE_TEXEL] = "pWwWW",
    [IR_BARRIER] = "w",
    [IR_FENCE] = "w",
    [IR_COLLECTIVE] = "aw*",
    [IR_ASYNC_COPY] = "ppllll",
    [IR_ASYNC_WAIT] = "pw",
    [IR_PRINTF] = "pa*",
    [IR_UNSUPPORTED] = "a*",
    [IR_JUMP] = "",
    [IR_BRANCH] = "b",
    [IR_SWITCH] = "nn*",
    [IR_RETURN] = "",
    [IR_UNREACHABLE] = "",
};

static IrType arg_type(const IrKernel *kernel, IrValue value, uint32_t index) {
    return kernel->insts[ir_arg(kernel, value, index)].type;
}

static bool fits_letter(char letter, IrType type, IrType own) {
    if (type == IR_VOID) {
        return g_ascii_isupper(letter);
    }
    switch (g_ascii_tolower(letter)) {
    case 'p':
        return type == IR_PTR;
    case 'b':
        return type == IR_BOOL;
    case 'w':
        return type == IR_I32;
    case 'l':
        return type == IR_I64;
    case 'n':
        return ir_type_is_integer(type);
    case 'x':
        return type == IR_I32 || type == IR_I64;
    case 'c':
        return type == IR_I32 || type == IR_F32;
    case 't':
        return type == own;
    default:
        return true;
    }
}

static bool fits_signature(const IrKernel *kernel, IrValue value) {
    const IrInst *inst = &kernel->insts[value];
    const char *letters = SIGNATURES[inst->op];
    size_t length = strlen(letters);
    bool repeats = length > 0 && letters[length - 1] == '*';
    size_t fixed = repeats ? length - 2 : length;
    if (repeats ? inst->arg_count < fixed : inst->arg_count != fixed) {
        return false;
    }
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        if (!fits_letter(letters[MIN(i, fixed)], arg_type(kernel, value, i), inst->type)) {
            return false;
        }
    }
    return true;
}

static bool fits_pure(const IrKernel *kernel, IrValue value) {
    const IrInst *inst = &kernel->insts[value];
    if (inst->arg_count != ir_op_arity(inst->op)) {
        return false;
    }
    IrType first = arg_type(kernel, value, 0);
    for (uint32_t i = 1; i < inst->arg_count; i++) {
        if (arg_type(kernel, value, i) != ir_later_operand_type(inst->op, inst->type, first)) {
            return false;
        }
    }
    return ir_evaluator(inst->op, inst->type, first) != NULL;
}

static bool combines(const IrInst *inst) {
    return inst->imm < IR_OP_COUNT && ir_op_is_pure(inst->imm) &&
           ir_evaluator(inst->imm, inst->type, inst->type) != NULL;
}

static bool fits_collective(const IrKernel *kernel, IrValue value) {
    const IrInst *inst = &kernel->insts[value];
    IrType operand = inst->kind == COLLECTIVE_BALLOT ? IR_BOOL : inst->type;
    return arg_type(kernel, value, 0) == operand &&
           inst->arg_count == 1U + (inst->kind == COLLECTIVE_SHUFFLE) &&
           (inst->kind > COLLECTIVE_EXCLUSIVE_SCAN || combines(inst));
}

static bool fits_fields(const IrKernel *kernel, IrValue value) {
    const IrInst *inst = &kernel->insts[value];
    const IrBlock *block = &kernel->blocks[inst->block];
    switch (inst->op) {
    case IR_UNDEF:
    case IR_ADDRESS:
        return inst->aux < kernel->object_count;
    case IR_BUILTIN:
        return inst->kind <= BUILTIN_SUBGROUP_COUNT && inst->aux < 3 && inst->type == IR_I32;
    case IR_PHI:
        return inst->arg_count == block->predecessor_count &&
               (value == block->first || kernel->insts[value - 1].op == IR_PHI);
    case IR_PART:
        return ir_arg(kernel, value, 0) + inst->aux == value &&
               inst->aux < kernel->insts[value - inst->aux].lanes;
    case IR_LOAD:
        return inst->type > IR_BOOL;
    case IR_STORE:
        return inst->type > IR_BOOL && inst->arg_count == 1U + inst->lanes;
    case IR_ATOMIC:
        return inst->type > IR_BOOL && (inst->kind != ATOMIC_UPDATE || combines(inst));
    case IR_IMAGE_READ:
    case IR_IMAGE_WRITE:
        return inst->type == IR_I32 || inst->type == IR_F32;
    case IR_COLLECTIVE:
        return fits_collective(kernel, value);
    case IR_JUMP:
        return block->successor_count == 1;
    case IR_BRANCH:
        return block->successor_count == 2;
    case IR_SWITCH:
        return block->successor_count == inst->arg_count;
    case IR_RETURN:
    case IR_UNREACHABLE:
        return block->successor_count == 0;
    default:
        return true;
    }
}

static bool operands_dominate(const IrKernel *kernel, const BlockTree *tree, IrValue value) {
    const IrInst *inst = &kernel->insts[value];
    const IrBlock *block = &kernel->blocks[inst->block];
    bool is_phi = inst->op == IR_PHI && inst->arg_count == block->predecessor_count;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        IrValue arg = ir_arg(kernel, value, i);
        if (arg >= (is_phi ? kernel->inst_count : value)) {
            return false;
        }
        const IrInst *definition = &kernel->insts[arg];
        IrBlockId user = is_phi ? block->predecessors[i] : inst->block;
        if (arg && !(ir_has_result(definition) && block_dominates(tree, definition->block, user))) {
            return false;
        }
    }
    return true;
}

static const char *check_inst(const IrKernel *kernel, const BlockTree *tree, IrValue value) {
    const IrInst *inst = &kernel->insts[value];
    if (inst->op == IR_NOP || inst->op >= IR_OP_COUNT || inst->type >= IR_TYPE_COUNT ||
        inst->site >= kernel->site_count || inst->lanes == 0 || inst->lanes > IR_MAX_LANES) {
        return "has a field out of range";
    }
    if (ir_op_is_terminator(inst->op) != (value == ir_terminator(kernel, inst->block)) ||
        (ir_op_is_leaf(inst->op) && inst->block != 0)) {
        return "is out of place";
    }
    if (!operands_dominate(kernel, tree, value)) {
        return "uses a value that is not defined there";
    }
    if (!(ir_op_is_pure(inst->op) ? fits_pure : fits_signature)(kernel, value)) {
        return "has operands of the wrong number or type";
    }
    return fits_fields(kernel, value) ? NULL : "has fields that do not agree";
}

static bool is_laid_out(const IrKernel *kernel, IrBlockId id) {
    const IrBlock *block = &kernel->blocks[id];
    bool good = block->first == (id ? block[-1].end : 1) && block->first < block->end &&
                block->end <= kernel->inst_count;
    for (IrValue value = block->first; good && value < block->end; value++) {
        good = kernel->insts[value].block == id;
    }
    for (uint32_t i = 0; i < block->successor_count; i++) {
        good &= block->successors[i] > 0 && block->successors[i] < kernel->block_count;
    }
    return good;
}

// Every block must be entered from an earlier one, or the tree could not be numbered.
static bool find_misplaced_block(const IrKernel *kernel, IrBlockId *id) {
    g_autofree bool *entered = g_new0(bool, kernel->block_count);
    for (*id = 0; *id < kernel->block_count; ++*id) {
        if ((*id > 0 && !entered[*id]) || !is_laid_out(kernel, *id)) {
            return true;
        }
        for (uint32_t i = 0; i < kernel->blocks[*id].successor_count; i++) {
            entered[kernel->blocks[*id].successors[i]] = true;
        }
    }
    return false;
}

// `marks` is scratch space: it shows that each real predecessor is listed exactly once.
static bool lists_predecessors(const IrKernel *kernel, const BlockTree *tree, IrBlockId id,
                               uint32_t *marks) {
    const IrBlock *block = &kernel->blocks[id];
    uint32_t count;
    const uint32_t *real = graph_targets(&tree->predecessors, id, &count);
    for (uint32_t i = 0; i < count; i++) {
        marks[real[i]] = id;
    }
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        IrBlockId listed = block->predecessors[i];
        if (listed >= kernel->block_count || marks[listed] != id) {
            return false;
        }
        marks[listed] = 0;
    }
    return count == block->predecessor_count;
}

static char *find_fault(const IrKernel *kernel, Arena *arena) {
    IrBlockId id = 0;
    if (kernel->block_count == 0 || find_misplaced_block(kernel, &id)) {
        return ARENA_PRINTF(arena, "block %u is out of place", id);
    }
    IrBlockId *order = ARENA_NEW(arena, IrBlockId, kernel->block_count);
    for (id = 0; id < kernel->block_count; id++) {
        order[id] = id;
    }
    BlockTree tree =
        block_tree_new(arena, kernel->blocks, kernel->block_count, order, kernel->block_count);
    uint32_t *marks = ARENA_NEW(arena, uint32_t, kernel->block_count);
    for (id = 0; id < kernel->block_count; id++) {
        if (!lists_predecessors(kernel, &tree, id, marks)) {
            return ARENA_PRINTF(arena, "block %u has the wrong predecessors", id);
        }
        for (IrValue value = kernel->blocks[id].first; value < kernel->blocks[id].end; value++) {
            const char *fault = check_inst(kernel, &tree, value);
            if (fault) {
                IrOp op = kernel->insts[value].op;
                return ARENA_PRINTF(arena, "%%%u (%s) %s", value,
                                    op < IR_OP_COUNT ? ir_op_name(op) : "unknown", fault);
            }
        }
    }
    return NULL;
}

bool ir_validate(const IrKernel *kernel, GError **error) {
    Arena *arena = arena_new();
    const char *fault = find_fault(kernel, arena);
    bool valid = fault == NULL;
    if (!valid) {
        g_set_error(error, ERROR_DOMAIN, ERROR_INTERNAL, "kernel '%s' gives invalid IR: %s",
                    kernel->name, fault);
    }
    arena_free(arena);
    return valid;
}
