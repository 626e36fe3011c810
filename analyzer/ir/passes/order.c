// Orders a draft's blocks, and drops the edges that come from unreachable blocks or from branches
// that were folded.
#include "analyzer/ir/passes/draft.h"

// Successors are tried last to first, so that the order follows the source's where it can.
static uint32_t find_order(Draft *draft, bool *reached) {
    uint32_t total = draft->blocks->len;
    IrBlockId *order = ARENA_NEW(draft->order_arena, IrBlockId, total);
    g_autofree IrBlockId *stack = g_new0(IrBlockId, total);
    g_autofree uint32_t *tried = g_new0(uint32_t, total);
    uint32_t count = 0;
    reached[0] = true;
    for (uint32_t depth = 1; depth > 0;) {
        IrBlockId id = stack[depth - 1];
        const IrBlock *block = draft_block(draft, id);
        if (tried[id] == block->successor_count) {
            order[total - ++count] = id;
            depth--;
            continue;
        }
        IrBlockId successor = block->successors[block->successor_count - ++tried[id]];
        if (!reached[successor]) {
            reached[successor] = true;
            stack[depth++] = successor;
        }
    }
    draft->order = order + total - count;
    return count;
}

// Folding only ever leaves a block one successor, so a block with several has all its edges.
static bool edge_remains(const Draft *draft, const bool *reached, IrBlockId from, IrBlockId to) {
    const IrBlock *block = draft_block(draft, from);
    return reached[from] && (block->successor_count > 1 || block->successors[0] == to);
}

// Keeps the entries of `items` that stand for remaining edges.
static uint32_t filter(const Draft *draft, const bool *reached, IrBlockId id, uint32_t *items) {
    const IrBlock *block = draft_block(draft, id);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        if (edge_remains(draft, reached, block->predecessors[i], id)) {
            items[kept++] = items[i];
        }
    }
    return kept;
}

static void drop_edges(Draft *draft, const bool *reached, IrBlockId id) {
    for (IrValue value = draft_first(draft, id); value; value = draft_next(draft, value)) {
        IrInst *inst = draft_inst(draft, value);
        if (inst->op == IR_PHI) {
            inst->arg_count = filter(draft, reached, id, draft_args(draft, value));
        } else if (inst->op != IR_NOP) {
            break;
        }
    }
    IrBlock *block = draft_block(draft, id);
    block->predecessor_count = filter(draft, reached, id, block->predecessors);
}

void draft_order(Draft *draft) {
    arena_free(draft->order_arena);
    draft->order_arena = arena_new();
    g_autofree bool *reached = g_new0(bool, draft->blocks->len);
    uint32_t count = find_order(draft, reached);
    for (uint32_t i = 0; i < count; i++) {
        drop_edges(draft, reached, draft->order[i]);
    }
    draft->tree = block_tree_new(draft->order_arena, draft_block(draft, 0), draft->blocks->len,
                                 draft->order, count);
}
