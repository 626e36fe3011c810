// The shape of a SPIR-V module's words, for code that edits them.
#ifndef KCHECK_BASE_SPIRV_WORDS_H
#define KCHECK_BASE_SPIRV_WORDS_H

#include <spirv/unified1/spirv.h>
#include <stdint.h>
#include <string.h>

enum {
    HEADER_VERSION = 1,
    HEADER_BOUND = 3,
    HEADER_WORDS = 5,
};

#define VERSION_WORD(minor) (UINT32_C(1) << 16 | (minor) << 8)

static inline uint32_t opcode_of(const uint32_t *instruction) {
    return *instruction & SpvOpCodeMask;
}

static inline uint32_t length_of(const uint32_t *instruction) {
    return *instruction >> SpvWordCountShift;
}

// The string that starts at this word of the instruction; NULL if there is none.
static inline const char *string_at(const uint32_t *instruction, uint32_t word) {
    uint32_t length = length_of(instruction);
    return word < length && memchr(instruction + word, 0, (length - word) * sizeof *instruction)
               ? (const char *)(instruction + word)
               : NULL;
}

// Later revisions, such as 102, only add to 100.
#define SHADER_DEBUG_INFO "NonSemantic.Shader.DebugInfo."

#endif
