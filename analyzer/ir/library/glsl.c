// The functions of GLSL.std.450, but for the interpolations that only fragment shaders have, and
// those of SPV_AMD_shader_trinary_minmax.
#include "analyzer/ir/library/rules.h"

#include <math.h>
#include <spirv/unified1/AMD_shader_trinary_minmax.h>
#include <spirv/unified1/GLSL.std.450.h>

static IrValue integer_sign(IrBuilder *b, const Lane *lane) {
    IrValue floored = emit2(b, IR_SMAX, lane->x, integer_like(b, lane->x, UINT64_MAX));
    return emit2(b, IR_SMIN, floored, integer_like(b, lane->x, 1));
}

static IrValue fraction(IrBuilder *b, const Lane *lane) {
    return emit2(b, IR_FSUB, lane->x, emit1(b, IR_FLOOR, lane->x));
}

static IrValue mix(IrBuilder *b, const Lane *lane) {
    IrValue rest = emit2(b, IR_FSUB, float_like(b, lane->z, 1), lane->z);
    IrValue first = emit2(b, IR_FMUL, lane->x, rest);
    return emit2(b, IR_FADD, first, emit2(b, IR_FMUL, lane->y, lane->z));
}

static IrValue lowest_bit(IrBuilder *b, const Lane *lane) {
    IrValue none = integer_like(b, lane->x, UINT64_MAX);
    IrValue is_zero = emit_test(b, IR_EQ, lane->x, integer_like(b, lane->x, 0));
    IrValue place = emit_select(b, is_zero, none, emit1(b, IR_CTZ, lane->x));
    return resize_integer(b, IR_SEXT, lane->type, place);
}

// In a negative number, it is the highest zero that counts.
static IrValue highest_bit(IrBuilder *b, const Lane *lane) {
    IrValue x = lane->x;
    IrValue top = integer_like(b, x, width_of(b, x) - 1);
    if (lane->op == IR_ASHR)
        x = emit2(b, IR_XOR, x, emit2(b, IR_ASHR, x, top));
    return resize_integer(b, IR_SEXT, lane->type, emit2(b, IR_SUB, top, emit1(b, IR_CLZ, x)));
}

// The integer that stands for 1.0 in a normalised field.
static double full_scale(IrType field, bool is_signed) {
    return ldexp(1, 8 * (int)ir_type_size(field) - is_signed) - 1;
}

static IrType field_type(IrOp op, unsigned count) {
    return op == IR_BITCAST ? IR_I32 : count == 4 ? IR_I8 : IR_I16;
}

static IrValue to_field(IrBuilder *b, IrOp op, IrType field, IrValue x) {
    if (op == IR_BITCAST)
        return x;
    if (op == IR_FCONVERT)
        return emit_as_integer(b, emit_cast(b, IR_FCONVERT, IR_F16, x));
    x = emit2(b, IR_FMAX, x, float_like(b, x, -1));
    x = emit2(b, IR_FMUL, x, float_like(b, x, full_scale(field, op == IR_FTOS)));
    return emit_cast(b, op, field, emit1(b, IR_RINT, x));
}

static IrValue from_field(IrBuilder *b, IrOp op, IrValue field) {
    if (op == IR_BITCAST)
        return field;
    if (op == IR_FCONVERT)
        return emit_cast(b, IR_FCONVERT, IR_F32, emit_cast(b, IR_BITCAST, IR_F16, field));
    IrValue x = emit_cast(b, op, IR_F32, field);
    x = emit2(b, IR_FDIV, x, float_like(b, x, full_scale(ir_type_of(b, field), op == IR_STOF)));
    return op == IR_STOF ? emit2(b, IR_FMAX, x, float_like(b, x, -1)) : x;
}

static bool pack(IrBuilder *b, LibraryCall *call, IrOp op) {
    const IrVector *v = &call->args[0];
    IrType field = field_type(op, v->count);
    IrType whole = op == IR_BITCAST ? IR_I64 : IR_I32;
    IrValue packed = IR_NONE;
    for (unsigned i = 0; i < v->count; i++) {
        IrValue part = emit_cast(b, IR_ZEXT, whole, to_field(b, op, field, v->lanes[i]));
        IrValue place = ir_constant(b, whole, (uint64_t)i * 8 * ir_type_size(field));
        packed = i == 0 ? part : emit2(b, IR_OR, packed, emit2(b, IR_SHL, part, place));
    }
    call->result.lanes[0] = emit_cast(b, IR_BITCAST, call->result_type, packed);
    return call->result.count == 1;
}

static bool unpack(IrBuilder *b, LibraryCall *call, IrOp op) {
    IrValue packed = emit_as_integer(b, call->args[0].lanes[0]);
    IrType field = field_type(op, call->result.count);
    for (unsigned i = 0; i < call->result.count; i++) {
        IrValue place = integer_like(b, packed, (uint64_t)i * 8 * ir_type_size(field));
        IrValue part = emit_cast(b, IR_TRUNC, field, emit2(b, IR_LSHR, packed, place));
        call->result.lanes[i] = from_field(b, op, part);
    }
    return true;
}

static const LibraryRow rows[] = {
    [GLSLstd450Floor] = {"floor", 1, .op = IR_FLOOR},
    [GLSLstd450Ceil] = {"ceil", 1, .op = IR_CEIL},
    [GLSLstd450Sin] = {"sin", 1, .op = IR_SIN},
    [GLSLstd450Cos] = {"cos", 1, .op = IR_COS},
    [GLSLstd450Tan] = {"tan", 1, .op = IR_TAN},
    [GLSLstd450Asin] = {"asin", 1, .op = IR_ASIN},
    [GLSLstd450Acos] = {"acos", 1, .op = IR_ACOS},
    [GLSLstd450Atan] = {"atan", 1, .op = IR_ATAN},
    [GLSLstd450Sinh] = {"sinh", 1, .op = IR_SINH},
    [GLSLstd450Cosh] = {"cosh", 1, .op = IR_COSH},
    [GLSLstd450Tanh] = {"tanh", 1, .op = IR_TANH},
    [GLSLstd450Asinh] = {"asinh", 1, .op = IR_ASINH},
    [GLSLstd450Acosh] = {"acosh", 1, .op = IR_ACOSH},
    [GLSLstd450Atanh] = {"atanh", 1, .op = IR_ATANH},
    [GLSLstd450Exp] = {"exp", 1, .op = IR_EXP},
    [GLSLstd450Log] = {"log", 1, .op = IR_LOG},
    [GLSLstd450Exp2] = {"exp2", 1, .op = IR_EXP2},
    [GLSLstd450Log2] = {"log2", 1, .op = IR_LOG2},
    [GLSLstd450Sqrt] = {"sqrt", 1, .op = IR_SQRT},
    [GLSLstd450Round] = {"round", 1, .op = IR_RINT},
    [GLSLstd450RoundEven] = {"roundEven", 1, .op = IR_RINT},
    [GLSLstd450Trunc] = {"trunc", 1, .op = IR_FTRUNC},
    [GLSLstd450FAbs] = {"abs", 1, .op = IR_FABS},
    [GLSLstd450SAbs] = {"abs", 1, .op = IR_SABS},
    [GLSLstd450FSign] = {"sign", 1, .lane = rule_sign},
    [GLSLstd450SSign] = {"sign", 1, .lane = integer_sign},
    [GLSLstd450Fract] = {"fract", 1, .lane = fraction},
    [GLSLstd450Radians] = {"radians", 1, .lane = rule_radians},
    [GLSLstd450Degrees] = {"degrees", 1, .lane = rule_degrees},
    [GLSLstd450Atan2] = {"atan", 2, .op = IR_ATAN2},
    [GLSLstd450Pow] = {"pow", 2, .op = IR_POW},
    [GLSLstd450InverseSqrt] = {"inversesqrt", 1, .op = IR_RSQRT},
    [GLSLstd450Fma] = {"fma", 3, .op = IR_FMA},
    [GLSLstd450Ldexp] = {"ldexp", 2, .op = IR_LDEXP, .lane = rule_by_integer},
    [GLSLstd450Modf] = {"modf", 1, .lane = rule_modf, .second = rule_whole_part},
    [GLSLstd450ModfStruct] = {"modf", 1, .lane = rule_modf, .second = rule_whole_part},
    [GLSLstd450Frexp] = {"frexp", 1, .op = IR_MANTISSA, .second = rule_exponent},
    [GLSLstd450FrexpStruct] = {"frexp", 1, .op = IR_MANTISSA, .second = rule_exponent},

    [GLSLstd450FMin] = {"min", 2, .op = IR_FMIN},
    [GLSLstd450FMax] = {"max", 2, .op = IR_FMAX},
    [GLSLstd450FClamp] = {"clamp", 3, .op = IR_FMAX, .lane = rule_clamp},
    [GLSLstd450NMin] = {"min", 2, .op = IR_FMIN},
    [GLSLstd450NMax] = {"max", 2, .op = IR_FMAX},
    [GLSLstd450NClamp] = {"clamp", 3, .op = IR_FMAX, .lane = rule_clamp},
    [GLSLstd450UMin] = {"min", 2, .op = IR_UMIN},
    [GLSLstd450UMax] = {"max", 2, .op = IR_UMAX},
    [GLSLstd450UClamp] = {"clamp", 3, .op = IR_UMAX, .lane = rule_clamp},
    [GLSLstd450SMin] = {"min", 2, .op = IR_SMIN},
    [GLSLstd450SMax] = {"max", 2, .op = IR_SMAX},
    [GLSLstd450SClamp] = {"clamp", 3, .op = IR_SMAX, .lane = rule_clamp},
    [GLSLstd450FMix] = {"mix", 3, .lane = mix},
    [GLSLstd450Step] = {"step", 2, .lane = rule_step},
    [GLSLstd450SmoothStep] = {"smoothstep", 3, .lane = rule_smoothstep},
    [GLSLstd450FindILsb] = {"findLSB", 1, .lane = lowest_bit},
    [GLSLstd450FindSMsb] = {"findMSB", 1, .op = IR_ASHR, .lane = highest_bit},
    [GLSLstd450FindUMsb] = {"findMSB", 1, .lane = highest_bit},

    [GLSLstd450PackSnorm4x8] = {"packSnorm4x8", 1, .op = IR_FTOS, .vector = pack},
    [GLSLstd450UnpackSnorm4x8] = {"unpackSnorm4x8", 1, .op = IR_STOF, .vector = unpack},
    [GLSLstd450PackUnorm4x8] = {"packUnorm4x8", 1, .op = IR_FTOU, .vector = pack},
    [GLSLstd450UnpackUnorm4x8] = {"unpackUnorm4x8", 1, .op = IR_UTOF, .vector = unpack},
    [GLSLstd450PackSnorm2x16] = {"packSnorm2x16", 1, .op = IR_FTOS, .vector = pack},
    [GLSLstd450UnpackSnorm2x16] = {"unpackSnorm2x16", 1, .op = IR_STOF, .vector = unpack},
    [GLSLstd450PackUnorm2x16] = {"packUnorm2x16", 1, .op = IR_FTOU, .vector = pack},
    [GLSLstd450UnpackUnorm2x16] = {"unpackUnorm2x16", 1, .op = IR_UTOF, .vector = unpack},
    [GLSLstd450PackHalf2x16] = {"packHalf2x16", 1, .op = IR_FCONVERT, .vector = pack},
    [GLSLstd450UnpackHalf2x16] = {"unpackHalf2x16", 1, .op = IR_FCONVERT, .vector = unpack},
    [GLSLstd450PackDouble2x32] = {"packDouble2x32", 1, .op = IR_BITCAST, .vector = pack},
    [GLSLstd450UnpackDouble2x32] = {"unpackDouble2x32", 1, .op = IR_BITCAST, .vector = unpack},

    [GLSLstd450Length] = {"length", 1, .vector = rule_length},
    [GLSLstd450Distance] = {"distance", 2, .vector = rule_distance},
    [GLSLstd450Cross] = {"cross", 2, .vector = rule_cross},
    [GLSLstd450Normalize] = {"normalize", 1, .vector = rule_normalize},
    [GLSLstd450FaceForward] = {"faceforward", 3, .vector = rule_face_forward},
    [GLSLstd450Reflect] = {"reflect", 2, .vector = rule_reflect},
    [GLSLstd450Refract] = {"refract", 3, .vector = rule_refract},
    [GLSLstd450Determinant] = {"determinant", 1, .vector = rule_determinant},
    [GLSLstd450MatrixInverse] = {"inverse", 1, .vector = rule_inverse},
};

bool library_expand_glsl(IrBuilder *builder, LibraryCall *call) {
    return call->instruction < G_N_ELEMENTS(rows) &&
           library_apply(builder, &rows[call->instruction], call);
}

const char *library_glsl_name(uint32_t instruction) {
    return instruction < G_N_ELEMENTS(rows) ? rows[instruction].name : NULL;
}

static IrValue extreme_of_three(IrBuilder *b, const Lane *lane) {
    return emit2(b, lane->op, emit2(b, lane->op, lane->x, lane->y), lane->z);
}

static IrValue middle_of_three(IrBuilder *b, const Lane *lane) {
    IrValue low = emit2(b, minimum_for(lane->op), lane->x, lane->y);
    IrValue high = emit2(b, lane->op, lane->x, lane->y);
    return rule_clamp(b, &(Lane){lane->z, low, high, lane->type, lane->op});
}

static const LibraryRow trinary_rows[] = {
    [AMD_shader_trinary_minmaxFMin3AMD] = {"min3", 3, .op = IR_FMIN, .lane = extreme_of_three},
    [AMD_shader_trinary_minmaxUMin3AMD] = {"min3", 3, .op = IR_UMIN, .lane = extreme_of_three},
    [AMD_shader_trinary_minmaxSMin3AMD] = {"min3", 3, .op = IR_SMIN, .lane = extreme_of_three},
    [AMD_shader_trinary_minmaxFMax3AMD] = {"max3", 3, .op = IR_FMAX, .lane = extreme_of_three},
    [AMD_shader_trinary_minmaxUMax3AMD] = {"max3", 3, .op = IR_UMAX, .lane = extreme_of_three},
    [AMD_shader_trinary_minmaxSMax3AMD] = {"max3", 3, .op = IR_SMAX, .lane = extreme_of_three},
    [AMD_shader_trinary_minmaxFMid3AMD] = {"mid3", 3, .op = IR_FMAX, .lane = middle_of_three},
    [AMD_shader_trinary_minmaxUMid3AMD] = {"mid3", 3, .op = IR_UMAX, .lane = middle_of_three},
    [AMD_shader_trinary_minmaxSMid3AMD] = {"mid3", 3, .op = IR_SMAX, .lane = middle_of_three},
};

bool library_expand_trinary(IrBuilder *builder, LibraryCall *call) {
    return call->instruction < G_N_ELEMENTS(trinary_rows) &&
           library_apply(builder, &trinary_rows[call->instruction], call);
}

const char *library_trinary_name(uint32_t instruction) {
    return instruction < G_N_ELEMENTS(trinary_rows) ? trinary_rows[instruction].name : NULL;
}
