// Whether a shader's access can be seen by other groups. The classic memory model says so on a
// block or its members, and Vulkan's on each access.
#include "analyzer/ir/spirv/lower.h"

static bool is_coherent(const SpirvModule *module, uint32_t id, uint32_t member) {
    for (uint32_t i = spirv_id(module, id)->decorations; i; i = spirv_decoration(module, i)->next) {
        const SpirvDecoration *decoration = spirv_decoration(module, i);
        if (decoration->member == member && (decoration->kind == SpvDecorationCoherent ||
                                             decoration->kind == SpvDecorationVolatile)) {
            return true;
        }
    }
    return false;
}

static bool passes_coherent_member(const SpirvModule *module, const SpirvInst *chain) {
    const SpirvInst *base = spirv_def(module, spirv_operand(module, chain, 3)->type);
    const SpirvInst *type = spirv_operand(module, base, 3);
    for (uint32_t word = 4; word < chain->count; word++) {
        uint32_t member = 0;
        if (type->op == SpvOpTypeStruct) {
            member = spirv_word(spirv_operand(module, chain, word), 3);
            if (is_coherent(module, type->result, member)) {
                return true;
            }
        }
        type = spirv_operand(module, type, 2 + member);
    }
    return false;
}

static bool leads_to_coherent(const SpirvModule *module, const SpirvInst *pointer) {
    for (unsigned depth = 0; depth < MAX_NESTING; depth++) {
        if (pointer->op != SpvOpAccessChain && pointer->op != SpvOpInBoundsAccessChain) {
            break;
        }
        if (passes_coherent_member(module, pointer)) {
            return true;
        }
        pointer = spirv_operand(module, pointer, 3);
    }
    return is_coherent(module, pointer->result, SPIRV_NO_MEMBER);
}

static uint8_t coherence_within(Lowering *lowering, const SpirvInst *inst, uint32_t scope_word) {
    return scope_operand(lowering, inst, scope_word) == SCOPE_DEVICE ? IR_COHERENT : IR_NON_PRIVATE;
}

uint8_t access_coherence(Lowering *lowering, const SpirvInst *inst) {
    const SpirvModule *module = lowering->module;
    if (!module->is_shader) {
        return 0;
    }
    bool loads = inst->op == SpvOpLoad;
    uint32_t word = loads ? 4 : 3;
    uint32_t mask = spirv_word(inst, word);
    if (mask & (SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask)) {
        return coherence_within(lowering, inst, word + 1 + !!(mask & SpvMemoryAccessAlignedMask));
    }
    if (mask & SpvMemoryAccessNonPrivatePointerMask) {
        return IR_NON_PRIVATE;
    }
    return leads_to_coherent(module, spirv_operand(module, inst, loads ? 3 : 1)) ? IR_COHERENT : 0;
}

// Each lower bit of the mask brings one operand, and gradients two.
uint8_t texel_coherence(Lowering *lowering, const SpirvInst *inst, uint32_t mask_word) {
    uint32_t mask = spirv_word(inst, mask_word);
    if (mask & (SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask)) {
        uint32_t before = __builtin_popcount(mask & (SpvImageOperandsMakeTexelAvailableMask - 1)) +
                          !!(mask & SpvImageOperandsGradMask);
        return coherence_within(lowering, inst, mask_word + 1 + before);
    }
    return mask & SpvImageOperandsNonPrivateTexelMask ? IR_NON_PRIVATE : 0;
}
