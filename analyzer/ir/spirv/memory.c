// Loads, stores and copies. A value too large to split into scalars is a pointer to a hidden
// variable that holds a copy of it, and that nothing changes afterwards.
#include "analyzer/ir/spirv/lower.h"

enum {
    MAX_CAST_STEPS = 16,
};

Value memory_of_large(Lowering *lowering, const Value *large) {
    Value pointer = value_pointer(lowering, 0, large->type);
    pointer.one = large->one;
    pointer.space = large->space;
    return pointer;
}

Value large_of_memory(const Value *pointer) {
    return (Value){.type = pointer->pointee,
                   .pointee = pointer->pointee,
                   .one = pointer->one,
                   .space = pointer->space};
}

Value memory_part(Lowering *lowering, const Value *pointer, uint64_t index) {
    TypePart part = type_part(lowering, pointer->pointee, index);
    Value inner = *pointer;
    inner.pointee = part.type;
    inner.one = draft_offset(lowering->draft, pointer->one, part.offset);
    return inner;
}

// Completes `access` for the run of scalars that starts at `leaf`.
static IrInst access_to(const Value *pointer, const Leaf *leaf, IrInst access) {
    access.type = leaf->type == IR_BOOL ? IR_I32 : leaf->type;
    access.lanes = leaf->lanes;
    access.space = pointer->space;
    uint64_t bits = (access.aux ? access.aux : ir_type_size(access.type)) | leaf->offset;
    access.aux = (uint32_t)(bits & -bits);
    return access;
}

static void copy_large(Lowering *lowering, const Value *to, const Value *from, IrInst access) {
    uint8_t outer = lowering->draft->flags;
    lowering->draft->flags |= access.flags & (IR_COHERENT | IR_NON_PRIVATE);
    memory_copy(lowering, to, from);
    lowering->draft->flags = outer;
}

Value memory_load(Lowering *lowering, const Value *pointer, IrInst access) {
    const Type *type = pointer->pointee;
    if (type->is_large) {
        Value copy = lower_temporary(lowering, type);
        copy_large(lowering, &copy, pointer, access);
        return large_of_memory(&copy);
    }
    IrValue scalars[MAX_SCALARS];
    access.op = IR_LOAD;
    for (uint32_t i = 0; i < type->scalar_count; i += type->leaves[i].lanes) {
        const Leaf *leaf = &type->leaves[i];
        IrValue address = draft_offset(lowering->draft, pointer->one, leaf->offset);
        IrValue loaded = draft_add(lowering->draft, access_to(pointer, leaf, access), &address, 1);
        for (uint32_t lane = 0; lane < leaf->lanes; lane++) {
            scalars[i + lane] = leaf->type == IR_BOOL ? emit_with(lowering, IR_NE, loaded + lane, 0)
                                                      : loaded + lane;
        }
    }
    return value_make(lowering, type, scalars, type->scalar_count);
}

static void store_run(Lowering *lowering, const Value *pointer, const Value *value, uint32_t first,
                      Leaf leaf, IrInst access) {
    Draft *draft = lowering->draft;
    IrValue args[IR_MAX_LANES + 1] = {draft_offset(draft, pointer->one, leaf.offset)};
    for (uint32_t lane = 0; lane < leaf.lanes; lane++) {
        IrValue scalar = value_scalar(lowering, value, first + lane);
        if (leaf.type == IR_BOOL) {
            IrValue one = ir_constant(draft, IR_I32, 1);
            scalar = emit_select(lowering, scalar, one, ir_constant(draft, IR_I32, 0));
        }
        args[lane + 1] = scalar;
    }
    access.op = IR_STORE;
    draft_add(draft, access_to(pointer, &leaf, access), args, leaf.lanes + 1U);
}

void memory_store(Lowering *lowering, const Value *pointer, const Value *value, IrInst access) {
    const Type *type = pointer->pointee;
    if (type->is_large != value->type->is_large) {
        lower_malformed(lowering, "a store's value does not have its pointer's type");
    } else if (type->is_large) {
        Value source = memory_of_large(lowering, value);
        copy_large(lowering, pointer, &source, access);
    } else {
        for (uint32_t i = 0; i < type->scalar_count; i += type->leaves[i].lanes) {
            store_run(lowering, pointer, value, i, type->leaves[i], access);
        }
    }
}

// Until the draft is finished, a copy has its source's space in `kind`.
void memory_copy_bytes(Lowering *lowering, const Value *to, const Value *from, IrValue size) {
    IrValue args[] = {to->one, from->one, size};
    IrInst copy = {.op = IR_COPY, .space = to->space, .kind = from->space};
    draft_add(lowering->draft, copy, args, G_N_ELEMENTS(args));
}

// Recursion is as deep as the type, which is limited.
void memory_copy(Lowering *lowering, const Value *to, const Value *from) {
    if (!to->pointee->is_large) {
        Value value = memory_load(lowering, from, (IrInst){0});
        memory_store(lowering, to, &value, (IrInst){0});
    } else if (to->pointee == from->pointee) {
        memory_copy_bytes(lowering, to, from,
                          ir_constant(lowering->draft, IR_I64, to->pointee->layout.size));
    } else {
        for (uint64_t i = 0; i < type_part_count(to->pointee) && lower_spend(lowering, 1); i++) {
            Value to_part = memory_part(lowering, to, i);
            Value from_part = memory_part(lowering, from, i);
            memory_copy(lowering, &to_part, &from_part);
        }
    }
}

static bool casts_a_variable(const SpirvModule *module, const SpirvInst *pointer) {
    bool is_cast = false;
    for (unsigned step = 0; step < MAX_CAST_STEPS; step++) {
        const SpirvInst *source = spirv_operand(module, pointer, 3);
        uint32_t op = pointer->op;
        if (op == SpvOpSpecConstantOp) {
            op = spirv_word(pointer, 3);
            source = spirv_operand(module, pointer, 4);
        }
        if (op != SpvOpBitcast && op != SpvOpInBoundsPtrAccessChain && op != SpvOpPtrAccessChain &&
            op != SpvOpPtrCastToGeneric) {
            return is_cast && op == SpvOpVariable;
        }
        is_cast |= op == SpvOpBitcast;
        pointer = source;
    }
    return false;
}

// Where a cast stands right on a variable, Clang states the variable's alignment. What the source
// promises, and what other compilers rely on, is that of the type that it is cast to.
static IrInst read_access(Lowering *lowering, const SpirvInst *inst, const Type *type) {
    const SpirvModule *module = lowering->module;
    bool loads = inst->op == SpvOpLoad;
    uint32_t mask = spirv_word(inst, loads ? 4 : 3);
    IrInst access = {.flags = mask & SpvMemoryAccessVolatileMask ? IR_VOLATILE : 0};
    access.flags |= access_coherence(lowering, inst);
    access.aux = mask & SpvMemoryAccessAlignedMask ? spirv_word(inst, loads ? 5 : 4) : 0;
    if (access.aux && access.aux < type->layout.align && !module->source->from_spirv &&
        casts_a_variable(module, spirv_operand(module, inst, loads ? 3 : 1))) {
        access.aux = type->layout.align;
    }
    return access;
}

static bool is_held(Lowering *lowering, uint32_t id) {
    if (!spirv_id(lowering->module, id)->is_held || !lowering->options.keep_variables) {
        return spirv_id(lowering->module, id)->is_held;
    }
    const SpirvInst *pointer = spirv_def(lowering->module, spirv_def(lowering->module, id)->type);
    return type_of(lowering, spirv_word(pointer, 3))->layout.scalar == IR_PTR;
}

// An image is a pointer to its object, so loading one from a shader's variable reads nothing.
static Value load_image(Lowering *lowering, const Value *pointer) {
    unsigned sampler = SAMPLER_NORMALIZED | SAMPLER_CLAMP_TO_EDGE | SAMPLER_LINEAR;
    IrValue scalars[] = {pointer->one, ir_constant(lowering->draft, IR_I32, sampler)};
    bool is_sampled = pointer->pointee->inst->op == SpvOpTypeSampledImage;
    return value_make(lowering, pointer->pointee, scalars, 1U + is_sampled);
}

// Choosing among a built-in vector's lanes keeps the vector out of memory, where each lane would
// seem to vary with all three dimensions.
static bool load_builtin_lane(Lowering *lowering, const SpirvInst *load) {
    const SpirvInst *chain = spirv_operand(lowering->module, load, 3);
    uint32_t variable = spirv_word(chain, 3);
    if (chain->op != SpvOpAccessChain || chain->count != 5 ||
        !is_builtin_variable(lowering, variable)) {
        return false;
    }
    Value whole = lower_builtin(lowering, variable, value_of(lowering, variable).pointee);
    IrVector vector = {.count = MIN(whole.type->scalar_count, IR_MAX_LANES)};
    for (uint32_t i = 0; i < vector.count; i++) {
        vector.lanes[i] = value_scalar(lowering, &whole, i);
    }
    IrValue lane = emit_lane(lowering, &vector, scalar_operand(lowering, chain, 4), 0);
    define_scalars(lowering, load, &lane, 1);
    return true;
}

static void lower_load(Lowering *lowering, const SpirvInst *inst) {
    if (load_builtin_lane(lowering, inst)) {
        return;
    }
    uint32_t id = spirv_word(inst, 3);
    if (is_builtin_variable(lowering, id)) {
        value_define(lowering, inst, lower_builtin(lowering, id, type_of(lowering, inst->type)));
        return;
    }
    Value pointer = value_of(lowering, id);
    SpvOp content = pointer.pointee->inst->op;
    if (is_held(lowering, id)) {
        value_define(lowering, inst, pointer);
    } else if (pointer.is_descriptors) {
        lower_unsupported(lowering, inst, "a copy of an array of descriptors");
    } else if (lowering->module->is_shader && pointer.space != SPACE_PRIVATE &&
               (content == SpvOpTypeImage || content == SpvOpTypeSampledImage)) {
        value_define(lowering, inst, load_image(lowering, &pointer));
    } else {
        value_define(lowering, inst,
                     memory_load(lowering, &pointer, read_access(lowering, inst, pointer.pointee)));
    }
}

// Clang writes `v.x = 1` as a load of the vector, a change of the lane, and a store of the whole.
// Returns that load, or NULL.
static const SpirvInst *find_lane_update(const SpirvModule *module, const SpirvInst *store) {
    const SpirvInst *change = spirv_operand(module, store, 2);
    if (change->op != SpvOpCompositeInsert && change->op != SpvOpVectorShuffle &&
        change->op != SpvOpVectorInsertDynamic) {
        return NULL;
    }
    const SpirvInst *load =
        spirv_operand(module, change, change->op == SpvOpCompositeInsert ? 4 : 3);
    if (load->op != SpvOpLoad || spirv_word(load, 3) != spirv_word(store, 1) ||
        change != store - 1 || store - load > 3) {
        return NULL;
    }
    for (const SpirvInst *between = load + 1; between < change; between++) {
        if (between->op != SpvOpVectorShuffle) {
            return NULL;
        }
    }
    return load;
}

static void store_dynamic_lane(Lowering *lowering, const Value *pointer, const SpirvInst *insert) {
    const IrLayout *vector = &pointer->pointee->layout;
    Value lane = *pointer;
    lane.pointee = type_element(pointer->pointee);
    lane.one = emit_index(lowering, pointer->one, scalar_operand(lowering, insert, 5),
                          vector->stride, vector->count);
    Value value = operand(lowering, insert, 4);
    memory_store(lowering, &lane, &value, (IrInst){0});
}

static void store_changed_lanes(Lowering *lowering, const Value *pointer, const Value *value,
                                const Value *old, IrInst access) {
    const Type *type = pointer->pointee;
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        if (value_scalar(lowering, value, i) != value_scalar(lowering, old, i)) {
            Leaf leaf = type->leaves[i];
            leaf.lanes = 1;
            store_run(lowering, pointer, value, i, leaf, access);
        }
    }
}

// To index a constant array, glslang stores all of it in a variable of its own, at every use.
// Reading the constant in place spares a run those stores.
static bool redirect_to_table(Lowering *lowering, const SpirvInst *store) {
    const SpirvModule *module = lowering->module;
    const SpirvInst *variable = spirv_operand(module, store, 1);
    const SpirvId *id = spirv_id(module, variable->result);
    if (spirv_operand(module, store, 2)->op != SpvOpConstantComposite || id->is_held ||
        module->source->from_spirv || g_strcmp0(id->name, "indexable") != 0 ||
        source_declaration(module->source, function_name(lowering), id->name).line ||
        !id->function) {
        return false;
    }
    value_define(lowering, variable, lower_constant_table(lowering, store, spirv_word(store, 2)));
    return true;
}

static void lower_store(Lowering *lowering, const SpirvInst *inst) {
    if (redirect_to_table(lowering, inst)) {
        return;
    }
    Value value = operand(lowering, inst, 2);
    if (is_held(lowering, spirv_word(inst, 1))) {
        value_define(lowering, spirv_operand(lowering->module, inst, 1), value);
        return;
    }
    Value pointer = operand(lowering, inst, 1);
    IrInst access = read_access(lowering, inst, pointer.pointee);
    const SpirvInst *load = pointer.pointee->layout.kind == LAYOUT_VECTOR
                                ? find_lane_update(lowering->module, inst)
                                : NULL;
    if (!load) {
        memory_store(lowering, &pointer, &value, access);
    } else if (inst[-1].op == SpvOpVectorInsertDynamic) {
        store_dynamic_lane(lowering, &pointer, inst - 1);
    } else {
        Value old = value_of(lowering, load->result);
        store_changed_lanes(lowering, &pointer, &value, &old, access);
    }
}

static void lower_copy(Lowering *lowering, const SpirvInst *inst) {
    Value to = operand(lowering, inst, 1);
    Value from = operand(lowering, inst, 2);
    if (inst->op == SpvOpCopyMemory) {
        memory_copy(lowering, &to, &from);
    } else {
        IrValue size = emit_integer(lowering, scalar_operand(lowering, inst, 3), IR_I64, false);
        memory_copy_bytes(lowering, &to, &from, size);
    }
}

bool lower_memory(Lowering *lowering, const SpirvInst *inst) {
    switch (inst->op) {
    case SpvOpVariable:
        if (!is_held(lowering, inst->result)) {
            lower_variable(lowering, inst);
        }
        return true;
    case SpvOpLoad:
        lower_load(lowering, inst);
        return true;
    case SpvOpStore:
        lower_store(lowering, inst);
        return true;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        lower_copy(lowering, inst);
        return true;
    default:
        return false;
    }
}
