// Access chains, and the other instructions that make, compare or ask about pointers.
#include "analyzer/ir/spirv/lower.h"

static void step_into(Lowering *lowering, Value *pointer, IrValue index) {
    const Type *type = pointer->pointee;
    const IrLayout *layout = &type->layout;
    uint64_t count = type_part_count(type);
    const IrInst *constant = draft_inst(lowering->draft, index);
    uint64_t fixed = constant->op == IR_CONST ? constant->imm : UINT64_MAX;
    bool was_last = pointer->is_last_member;
    pointer->is_last_member = layout->kind == LAYOUT_STRUCT && fixed + 1 == count;
    if (layout->kind == LAYOUT_ARRAY) {
        // C programs declare a struct's open tail as an array of one element.
        bool is_open = was_last && count == 1 && !lowering->module->is_shader;
        pointer->one =
            emit_index(lowering, pointer->one, index, layout->stride, is_open ? 0 : count);
        pointer->pointee = type_element(type);
    } else if (fixed < count || count == 0 || layout->kind == LAYOUT_STRUCT) {
        *pointer = memory_part(lowering, pointer, fixed);
    } else {
        TypePart second = type_part(lowering, type, 1);
        pointer->one = emit_index(lowering, pointer->one, index, second.offset, count);
        pointer->pointee = second.type;
    }
}

static uint64_t element_stride(const Lowering *lowering, const Value *pointer) {
    uint32_t stated;
    return spirv_decorated(lowering->module, pointer->type->inst->result, SpvDecorationArrayStride,
                           &stated)
               ? stated
               : type_stride(pointer->pointee);
}

static void lower_access_chain(Lowering *lowering, const SpirvInst *inst) {
    Value pointer = operand(lowering, inst, 3);
    uint32_t word = 4;
    if (pointer.is_descriptors) {
        if (!lower_descriptor(lowering, inst, &pointer, &word)) {
            lower_unsupported(lowering, inst, "a part of an array of descriptors");
            return;
        }
    } else if (inst->op == SpvOpPtrAccessChain || inst->op == SpvOpInBoundsPtrAccessChain) {
        // In an initialiser, the translator counts bytes from a base that it does not cast.
        if (inst->count == 5 && !spirv_id(lowering->module, inst->result)->function) {
            pointer.pointee = type_element(type_of(lowering, inst->type)) ?: pointer.pointee;
        }
        if (inst->count == 5 || constant_operand(lowering, inst, word, 1) != 0) {
            pointer.one = emit_index(lowering, pointer.one, scalar_operand(lowering, inst, word),
                                     element_stride(lowering, &pointer), 0);
        }
        word++;
    }
    for (; word < inst->count; word++) {
        if (pointer.pointee->unmodelled) {
            lower_unsupported(lowering, inst, pointer.pointee->unmodelled);
            return;
        }
        step_into(lowering, &pointer, scalar_operand(lowering, inst, word));
    }
    pointer.type = value_make(lowering, type_of(lowering, inst->type), &pointer.one, 1).type;
    pointer.many = NULL;
    value_define(lowering, inst, pointer);
}

static IrValue ask(Lowering *lowering, IrOp op, IrType type, IrValue pointer) {
    return draft_add(lowering->draft, (IrInst){.op = op, .type = type}, &pointer, 1);
}

static IrValue array_length(Lowering *lowering, const SpirvInst *inst) {
    Value block = operand(lowering, inst, 3);
    Value array = memory_part(lowering, &block, spirv_word(inst, 4));
    lower_locate(lowering, inst, "length");
    lowering->draft->flags = IR_IMPLICIT;
    IrValue bytes = ask(lowering, IR_OBJECT_SIZE, IR_I64, array.one);
    return emit_with(lowering, IR_UDIV, bytes, MAX(array.pointee->layout.stride, 1));
}

static IrValue address_of(Lowering *lowering, const SpirvInst *inst, uint32_t word) {
    IrValue pointer = scalar_operand(lowering, inst, word);
    return ir_emit_conversion(lowering->draft, IR_BITCAST, IR_I64, pointer, 0);
}

static IrValue difference(Lowering *lowering, const SpirvInst *inst) {
    Value first = operand(lowering, inst, 3);
    IrValue minuend = address_of(lowering, inst, 3);
    IrValue bytes = emit_binary(lowering, IR_SUB, minuend, address_of(lowering, inst, 4));
    return emit_with(lowering, IR_SDIV, bytes, MAX(element_stride(lowering, &first), 1));
}

static IrValue is_in(Lowering *lowering, IrValue pointer, IrSpace space) {
    return emit_with(lowering, IR_EQ, ask(lowering, IR_SPACE_OF, IR_I32, pointer), space);
}

static IrValue pointer_result(Lowering *lowering, const SpirvInst *inst) {
    Draft *draft = lowering->draft;
    IrValue first = scalar_operand(lowering, inst, 3);
    switch (inst->op) {
    case SpvOpConvertUToPtr:
        first = emit_integer(lowering, first, IR_I64, false);
        return ir_emit_conversion(draft, IR_BITCAST, IR_PTR, first, 0);
    case SpvOpGenericCastToPtrExplicit: {
        IrValue fits = is_in(lowering, first, type_space(lowering, type_of(lowering, inst->type)));
        return emit_select(lowering, fits, first, ir_constant(draft, IR_PTR, 0));
    }
    case SpvOpGenericPtrMemSemantics: {
        IrValue local = ir_constant(draft, IR_I32, SpvMemorySemanticsWorkgroupMemoryMask);
        IrValue global = ir_constant(draft, IR_I32, SpvMemorySemanticsCrossWorkgroupMemoryMask);
        return emit_select(lowering, is_in(lowering, first, SPACE_LOCAL), local, global);
    }
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
        return emit_binary(lowering, inst->op == SpvOpPtrEqual ? IR_EQ : IR_NE, first,
                           scalar_operand(lowering, inst, 4));
    default:
        return first;
    }
}

static void define_integer(Lowering *lowering, const SpirvInst *inst, IrValue wide) {
    IrValue result =
        emit_integer(lowering, wide, type_of(lowering, inst->type)->layout.scalar, false);
    define_scalars(lowering, inst, &result, 1);
}

bool lower_pointer(Lowering *lowering, const SpirvInst *inst) {
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        lower_access_chain(lowering, inst);
        return true;
    case SpvOpArrayLength:
        define_integer(lowering, inst, array_length(lowering, inst));
        return true;
    case SpvOpConvertPtrToU:
        define_integer(lowering, inst, address_of(lowering, inst, 3));
        return true;
    case SpvOpPtrDiff:
        define_integer(lowering, inst, difference(lowering, inst));
        return true;
    case SpvOpConvertUToPtr:
    case SpvOpPtrCastToGeneric:
    case SpvOpGenericCastToPtr:
    case SpvOpGenericCastToPtrExplicit:
    case SpvOpGenericPtrMemSemantics:
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual: {
        IrValue result = pointer_result(lowering, inst);
        define_scalars(lowering, inst, &result, 1);
        return true;
    }
    default:
        return false;
    }
}
