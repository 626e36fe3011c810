// Holds a draft against the rules of ir.h between passes. A copy of it is finished and validated,
// so that the rules stand in one place.
#include "analyzer/ir/passes/passes.h"

// Has its own of all that draft_finish changes, and shares the rest.
static Draft copy_to_finish(const Draft *draft, Arena *arena) {
    Draft copy = *draft;
    copy.arena = arena;
    copy.insts = g_array_copy(draft->insts);
    copy.blocks = g_array_copy(draft->blocks);
    copy.objects = g_array_copy(draft->objects);
    copy.relocations = g_array_new(FALSE, FALSE, sizeof(DraftRelocation));
    copy.order = arena_keep(arena, g_memdup2(draft->order, draft->tree.count * sizeof(IrBlockId)));
    for (IrBlockId id = 0; id < copy.blocks->len; id++) {
        IrBlock *block = draft_block(&copy, id);
        block->successors =
            g_memdup2(block->successors, block->successor_count * sizeof(IrBlockId));
    }
    return copy;
}

static void free_copy(Draft *copy) {
    for (IrBlockId id = 0; id < copy->blocks->len; id++) {
        g_free(draft_block(copy, id)->successors);
    }
    g_array_unref(copy->insts);
    g_array_unref(copy->blocks);
    g_array_unref(copy->objects);
    g_array_unref(copy->relocations);
}

bool draft_validate(const Draft *draft, const char *kernel_name, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    Draft copy = copy_to_finish(draft, arena);
    IrKernel kernel = {.arena = arena, .name = kernel_name};
    draft_finish(&copy, &kernel);
    free_copy(&copy);
    return ir_validate(&kernel, error);
}
