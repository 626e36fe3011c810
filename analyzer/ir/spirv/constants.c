// Evaluates module-scope values when they are first used, and writes initial bytes.
#include "analyzer/ir/spirv/lower.h"
#include "analyzer/ir/spirv/newer.h"

#include <string.h>

enum {
    MAX_INITIAL_MEBIBYTES = 2048,
};

static uint64_t literal_bits(const SpirvInst *inst) {
    if (inst->op == SpvOpConstantTrue || inst->op == SpvOpSpecConstantTrue) {
        return 1;
    }
    if (inst->op == SpvOpConstantSampler) {
        return spirv_word(inst, 3) * SAMPLER_CLAMP_TO_EDGE |
               (spirv_word(inst, 4) ? SAMPLER_NORMALIZED : 0) |
               (spirv_word(inst, 5) == SpvSamplerFilterModeLinear ? SAMPLER_LINEAR
                                                                  : SAMPLER_NEAREST);
    }
    return spirv_word(inst, 3) | (uint64_t)spirv_word(inst, 4) << 32;
}

static void write_scalar(Lowering *lowering, IrObjectId object, uint8_t *bytes, IrValue value) {
    Draft *draft = lowering->draft;
    const IrInst *inst = draft_inst(draft, value);
    DraftRelocation relocation = {.bytes = bytes};
    relocation.object = draft_locate(draft, value, &relocation.offset);
    if (relocation.object) {
        g_array_append_val(draft->relocations, relocation);
        draft_object(draft, object)->has_pointers = true;
    } else if (inst->op == IR_CONST) {
        memcpy(bytes, &inst->imm, ir_type_size(inst->type));
    } else if (inst->op != IR_UNDEF) {
        lower_fail(lowering, ERROR_UNSUPPORTED, "an initialiser computes with an address");
    }
}

static bool is_composite(const SpirvInst *inst) {
    return inst->op == SpvOpConstantComposite || inst->op == SpvOpSpecConstantComposite;
}

// Recursion is as deep as the type, which is limited.
static void write_constant(Lowering *lowering, IrObjectId object, const Type *type, uint64_t offset,
                           uint32_t id) {
    const SpirvInst *inst = spirv_def(lowering->module, id);
    const IrObject *target = &draft_object(lowering->draft, object)->object;
    uint8_t *bytes = (uint8_t *)target->initial;
    uint64_t size = target->layout->size;
    if (!lower_spend(lowering, 1) || inst->op == SpvOpConstantNull || inst->op == SpvOpUndef) {
        return;
    }
    if (is_composite(inst)) {
        for (uint32_t i = 0; i + 3 < inst->count && i < type_part_count(type); i++) {
            TypePart part = type_part(lowering, type, i);
            write_constant(lowering, object, part.type, offset + part.offset, inst->words[i + 3]);
        }
        return;
    }
    Value value = value_of(lowering, id);
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        IrValue scalar = value_scalar(lowering, &value, i);
        uint64_t at = offset + type->leaves[i].offset;
        if (type->is_large || at + ir_type_size(ir_type_of(lowering->draft, scalar)) > size) {
            lower_malformed(lowering, "an initialiser does not fit its variable");
            return;
        }
        write_scalar(lowering, object, bytes + at, scalar);
    }
}

void lower_initial_bytes(Lowering *lowering, IrObjectId object, uint32_t constant) {
    IrObject *target = &draft_object(lowering->draft, object)->object;
    uint64_t size = target->layout->size;
    uint8_t *bytes = size >> 20 < MAX_INITIAL_MEBIBYTES ? g_try_malloc0(size + 1) : NULL;
    if (!bytes) {
        lower_fail(lowering, ERROR_LIMIT,
                   "the initialiser of '%s' is too large (the limit is %d MiB)", target->name,
                   MAX_INITIAL_MEBIBYTES);
        return;
    }
    target->initial = arena_keep(lowering->kernel->arena, bytes);
    write_constant(lowering, object, (const Type *)target->layout, 0, constant);
}

static IrObjectId add_constant(Lowering *lowering, const Type *type, uint32_t id) {
    IrObjectId object =
        draft_add_object(lowering->draft, "constant", &type->layout, SPACE_CONSTANT);
    draft_object(lowering->draft, object)->object.is_hidden = true;
    draft_object(lowering->draft, object)->object.is_readonly = true;
    lower_initial_bytes(lowering, object, id);
    return object;
}

static Value large_constant(Lowering *lowering, const Type *type, uint32_t id) {
    Value pointer = value_pointer(lowering, add_constant(lowering, type, id), type);
    return large_of_memory(&pointer);
}

Value lower_constant_table(Lowering *lowering, const SpirvInst *use, uint32_t constant) {
    const Type *type = type_of(lowering, spirv_def(lowering->module, constant)->type);
    gpointer key = GUINT_TO_POINTER(constant);
    IrObjectId object = GPOINTER_TO_UINT(g_hash_table_lookup(lowering->tables, key));
    if (!object) {
        object = add_constant(lowering, type, constant);
        g_hash_table_insert(lowering->tables, key, GUINT_TO_POINTER(object));
        name_indexed_constant(lowering, use, &draft_object(lowering->draft, object)->object);
    }
    return value_pointer(lowering, object, type);
}

static Value fill(Lowering *lowering, const Type *type, uint64_t bits) {
    IrValue scalars[MAX_SCALARS];
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        scalars[i] = ir_constant(lowering->draft, type->leaves[i].type, bits);
    }
    return value_make(lowering, type, scalars, type->scalar_count);
}

static Value scalar_constant(Lowering *lowering, const Type *type, const SpirvInst *inst) {
    IrConstant *constant = constant_of(lowering, inst->result);
    if (!constant) {
        return fill(lowering, type, literal_bits(inst));
    }
    constant->is_used = true;
    if (!constant->object) {
        return fill(lowering, type, constant->bits);
    }
    Value pointer = value_pointer(lowering, constant->object, type);
    return memory_load(lowering, &pointer, (IrInst){0});
}

Value value_undefined(Lowering *lowering, const Type *type) {
    if (type->is_large) {
        Value pointer = lower_temporary(lowering, type);
        return large_of_memory(&pointer);
    }
    IrValue scalars[MAX_SCALARS];
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        scalars[i] = draft_undefined(lowering->draft, type->leaves[i].type, 0);
    }
    return value_make(lowering, type, scalars, type->scalar_count);
}

static Value given_group_size(Lowering *lowering, const Type *type) {
    IrValue scalars[3];
    for (unsigned i = 0; i < 3; i++) {
        scalars[i] = ir_constant(lowering->draft, IR_I32, MAX(lowering->options.group_size[i], 1));
    }
    return value_make(lowering, type, scalars, 3);
}

// The instruction is lowered like any other, and folds because its operands are constants.
static Value evaluate_as(Lowering *lowering, const SpirvInst *inst, uint32_t op) {
    SpirvInst plain = *inst;
    plain.op = (uint16_t)op;
    if (inst->op == SpvOpSpecConstantOp) {
        plain.words++;
        plain.count--;
        plain.id_words >>= 1;
    }
    lower_instruction(lowering, &plain);
    return *global_slot(lowering, inst->result);
}

Value lower_global(Lowering *lowering, const SpirvInst *inst) {
    const Type *type = type_of(lowering, inst->type);
    switch (inst->op) {
    case SpvOpVariable:
        return lower_variable(lowering, inst);
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpConstantSampler:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
        return scalar_constant(lowering, type, inst);
    case SpvOpConstantNull:
        return type->is_large ? large_constant(lowering, type, inst->result)
                              : fill(lowering, type, 0);
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        if (inst->result == lowering->module->group_size_id && lowering->overrides_group_size) {
            return given_group_size(lowering, type);
        }
        return type->is_large ? large_constant(lowering, type, inst->result)
                              : evaluate_as(lowering, inst, SpvOpCompositeConstruct);
    case OP_CONSTANT_REPLICATE:
    case OP_SPEC_CONSTANT_REPLICATE:
        return evaluate_as(lowering, inst, OP_CONSTRUCT_REPLICATE);
    case SpvOpSpecConstantOp:
        return evaluate_as(lowering, inst, spirv_word(inst, 3));
    default:
        return value_undefined(lowering, type);
    }
}
