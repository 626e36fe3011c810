// Reads what a kernel says about its launch: the group size, its hint, and the subgroup size.
#include "analyzer/ir/spirv/lower.h"

// Returns whether any of the three ids from `word` on is a specialisation constant.
static bool specialise_sizes(Lowering *lowering, const SpirvInst *inst, uint32_t word) {
    const IrBuildOptions *options = &lowering->options;
    bool found = false;
    for (uint32_t i = 0; i < 3; i++) {
        IrConstant *constant = constant_of(lowering, spirv_word(inst, word + i));
        if (!constant) {
            continue;
        }
        found = true;
        constant->sides |= 1U << i;
        if (options->group_size[0] && !constant->is_stated) {
            constant->bits = MAX(options->group_size[i], 1);
        }
        lowering->has_chosen_size |=
            options->group_size[0] || options->constants || constant->is_stated;
    }
    return found;
}

static void read_mode(Lowering *lowering, const SpirvInst *inst) {
    IrKernel *kernel = lowering->kernel;
    uint32_t mode = spirv_word(inst, 2);
    if (mode == SpvExecutionModeSubgroupSize) {
        kernel->required_subgroup_size = spirv_word(inst, 3);
    } else if (mode == SpvExecutionModeDerivativeGroupQuadsNV ||
               mode == SpvExecutionModeDerivativeGroupLinearNV) {
        lowering->derivative_mode = mode;
    } else if (mode == SpvExecutionModeLocalSizeId) {
        specialise_sizes(lowering, inst, 3);
    }
    for (uint32_t i = 0; i < 3; i++) {
        if (mode == SpvExecutionModeLocalSize) {
            kernel->required_size[i] = spirv_word(inst, 3 + i);
        } else if (mode == SpvExecutionModeLocalSizeHint) {
            kernel->size_hint[i] = spirv_word(inst, 3 + i);
        } else if (mode == SpvExecutionModeLocalSizeId) {
            kernel->required_size[i] = (uint32_t)constant_operand(lowering, inst, 3 + i, 1);
        }
    }
}

// A WorkgroupSize constant wins over the execution mode.
static void read_shader_size(Lowering *lowering, bool is_open) {
    uint32_t *size = lowering->kernel->required_size;
    const uint32_t *given = lowering->options.group_size;
    lowering->overrides_group_size = is_open && given[0];
    for (uint32_t i = 0; i < 3; i++) {
        if (lowering->module->group_size_id) {
            Value sizes = value_of(lowering, lowering->module->group_size_id);
            size[i] = (uint32_t)draft_inst(lowering->draft, value_scalar(lowering, &sizes, i))->imm;
        } else if (is_open) {
            size[i] = given[0] ? MAX(given[i], 1) : 0;
        }
        if (size[i] == 0 && !is_open) {
            lower_fail(lowering, ERROR_INPUT, "its group size is 0");
        }
    }
}

void lower_execution_modes(Lowering *lowering, const SpirvEntry *entry) {
    const SpirvModule *module = lowering->module;
    bool is_specialised = specialise_sizes(lowering, spirv_def(module, module->group_size_id), 3);
    const GSList *modes = g_hash_table_lookup(module->modes, GUINT_TO_POINTER(entry->id));
    for (; modes; modes = modes->next) {
        read_mode(lowering, spirv_inst(module, GPOINTER_TO_UINT(modes->data)));
    }
    if (module->is_shader) {
        const Source *source = module->source;
        read_shader_size(lowering,
                         !source->has_group_size && !source->from_spirv && !is_specialised);
        uint32_t *size = lowering->kernel->required_size;
        if (is_specialised && !lowering->has_chosen_size && size[0] == 1 && size[1] == 1 &&
            size[2] == 1) {
            lowering->kernel->wants_group_size = source->from_spirv || source->reads_group_size;
            if (!lowering->kernel->wants_group_size) {
                size[0] = size[1] = size[2] = 0;
            }
        }
    }
}
