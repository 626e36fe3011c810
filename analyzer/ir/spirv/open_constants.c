// Lists a kernel's specialisation constants, and gives an object to each that stays open.
#include "analyzer/ir/spirv/lower.h"

static bool has_spec_id(const SpirvModule *module, const SpirvInst *inst, uint32_t *spec_id) {
    return inst->op >= SpvOpSpecConstantTrue && inst->op <= SpvOpSpecConstant &&
           spirv_decorated(module, inst->result, SpvDecorationSpecId, spec_id);
}

IrConstant *constant_of(const Lowering *lowering, uint32_t id) {
    uint32_t spec_id;
    return has_spec_id(lowering->module, spirv_def(lowering->module, id), &spec_id)
               ? g_hash_table_lookup(lowering->constants, GUINT_TO_POINTER(spec_id))
               : NULL;
}

static IrConstant describe(Lowering *lowering, const SpirvInst *inst, uint32_t spec_id) {
    const char *name = spirv_id(lowering->module, inst->result)->name;
    IrConstant constant = {
        .id = spec_id,
        .name = name && *name ? name : ARENA_PRINTF(lowering->kernel->arena, "%u", spec_id),
        .layout = &type_of(lowering, inst->type)->layout,
        .bits = inst->op == SpvOpSpecConstant
                    ? spirv_word(inst, 3) | (uint64_t)spirv_word(inst, 4) << 32
                    : inst->op == SpvOpSpecConstantTrue,
    };
    for (uint32_t i = 0; i < lowering->options.constant_count; i++) {
        if (lowering->options.constants[i].id == spec_id) {
            constant.bits = lowering->options.constants[i].bits;
            constant.is_changed = lowering->options.constants[i].is_changed;
        }
    }
    const char *text =
        g_hash_table_lookup(lowering->module->specialised, GUINT_TO_POINTER(spec_id));
    uint64_t bits;
    constant.is_stated = text && spirv_parse_scalar(lowering->module, inst->type, text, &bits);
    constant.bits = constant.is_stated ? bits : constant.bits;
    return constant;
}

void list_constants(Lowering *lowering) {
    const SpirvModule *module = lowering->module;
    IrKernel *kernel = lowering->kernel;
    uint32_t end = module->functions->len ? spirv_function(module, 0)->first : module->insts->len;
    uint32_t count = 0;
    uint32_t spec_id;
    for (uint32_t i = 1; i < end; i++) {
        count += has_spec_id(module, spirv_inst(module, i), &spec_id);
    }
    kernel->constants = ARENA_NEW(kernel->arena, IrConstant, count + 1);
    for (uint32_t i = 1; i < end && count > 0; i++) {
        if (!has_spec_id(module, spirv_inst(module, i), &spec_id)) {
            continue;
        }
        IrConstant found = describe(lowering, spirv_inst(module, i), spec_id);
        IrConstant *known = g_hash_table_lookup(lowering->constants, GUINT_TO_POINTER(spec_id));
        if (!known) {
            known = &kernel->constants[kernel->constant_count++];
            g_hash_table_insert(lowering->constants, GUINT_TO_POINTER(spec_id), known);
            *known = found;
        } else if (g_ascii_isdigit(*known->name) && (known->bits == 1 || found.bits != 1)) {
            // glslang gives `local_size_x_id = N` a constant of its own, with 1 as the default. A
            // host sets it together with the named constant of that id, whose default is better.
            *known = found;
        } else if (g_ascii_isdigit(*known->name)) {
            known->name = found.name;
        }
    }
}

void open_constants(Lowering *lowering) {
    IrKernel *kernel = lowering->kernel;
    if (!lowering->options.open_constants || !lowering->module->is_shader) {
        return;
    }
    for (uint32_t i = 0; i < kernel->constant_count; i++) {
        IrConstant *constant = &kernel->constants[i];
        if (constant->is_stated || constant->layout->kind != LAYOUT_SCALAR ||
            g_hash_table_contains(lowering->module->shaping, GUINT_TO_POINTER(constant->id))) {
            continue;
        }
        constant->object =
            draft_add_object(lowering->draft, constant->name, constant->layout, SPACE_ARGUMENT);
        IrObject *object = &draft_object(lowering->draft, constant->object)->object;
        object->from_host = object->is_constant = object->is_readonly = true;
    }
}
