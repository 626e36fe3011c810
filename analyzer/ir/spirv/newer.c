// Hides from SPIRV-Tools' parser the instructions that are newer than it is.
#include "analyzer/ir/spirv/newer.h"
#include "analyzer/ir/spirv/parse.h"
#include "analyzer/ir/spirv/tools.h"

#include <string.h>

enum {
    MAX_PASSES = 4096,
    NEWEST_VERSION = 0x10600,
    NOP_WORD = 1 << 16 | SpvOpNop,
};

static spv_result_t count_words(void *offset, const spv_parsed_instruction_t *parsed) {
    *(size_t *)offset += parsed->num_words;
    return SPV_SUCCESS;
}

// False if some instruction runs past the end.
static bool mask(uint32_t *words, size_t count, size_t at, bool all_of_its_kind) {
    uint32_t op = words[at] & SpvOpCodeMask;
    do {
        size_t length = words[at] >> SpvWordCountShift;
        if (length == 0 || length > count - at)
            return false;
        for (size_t i = (words[at] & SpvOpCodeMask) == op ? length : 0; i-- > 0;)
            words[at + i] = NOP_WORD;
        at += length;
    } while (all_of_its_kind && at < count);
    return true;
}

uint32_t *spirv_mask_newer(const uint32_t *words, size_t count) {
    g_autofree uint32_t *copy = g_memdup2(words, count * sizeof *words);
    copy[1] = MIN(copy[1], NEWEST_VERSION);
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    bool parses = false, helps = true;
    for (unsigned pass = 0; pass < MAX_PASSES && helps && !parses; pass++) {
        size_t at = SPIRV_HEADER_WORDS;
        spv_diagnostic why = NULL;
        parses = spvBinaryParse(context, &at, copy, count, NULL, count_words, &why) == SPV_SUCCESS;
        helps = !parses && why && at < count && copy[at] != NOP_WORD &&
                mask(copy, count, at, strstr(why->error, "Invalid opcode") != NULL);
        spvDiagnosticDestroy(why);
    }
    spvContextDestroy(context);
    return parses ? g_steal_pointer(&copy) : NULL;
}
