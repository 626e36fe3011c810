// Reads the values that the user gives to specialisation constants, and finds the constants that
// shape a kernel.
#include "analyzer/ir/spirv/parse.h"
#include "base/error.h"

#include <string.h>

#define RAW_BITS "bits:"

static bool parse_integer(const char *text, uint32_t width, uint64_t *bits) {
    if (width == 0 || width > 64) {
        return false;
    }
    guint64 highest = G_MAXUINT64 >> (64 - width);
    if (text[0] == '-') {
        gint64 value = 0;
        bool good = g_ascii_string_to_signed(text, 10, -(gint64)(highest / 2) - 1, 0, &value, NULL);
        *bits = (uint64_t)value;
        return good;
    }
    bool is_hex = g_str_has_prefix(text, "0x");
    return g_ascii_string_to_unsigned(is_hex ? text + 2 : text, is_hex ? 16 : 10, 0, highest, bits,
                                      NULL);
}

bool spirv_parse_scalar(const SpirvModule *module, uint32_t type_id, const char *text,
                        uint64_t *bits) {
    const SpirvInst *type = spirv_def(module, type_id);
    uint32_t width = spirv_word(type, 2);
    if (g_str_has_prefix(text, RAW_BITS)) {
        bool is_read = parse_integer(text + strlen(RAW_BITS), 64, bits);
        *bits = type->op == SpvOpTypeBool ? *bits != 0
                                          : *bits & G_MAXUINT64 >> (64 - CLAMP(width, 1, 64));
        return is_read;
    }
    if (type->op == SpvOpTypeBool) {
        *bits = strcmp(text, "true") == 0;
        return *bits || strcmp(text, "false") == 0 || parse_integer(text, 1, bits);
    }
    if (type->op == SpvOpTypeFloat) {
        char *end;
        double value = g_ascii_strtod(text, &end);
        *bits = ir_float_bits(width == 16 ? IR_F16 : width == 32 ? IR_F32 : IR_F64, value);
        return end != text && *end == '\0';
    }
    return parse_integer(text, width, bits);
}

// A module with no specialisation constants takes any setting, since a run may cover many files.
static bool specialise(SpirvModule *module, const char *name, const char *text, GError **error) {
    bool has_constants = false;
    for (uint32_t i = 1; i < module->insts->len; i++) {
        const SpirvInst *inst = spirv_inst(module, i);
        uint32_t spec_id;
        if (!inst->result ||
            !spirv_decorated(module, inst->result, SpvDecorationSpecId, &spec_id)) {
            continue;
        }
        has_constants = true;
        g_autofree char *number = g_strdup_printf("%u", spec_id);
        if (g_strcmp0(spirv_id(module, inst->result)->name, name) != 0 &&
            strcmp(number, name) != 0) {
            continue;
        }
        uint64_t bits;
        if (!spirv_parse_scalar(module, inst->type, text, &bits)) {
            g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "--spec: '%s' cannot hold '%s'", name,
                        text);
            return false;
        }
        g_hash_table_insert(module->specialised, GUINT_TO_POINTER(spec_id), g_strdup(text));
        return true;
    }
    // A host may set constants that the module lacks, and a recording gives those as bits.
    has_constants &= !g_str_has_prefix(text, RAW_BITS);
    if (has_constants) {
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT,
                    "--spec: no specialisation constant has the name or id '%s'", name);
    }
    return !has_constants;
}

bool spirv_read_specialisations(SpirvModule *module, const char *const *settings, GError **error) {
    for (; settings && *settings; settings++) {
        g_auto(GStrv) halves = g_strsplit(*settings, "=", 2);
        if (g_strv_length(halves) != 2) {
            g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "--spec takes NAME=VALUE, not '%s'",
                        *settings);
            return false;
        }
        if (!specialise(module, halves[0], halves[1], error)) {
            return false;
        }
    }
    return true;
}

// Whether an instruction can take a value that is not known until the kernel runs.
static bool takes_open_values(const SpirvModule *module, const SpirvInst *inst, bool in_function) {
    if (!in_function) {
        return inst->op == SpvOpSpecConstantOp ||
               (inst->op == SpvOpSpecConstantComposite && inst->result != module->group_size_id &&
                spirv_def(module, inst->type)->op == SpvOpTypeVector);
    }
    // Images, barriers, atomics and group operations have operands that must be constants.
    bool is_image = inst->op >= SpvOpSampledImage && inst->op <= SpvOpImageQuerySamples;
    bool is_sync = inst->op >= SpvOpControlBarrier && inst->op <= SpvOpAtomicXor;
    return !is_image && !is_sync && inst->op < SpvOpGroupAsyncCopy && inst->op != SpvOpVariable;
}

static void mark_operands(const SpirvModule *module, const SpirvInst *inst, bool *marked) {
    for (uint32_t word = 1; word < inst->count; word++) {
        if (spirv_word_is_id(inst, word) && inst->words[word] < module->id_count &&
            spirv_id(module, inst->words[word])->function == 0) {
            marked[inst->words[word]] = true;
        }
    }
}

void spirv_find_shaping_constants(SpirvModule *module) {
    module->shaping = g_hash_table_new(NULL, NULL);
    if (!module->is_shader) {
        return;
    }
    g_autofree bool *marked = g_new0(bool, module->id_count + 1);
    uint32_t end = module->functions->len ? spirv_function(module, 0)->first : module->insts->len;
    for (uint32_t i = 1; i < module->insts->len; i++) {
        if (!takes_open_values(module, spirv_inst(module, i), i >= end)) {
            mark_operands(module, spirv_inst(module, i), marked);
        }
    }
    for (uint32_t i = end; i-- > 1;) {
        const SpirvInst *inst = spirv_inst(module, i);
        uint32_t spec_id;
        if (inst->result >= module->id_count || !marked[inst->result]) {
            continue;
        }
        mark_operands(module, inst, marked);
        if (spirv_decorated(module, inst->result, SpvDecorationSpecId, &spec_id)) {
            g_hash_table_add(module->shaping, GUINT_TO_POINTER(spec_id));
        }
    }
}
