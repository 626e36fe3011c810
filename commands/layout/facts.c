// Works out a block's packing from its declaration and its API's default.
#include "commands/layout/facts.h"

static const char *const packing_names[] = {
    [PACKING_OMITTED] = "no layout", [PACKING_SHARED] = "shared", [PACKING_PACKED] = "packed",
    [PACKING_STD140] = "std140",     [PACKING_STD430] = "std430", [PACKING_SCALAR] = "scalar",
};

BlockFacts block_facts(const Source *source, const IrObject *object) {
    bool is_vulkan = source->api == API_VULKAN;
    BlockFacts facts = {
        .kind = object->space == SPACE_GLOBAL     ? "buffer"
                : object->space == SPACE_CONSTANT ? "uniform"
                                                  : "push_constant",
        .set = is_vulkan ? object->set : -1,
    };
    const SourceBlock *block = source_block(source, object->block);
    if (!block)
        return facts;
    Packing packing = block->packing;
    if (is_vulkan && packing == PACKING_OMITTED)
        packing = object->space == SPACE_CONSTANT ? PACKING_STD140 : PACKING_STD430;
    facts.packing = packing_names[packing];
    facts.driver_chooses = !is_vulkan && packing <= PACKING_PACKED;
    return facts;
}
