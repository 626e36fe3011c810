// Changes one instruction of a SPIR-V module. Nearly any change to single bytes is refused by the
// validator, and so never reaches kcheck's own code; these keep the framing and, often, the types.
#include "base/spirv_words.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    uint32_t *words;
    size_t count;
    GArray *starts; // of the instructions, as size_t
    GRand *random;
} Module;

static size_t below(const Module *module, size_t end) {
    return g_rand_int(module->random) % MAX(end, 1);
}

static uint32_t *any_instruction(const Module *module) {
    return module->words +
           g_array_index(module->starts, size_t, below(module, module->starts->len));
}

// Prefers one of the same length and result type, whose parts are likely to fit.
static const uint32_t *similar_instruction(const Module *module, const uint32_t *model) {
    for (int tries = 0; tries < 200; tries++) {
        const uint32_t *other = any_instruction(module);
        if (other != model && length_of(other) == length_of(model) && other[1] == model[1])
            return other;
    }
    return model;
}

static uint32_t boundary_value(const Module *module) {
    uint32_t power = UINT32_C(1) << below(module, 32);
    const uint32_t values[] = {0, power, power - 1, power + 1, -power, below(module, 64)};
    return values[below(module, G_N_ELEMENTS(values))];
}

// Literals are few, but a module stays valid whatever they hold.
static void change_literal(const Module *module) {
    for (int tries = 0; tries < 200; tries++) {
        uint32_t *instruction = any_instruction(module);
        uint32_t opcode = opcode_of(instruction);
        uint32_t length = length_of(instruction);
        if (length > 3 && (opcode == SpvOpConstant || opcode == SpvOpSpecConstant ||
                           opcode == SpvOpDecorate || opcode == SpvOpMemberDecorate ||
                           opcode == SpvOpExecutionMode || opcode == SpvOpTypeImage)) {
            instruction[3 + below(module, length - 3)] = boundary_value(module);
            return;
        }
    }
}

static void change_instruction(const Module *module) {
    uint32_t *instruction = any_instruction(module);
    uint32_t length = length_of(instruction);
    if (length < 2)
        return;
    const uint32_t *similar = similar_instruction(module, instruction);
    size_t operand = 1 + below(module, length - 1);
    switch (below(module, 6)) {
    case 0: // another operation of the same family
        instruction[0] += (uint32_t)below(module, 17) - 8;
        break;
    case 1:
        instruction[0] = similar[0];
        break;
    case 2:
        instruction[operand] += (uint32_t)below(module, 9) - 4;
        break;
    case 3:
        instruction[operand] = below(module, module->words[HEADER_BOUND]);
        break;
    case 4:
        instruction[operand] = similar[operand];
        break;
    default:
        instruction[operand] = similar[1 + below(module, length - 1)];
    }
}

static void remove_instruction(Module *module) {
    uint32_t *instruction = any_instruction(module);
    module->count -= length_of(instruction);
    size_t words_after = module->count - (size_t)(instruction - module->words);
    memmove(instruction, instruction + length_of(instruction), words_after * sizeof *instruction);
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    (void)max_size;
    g_autofree uint32_t *words = g_memdup2(data, size);
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Module module = {words, size / sizeof *words, starts, random};
    for (size_t at = HEADER_WORDS; at < module.count && length_of(words + at) > 0 &&
                                   length_of(words + at) <= module.count - at;
         at += length_of(words + at))
        g_array_append_val(starts, at);
    if (starts->len == 0)
        return size;
    size_t choice = below(&module, 10);
    if (choice < 3)
        change_literal(&module);
    else if (choice < 9)
        change_instruction(&module);
    else
        remove_instruction(&module);
    memcpy(data, words, module.count * sizeof *words);
    return module.count * sizeof *words;
}
