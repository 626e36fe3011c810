// Integer dot products, and bfloat16, which the IR holds as the 16 bits of an integer.
#include "analyzer/ir/spirv/lower.h"

#include <string.h>

enum {
    PACKED_LANES = 4,
    OP_FDOT2_MIX_ACC32 = 6916, // SPV_VALVE_mixed_float_dot_product, which older headers lack
    OP_FDOT2_MIX_ACC16 = 6917,
    BFLOAT_SHIFT = 16,
    BFLOAT_NAN = 0x7fc0,
};

typedef struct {
    bool is_signed[2];
    bool accumulates;
    uint32_t word; // of the first operand
} Dot;

static IrVector factors_of(Lowering *lowering, const SpirvInst *inst, uint32_t word) {
    IrVector vector = vector_operand(lowering, inst, word);
    if (vector.count > 1)
        return vector;
    IrVector bytes = {.count = PACKED_LANES};
    for (unsigned i = 0; i < PACKED_LANES; i++)
        bytes.lanes[i] = emit_integer(
            lowering, emit_with(lowering, IR_LSHR, vector.lanes[0], 8UL * i), IR_I8, false);
    return bytes;
}

static void multiply_integers(Lowering *lowering, const SpirvInst *inst, Dot dot) {
    lower_locate(lowering, inst, "dot");
    lowering->draft->flags = IR_IMPLICIT;
    IrType type = type_of(lowering, inst->type)->layout.scalar;
    IrVector a = factors_of(lowering, inst, dot.word), b = factors_of(lowering, inst, dot.word + 1);
    IrValue sum = ir_constant(lowering->draft, type, 0);
    for (unsigned i = 0; i < MIN(a.count, b.count) && !lowering->error; i++) {
        IrValue left = emit_integer(lowering, a.lanes[i], type, dot.is_signed[0]);
        IrValue right = emit_integer(lowering, b.lanes[i], type, dot.is_signed[1]);
        sum = emit_binary(lowering, IR_ADD, sum, emit_binary(lowering, IR_MUL, left, right));
    }
    if (dot.accumulates)
        sum = emit_binary(lowering, dot.is_signed[0] || dot.is_signed[1] ? IR_SADDSAT : IR_UADDSAT,
                          sum, scalar_operand(lowering, inst, dot.word + 2));
    define_scalars(lowering, inst, &sum, 1);
    lowering->draft->flags = 0;
}

// The translator leaves cl_khr_integer_dot_product as calls, named by lower_for_translation.
bool lower_dot_call(Lowering *lowering, const SpirvInst *inst, const char *callee) {
    const char *signs = strstr(callee, "4x8packed_");
    if (!g_str_has_prefix(callee, "dot_") || !signs || strlen(signs += strlen("4x8packed_")) < 2)
        return false;
    multiply_integers(lowering, inst,
                      (Dot){{signs[0] == 's', signs[1] == 's'}, strstr(callee, "acc_sat"), 4});
    return true;
}

IrValue emit_float_conversion(Lowering *lowering, IrValue value, const Type *from, const Type *to) {
    Draft *draft = lowering->draft;
    if (from->is_bfloat) {
        value = emit_integer(lowering, value, IR_I32, false);
        value = ir_emit_conversion(draft, IR_BITCAST, IR_F32,
                                   emit_with(lowering, IR_SHL, value, BFLOAT_SHIFT), 0);
    }
    value = ir_emit_conversion(draft, IR_FCONVERT,
                               !to || to->is_bfloat ? IR_F32 : to->layout.scalar, value, 0);
    if (!to || !to->is_bfloat)
        return value;
    IrValue bits = ir_emit_conversion(draft, IR_BITCAST, IR_I32, value, 0);
    IrValue odd = emit_with(lowering, IR_AND, emit_with(lowering, IR_LSHR, bits, BFLOAT_SHIFT), 1);
    bits = emit_binary(lowering, IR_ADD, bits, emit_with(lowering, IR_ADD, odd, INT16_MAX));
    bits = emit_integer(lowering, emit_with(lowering, IR_LSHR, bits, BFLOAT_SHIFT), IR_I16, false);
    return emit_select(lowering, emit_binary(lowering, IR_FEQ, value, value), bits,
                       ir_constant(draft, IR_I16, BFLOAT_NAN));
}

IrValue emit_conversion(Lowering *lowering, SpvOp op, IrValue value, const Type *from,
                        const Type *to, unsigned mode) {
    static const Type plain = {0};
    if (!from->is_bfloat && !to->is_bfloat)
        return library_convert(lowering->draft, op, to->layout.scalar, value, mode);
    if (op == SpvOpFConvert)
        return emit_float_conversion(lowering, value, from, to);
    if (from->is_bfloat)
        return library_convert(lowering->draft, op, to->layout.scalar,
                               emit_float_conversion(lowering, value, from, NULL), mode);
    return emit_float_conversion(
        lowering, library_convert(lowering->draft, op, IR_F32, value, mode), &plain, to);
}

static void multiply_floats(Lowering *lowering, const SpirvInst *inst, bool accumulates) {
    const Type *type = operand(lowering, inst, 3).type;
    static const Type plain = {0};
    lowering->draft->flags = IR_IMPLICIT;
    IrVector a = vector_operand(lowering, inst, 3), b = vector_operand(lowering, inst, 4);
    IrValue sum = accumulates ? emit_float_conversion(lowering, scalar_operand(lowering, inst, 5),
                                                      type_of(lowering, inst->type), NULL)
                              : ir_constant(lowering->draft, IR_F32, 0);
    for (unsigned i = 0; i < MIN(a.count, b.count); i++) {
        IrValue left = emit_float_conversion(lowering, a.lanes[i], type, NULL);
        IrValue right = emit_float_conversion(lowering, b.lanes[i], type, NULL);
        sum = emit_binary(lowering, IR_FADD, sum, emit_binary(lowering, IR_FMUL, left, right));
    }
    sum = emit_float_conversion(lowering, sum, &plain, type_of(lowering, inst->type));
    define_scalars(lowering, inst, &sum, 1);
}

bool lower_dot(Lowering *lowering, const SpirvInst *inst) {
    bool is_mixed = inst->op == OP_FDOT2_MIX_ACC32 || inst->op == OP_FDOT2_MIX_ACC16;
    if (is_mixed || (inst->op == SpvOpDot && operand(lowering, inst, 3).type->is_bfloat)) {
        multiply_floats(lowering, inst, is_mixed);
        return true;
    }
    if (inst->op < SpvOpSDot || inst->op > SpvOpSUDotAccSat)
        return false;
    unsigned form = (inst->op - SpvOpSDot) % 3; // signed, unsigned, or signed by unsigned
    multiply_integers(lowering, inst,
                      (Dot){{form != 1, form == 0}, inst->op >= SpvOpSDotAccSat, 3});
    return true;
}
