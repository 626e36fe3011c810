// The order of the passes.
#include "analyzer/ir/passes/passes.h"

// Each round sees through one more level of pointers held in variables, or of indices that have
// become constant. What is left after the last stays in memory, which is slower but as correct.
enum {
    MAX_ROUNDS = 8,
};

static bool promote(Draft *draft) {
    uint32_t copies = 0;
    uint8_t *promotable = find_promotable(draft, &copies);
    if (copies > 0) {
        split_copies(draft, promotable);
        g_free(promotable);
        promotable = find_promotable(draft, NULL);
    }
    bool promoted = promote_variables(draft, promotable);
    g_free(promotable);
    return promoted || copies > 0;
}

void draft_optimise(Draft *draft) {
    draft_order(draft);
    bool unsettled = true;
    for (unsigned round = 0; round < MAX_ROUNDS && (promote(draft) || unsettled); round++) {
        unsettled = simplify(draft);
        remove_dead_code(draft);
    }
    mark_cast_accesses(draft);
    remove_dead_code(draft);
}
