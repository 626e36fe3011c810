// Takes names from NonSemantic.Shader.DebugInfo.100, for whatever has no OpName.
#include "analyzer/ir/spirv/parse.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

// The places of operands, counted from the instruction's first word.
enum {
    KIND = 4,
    NAME = 5,
    TYPE = 6,
    DECLARED_VARIABLE = 6,
    DEFINED_FUNCTION = 6,
    GLOBAL_VARIABLE = 12,
    FIRST_MEMBER = 14,
    MAX_DEPTH = 16,
};

static const SpirvInst *debug_operand(const SpirvModule *module, const SpirvInst *inst,
                                      uint32_t word) {
    const SpirvInst *found =
        g_hash_table_lookup(module->debug_info, GUINT_TO_POINTER(spirv_word(inst, word)));
    return found ? found : spirv_inst(module, 0);
}

static const char *own_name(const SpirvModule *module, const SpirvInst *inst) {
    return spirv_string(spirv_operand(module, inst, NAME), 2);
}

static void give_name(const SpirvModule *module, uint32_t id, const char *name) {
    SpirvId *entry = spirv_id(module, id);
    if (id != 0 && *name && (!entry->name || *entry->name == '%'))
        entry->name = name;
}

static void name_type(SpirvModule *module, const SpirvInst *type, const SpirvInst *described,
                      unsigned depth) {
    while (type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray) {
        if (++depth > MAX_DEPTH)
            return;
        type = spirv_operand(module, type, 2);
        if (spirv_word(described, KIND) == NonSemanticShaderDebugInfo100DebugTypeArray)
            described = debug_operand(module, described, NAME);
    }
    if (type->op != SpvOpTypeStruct || depth > MAX_DEPTH || spirv_id(module, type->result)->name ||
        spirv_word(described, KIND) != NonSemanticShaderDebugInfo100DebugTypeComposite)
        return;
    spirv_id(module, type->result)->name = own_name(module, described);
    for (uint32_t i = 0; i + 2 < type->count; i++) {
        const SpirvInst *member = debug_operand(module, described, FIRST_MEMBER + i);
        if (spirv_word(member, KIND) != NonSemanticShaderDebugInfo100DebugTypeMember)
            continue;
        spirv_decorate(module, type->result, i, DECORATION_MEMBER_NAME,
                       spirv_id(module, spirv_word(member, NAME))->inst);
        name_type(module, spirv_operand(module, type, 2 + i), debug_operand(module, member, TYPE),
                  depth + 1);
    }
}

static void name_variable(SpirvModule *module, uint32_t id, const SpirvInst *described) {
    const SpirvInst *variable = spirv_def(module, id);
    if (variable->op != SpvOpVariable)
        return;
    give_name(module, id, own_name(module, described));
    name_type(module, spirv_operand(module, spirv_def(module, variable->type), 3),
              debug_operand(module, described, TYPE), 0);
}

void spirv_take_debug_names(SpirvModule *module, const GPtrArray *insts) {
    for (guint i = 0; i < insts->len; i++) {
        const SpirvInst *inst = insts->pdata[i];
        uint32_t kind = spirv_word(inst, KIND);
        if (kind == NonSemanticShaderDebugInfo100DebugGlobalVariable)
            name_variable(module, spirv_word(inst, GLOBAL_VARIABLE), inst);
        else if (kind == NonSemanticShaderDebugInfo100DebugDeclare)
            name_variable(module, spirv_word(inst, DECLARED_VARIABLE),
                          debug_operand(module, inst, NAME));
        else if (kind == NonSemanticShaderDebugInfo100DebugFunctionDefinition)
            give_name(module, spirv_word(inst, DEFINED_FUNCTION),
                      own_name(module, debug_operand(module, inst, NAME)));
    }
}

bool spirv_debug_line(const SpirvModule *module, const SpirvInst *inst, SpirvLine *line) {
    enum {
        FIRST_LINE = 6,
        FIRST_COLUMN = 8,
    };
    uint32_t number = spirv_word(spirv_operand(module, inst, FIRST_LINE), 3);
    if (spirv_word(inst, KIND) != NonSemanticShaderDebugInfo100DebugLine || number == 0)
        return false;
    *line = (SpirvLine){own_name(module, debug_operand(module, inst, NAME)), number,
                        spirv_word(spirv_operand(module, inst, FIRST_COLUMN), 3)};
    return true;
}
