// The functions of OpenCL.std. The half_ and native_ ones are as precise as the others.
#include "analyzer/ir/library/rules.h"

#include <math.h>
#include <spirv/unified1/OpenCL.std.h>

static IrValue identity(G_GNUC_UNUSED IrBuilder *b, const Lane *lane) {
    return lane->x;
}

static IrValue multiply_add(IrBuilder *b, const Lane *lane) {
    IrValue product = emit2(b, lane->op, lane->x, lane->y);
    return emit2(b, lane->op == IR_FMUL ? IR_FADD : IR_ADD, product, lane->z);
}

static IrValue by_magnitude(IrBuilder *b, const Lane *lane) {
    IrValue size_x = emit1(b, IR_FABS, lane->x);
    IrValue size_y = emit1(b, IR_FABS, lane->y);
    bool larger = lane->op == IR_FMAX;
    IrValue value = emit2(b, lane->op, lane->x, lane->y);
    value = emit_select(b, emit_test(b, IR_FLT, size_x, size_y), larger ? lane->y : lane->x, value);
    return emit_select(b, emit_test(b, IR_FLT, size_y, size_x), larger ? lane->x : lane->y, value);
}

static IrValue quiet_nan(IrBuilder *b, const Lane *lane) {
    return ir_constant(b, lane->type, ir_float_bits(lane->type, NAN));
}

static IrValue floor_part(IrBuilder *b, const Lane *lane) {
    return emit1(b, IR_FLOOR, lane->x);
}

// Never 1, even where the subtraction rounds to it. Zeros and infinities give a signed zero.
static IrValue fraction(IrBuilder *b, const Lane *lane) {
    IrValue x = lane->x;
    IrValue zero = float_like(b, x, 0);
    IrValue one = float_like(b, x, 1);
    IrValue below_one = emit2(b, IR_NEXTAFTER, one, zero);
    IrValue rest = emit2(b, IR_FSUB, x, floor_part(b, lane));
    rest = emit_select(b, emit_test(b, IR_FEQ, rest, one), below_one, rest);
    IrValue special = emit_is_infinite(b, x);
    special = emit2(b, IR_OR, special, emit_test(b, IR_FEQ, x, zero));
    return emit_select(b, special, emit2(b, IR_COPYSIGN, zero, x), rest);
}

static IrValue gamma_sign(IrBuilder *b, const Lane *lane) {
    return ir_emit(b, IR_GAMMA_SIGN, IR_I32, lane->x, IR_NONE, IR_NONE);
}

static IrValue quotient(IrBuilder *b, const Lane *lane) {
    return ir_emit(b, IR_QUOTIENT, IR_I32, lane->x, lane->y, IR_NONE);
}

static IrValue cosine(IrBuilder *b, const Lane *lane) {
    return emit1(b, IR_COS, lane->x);
}

static IrValue reciprocal(IrBuilder *b, const Lane *lane) {
    return emit2(b, IR_FDIV, float_like(b, lane->x, 1), lane->x);
}

static IrValue absolute_difference(IrBuilder *b, const Lane *lane) {
    IrValue low = emit2(b, minimum_for(lane->op), lane->x, lane->y);
    return emit2(b, IR_SUB, emit2(b, lane->op, lane->x, lane->y), low);
}

// x + y is 2 (x & y) + (x ^ y), and also 2 (x | y) - (x ^ y), so a mean needs no wider type.
static IrValue half_of_xor(IrBuilder *b, const Lane *lane) {
    IrValue differing = emit2(b, IR_XOR, lane->x, lane->y);
    return emit2(b, lane->op, differing, integer_like(b, differing, 1));
}

static IrValue mean_down(IrBuilder *b, const Lane *lane) {
    IrValue both = emit2(b, IR_AND, lane->x, lane->y);
    return emit2(b, IR_ADD, both, half_of_xor(b, lane));
}

static IrValue mean_up(IrBuilder *b, const Lane *lane) {
    IrValue either = emit2(b, IR_OR, lane->x, lane->y);
    return emit2(b, IR_SUB, either, half_of_xor(b, lane));
}

static IrValue upsample(IrBuilder *b, const Lane *lane) {
    IrValue high = emit_cast(b, IR_ZEXT, lane->type, lane->x);
    high = emit2(b, IR_SHL, high, integer_like(b, high, width_of(b, lane->x)));
    return emit2(b, IR_OR, high, emit_cast(b, IR_ZEXT, lane->type, lane->y));
}

static IrValue mix(IrBuilder *b, const Lane *lane) {
    IrValue span = emit2(b, IR_FSUB, lane->y, lane->x);
    return emit2(b, IR_FADD, lane->x, emit2(b, IR_FMUL, span, lane->z));
}

static IrValue select_bits(IrBuilder *b, const Lane *lane) {
    IrValue no = emit_as_integer(b, lane->x);
    IrValue yes = emit_as_integer(b, lane->y);
    return emit_cast(b, IR_BITCAST, lane->type,
                     emit_blend(b, emit_as_integer(b, lane->z), yes, no));
}

static IrValue select_by_test(IrBuilder *b, const Lane *lane) {
    IrValue chosen = emit_test(b, lane->op, lane->z, integer_like(b, lane->z, 0));
    return emit_select(b, chosen, lane->y, lane->x);
}

// A scalar chooses by being other than zero, and a vector's lane by its top bit.
static bool select_lanes(IrBuilder *b, LibraryCall *call, G_GNUC_UNUSED IrOp op) {
    IrOp test = call->result.count == 1 ? IR_NE : IR_SLT;
    return library_apply(b, &(LibraryRow){.arity = 3, .op = test, .lane = select_by_test}, call);
}

// Each bit of the index halves the candidates, whose count is a power of two.
static IrValue pick(IrBuilder *b, const LibraryCall *call, IrValue index) {
    IrValue candidates[2 * IR_MAX_LANES] = {IR_NONE};
    size_t count = 0;
    for (unsigned arg = 0; arg + 1 < call->arg_count; arg++)
        for (unsigned i = 0; i < call->args[arg].count; i++)
            candidates[count++] = call->args[arg].lanes[i];
    IrValue zero = integer_like(b, index, 0);
    for (uint64_t bit = 1; count > 1; bit *= 2) {
        IrValue odd =
            emit_test(b, IR_NE, emit2(b, IR_AND, index, integer_like(b, index, bit)), zero);
        count /= 2;
        for (size_t i = 0; i < count; i++)
            candidates[i] = emit_select(b, odd, candidates[2 * i + 1], candidates[2 * i]);
    }
    return candidates[0];
}

static bool shuffle(IrBuilder *b, LibraryCall *call, G_GNUC_UNUSED IrOp op) {
    const IrVector *mask = &call->args[call->arg_count - 1];
    for (unsigned i = 0; i < mask->count; i++)
        call->result.lanes[i] = pick(b, call, mask->lanes[i]);
    return mask->count == call->result.count;
}

static const LibraryRow rows[] = {
    [OpenCLstd_Acos] = {"acos", 1, .op = IR_ACOS},
    [OpenCLstd_Acosh] = {"acosh", 1, .op = IR_ACOSH},
    [OpenCLstd_Acospi] = {"acospi", 1, .op = IR_ACOSPI},
    [OpenCLstd_Asin] = {"asin", 1, .op = IR_ASIN},
    [OpenCLstd_Asinh] = {"asinh", 1, .op = IR_ASINH},
    [OpenCLstd_Asinpi] = {"asinpi", 1, .op = IR_ASINPI},
    [OpenCLstd_Atan] = {"atan", 1, .op = IR_ATAN},
    [OpenCLstd_Atanh] = {"atanh", 1, .op = IR_ATANH},
    [OpenCLstd_Atanpi] = {"atanpi", 1, .op = IR_ATANPI},
    [OpenCLstd_Cbrt] = {"cbrt", 1, .op = IR_CBRT},
    [OpenCLstd_Ceil] = {"ceil", 1, .op = IR_CEIL},
    [OpenCLstd_Cos] = {"cos", 1, .op = IR_COS},
    [OpenCLstd_Cosh] = {"cosh", 1, .op = IR_COSH},
    [OpenCLstd_Cospi] = {"cospi", 1, .op = IR_COSPI},
    [OpenCLstd_Erf] = {"erf", 1, .op = IR_ERF},
    [OpenCLstd_Erfc] = {"erfc", 1, .op = IR_ERFC},
    [OpenCLstd_Exp] = {"exp", 1, .op = IR_EXP},
    [OpenCLstd_Exp2] = {"exp2", 1, .op = IR_EXP2},
    [OpenCLstd_Exp10] = {"exp10", 1, .op = IR_EXP10},
    [OpenCLstd_Expm1] = {"expm1", 1, .op = IR_EXPM1},
    [OpenCLstd_Fabs] = {"fabs", 1, .op = IR_FABS},
    [OpenCLstd_Floor] = {"floor", 1, .op = IR_FLOOR},
    [OpenCLstd_Ilogb] = {"ilogb", 1, .op = IR_ILOGB},
    [OpenCLstd_Lgamma] = {"lgamma", 1, .op = IR_LGAMMA},
    [OpenCLstd_Log] = {"log", 1, .op = IR_LOG},
    [OpenCLstd_Log2] = {"log2", 1, .op = IR_LOG2},
    [OpenCLstd_Log10] = {"log10", 1, .op = IR_LOG10},
    [OpenCLstd_Log1p] = {"log1p", 1, .op = IR_LOG1P},
    [OpenCLstd_Logb] = {"logb", 1, .op = IR_LOGB},
    [OpenCLstd_Rint] = {"rint", 1, .op = IR_RINT},
    [OpenCLstd_Round] = {"round", 1, .op = IR_ROUND},
    [OpenCLstd_Rsqrt] = {"rsqrt", 1, .op = IR_RSQRT},
    [OpenCLstd_Sin] = {"sin", 1, .op = IR_SIN},
    [OpenCLstd_Sinh] = {"sinh", 1, .op = IR_SINH},
    [OpenCLstd_Sinpi] = {"sinpi", 1, .op = IR_SINPI},
    [OpenCLstd_Sqrt] = {"sqrt", 1, .op = IR_SQRT},
    [OpenCLstd_Tan] = {"tan", 1, .op = IR_TAN},
    [OpenCLstd_Tanh] = {"tanh", 1, .op = IR_TANH},
    [OpenCLstd_Tanpi] = {"tanpi", 1, .op = IR_TANPI},
    [OpenCLstd_Tgamma] = {"tgamma", 1, .op = IR_TGAMMA},
    [OpenCLstd_Trunc] = {"trunc", 1, .op = IR_FTRUNC},
    [OpenCLstd_Atan2] = {"atan2", 2, .op = IR_ATAN2},
    [OpenCLstd_Atan2pi] = {"atan2pi", 2, .op = IR_ATAN2PI},
    [OpenCLstd_Copysign] = {"copysign", 2, .op = IR_COPYSIGN},
    [OpenCLstd_Fdim] = {"fdim", 2, .op = IR_FDIM},
    [OpenCLstd_Fmax] = {"fmax", 2, .op = IR_FMAX},
    [OpenCLstd_Fmin] = {"fmin", 2, .op = IR_FMIN},
    [OpenCLstd_Fmod] = {"fmod", 2, .op = IR_FMOD},
    [OpenCLstd_Hypot] = {"hypot", 2, .op = IR_HYPOT},
    [OpenCLstd_Nextafter] = {"nextafter", 2, .op = IR_NEXTAFTER},
    [OpenCLstd_Pow] = {"pow", 2, .op = IR_POW},
    [OpenCLstd_Powr] = {"powr", 2, .op = IR_POWR},
    [OpenCLstd_Remainder] = {"remainder", 2, .op = IR_FREMAINDER},
    [OpenCLstd_Ldexp] = {"ldexp", 2, .op = IR_LDEXP, .lane = rule_by_integer},
    [OpenCLstd_Pown] = {"pown", 2, .op = IR_POWN, .lane = rule_by_integer},
    [OpenCLstd_Rootn] = {"rootn", 2, .op = IR_ROOTN, .lane = rule_by_integer},
    [OpenCLstd_Fma] = {"fma", 3, .op = IR_FMA},
    [OpenCLstd_Mad] = {"mad", 3, .op = IR_FMUL, .lane = multiply_add},
    [OpenCLstd_Maxmag] = {"maxmag", 2, .op = IR_FMAX, .lane = by_magnitude},
    [OpenCLstd_Minmag] = {"minmag", 2, .op = IR_FMIN, .lane = by_magnitude},
    [OpenCLstd_Nan] = {"nan", 1, .lane = quiet_nan},
    [OpenCLstd_Fract] = {"fract", 1, .lane = fraction, .second = floor_part},
    [OpenCLstd_Frexp] = {"frexp", 1, .op = IR_MANTISSA, .second = rule_exponent},
    [OpenCLstd_Lgamma_r] = {"lgamma_r", 1, .op = IR_LGAMMA, .second = gamma_sign},
    [OpenCLstd_Modf] = {"modf", 1, .lane = rule_modf, .second = rule_whole_part},
    [OpenCLstd_Remquo] = {"remquo", 2, .op = IR_FREMAINDER, .second = quotient},
    [OpenCLstd_Sincos] = {"sincos", 1, .op = IR_SIN, .second = cosine},

    [OpenCLstd_Half_cos] = {"half_cos", 1, .op = IR_COS},
    [OpenCLstd_Half_exp] = {"half_exp", 1, .op = IR_EXP},
    [OpenCLstd_Half_exp2] = {"half_exp2", 1, .op = IR_EXP2},
    [OpenCLstd_Half_exp10] = {"half_exp10", 1, .op = IR_EXP10},
    [OpenCLstd_Half_log] = {"half_log", 1, .op = IR_LOG},
    [OpenCLstd_Half_log2] = {"half_log2", 1, .op = IR_LOG2},
    [OpenCLstd_Half_log10] = {"half_log10", 1, .op = IR_LOG10},
    [OpenCLstd_Half_rsqrt] = {"half_rsqrt", 1, .op = IR_RSQRT},
    [OpenCLstd_Half_sin] = {"half_sin", 1, .op = IR_SIN},
    [OpenCLstd_Half_sqrt] = {"half_sqrt", 1, .op = IR_SQRT},
    [OpenCLstd_Half_tan] = {"half_tan", 1, .op = IR_TAN},
    [OpenCLstd_Half_divide] = {"half_divide", 2, .op = IR_FDIV},
    [OpenCLstd_Half_powr] = {"half_powr", 2, .op = IR_POWR},
    [OpenCLstd_Half_recip] = {"half_recip", 1, .lane = reciprocal},

    [OpenCLstd_Native_cos] = {"native_cos", 1, .op = IR_COS},
    [OpenCLstd_Native_exp] = {"native_exp", 1, .op = IR_EXP},
    [OpenCLstd_Native_exp2] = {"native_exp2", 1, .op = IR_EXP2},
    [OpenCLstd_Native_exp10] = {"native_exp10", 1, .op = IR_EXP10},
    [OpenCLstd_Native_log] = {"native_log", 1, .op = IR_LOG},
    [OpenCLstd_Native_log2] = {"native_log2", 1, .op = IR_LOG2},
    [OpenCLstd_Native_log10] = {"native_log10", 1, .op = IR_LOG10},
    [OpenCLstd_Native_rsqrt] = {"native_rsqrt", 1, .op = IR_RSQRT},
    [OpenCLstd_Native_sin] = {"native_sin", 1, .op = IR_SIN},
    [OpenCLstd_Native_sqrt] = {"native_sqrt", 1, .op = IR_SQRT},
    [OpenCLstd_Native_tan] = {"native_tan", 1, .op = IR_TAN},
    [OpenCLstd_Native_divide] = {"native_divide", 2, .op = IR_FDIV},
    [OpenCLstd_Native_powr] = {"native_powr", 2, .op = IR_POWR},
    [OpenCLstd_Native_recip] = {"native_recip", 1, .lane = reciprocal},

    [OpenCLstd_SAbs] = {"abs", 1, .op = IR_SABS},
    [OpenCLstd_UAbs] = {"abs", 1, .lane = identity},
    [OpenCLstd_SAbs_diff] = {"abs_diff", 2, .op = IR_SMAX, .lane = absolute_difference},
    [OpenCLstd_UAbs_diff] = {"abs_diff", 2, .op = IR_UMAX, .lane = absolute_difference},
    [OpenCLstd_SAdd_sat] = {"add_sat", 2, .op = IR_SADDSAT},
    [OpenCLstd_UAdd_sat] = {"add_sat", 2, .op = IR_UADDSAT},
    [OpenCLstd_SSub_sat] = {"sub_sat", 2, .op = IR_SSUBSAT},
    [OpenCLstd_USub_sat] = {"sub_sat", 2, .op = IR_USUBSAT},
    [OpenCLstd_SMad_sat] = {"mad_sat", 3, .op = IR_SMADSAT},
    [OpenCLstd_UMad_sat] = {"mad_sat", 3, .op = IR_UMADSAT},
    [OpenCLstd_SHadd] = {"hadd", 2, .op = IR_ASHR, .lane = mean_down},
    [OpenCLstd_UHadd] = {"hadd", 2, .op = IR_LSHR, .lane = mean_down},
    [OpenCLstd_SRhadd] = {"rhadd", 2, .op = IR_ASHR, .lane = mean_up},
    [OpenCLstd_URhadd] = {"rhadd", 2, .op = IR_LSHR, .lane = mean_up},
    [OpenCLstd_SClamp] = {"clamp", 3, .op = IR_SMAX, .lane = rule_clamp},
    [OpenCLstd_UClamp] = {"clamp", 3, .op = IR_UMAX, .lane = rule_clamp},
    [OpenCLstd_SMax] = {"max", 2, .op = IR_SMAX},
    [OpenCLstd_UMax] = {"max", 2, .op = IR_UMAX},
    [OpenCLstd_SMin] = {"min", 2, .op = IR_SMIN},
    [OpenCLstd_UMin] = {"min", 2, .op = IR_UMIN},
    [OpenCLstd_SMul_hi] = {"mul_hi", 2, .op = IR_SMULHI},
    [OpenCLstd_UMul_hi] = {"mul_hi", 2, .op = IR_UMULHI},
    [OpenCLstd_SMad_hi] = {"mad_hi", 3, .op = IR_SMULHI, .lane = multiply_add},
    [OpenCLstd_UMad_hi] = {"mad_hi", 3, .op = IR_UMULHI, .lane = multiply_add},
    [OpenCLstd_SMul24] = {"mul24", 2, .op = IR_MUL},
    [OpenCLstd_UMul24] = {"mul24", 2, .op = IR_MUL},
    [OpenCLstd_SMad24] = {"mad24", 3, .op = IR_MUL, .lane = multiply_add},
    [OpenCLstd_UMad24] = {"mad24", 3, .op = IR_MUL, .lane = multiply_add},
    [OpenCLstd_S_Upsample] = {"upsample", 2, .lane = upsample},
    [OpenCLstd_U_Upsample] = {"upsample", 2, .lane = upsample},
    [OpenCLstd_Clz] = {"clz", 1, .op = IR_CLZ},
    [OpenCLstd_Ctz] = {"ctz", 1, .op = IR_CTZ},
    [OpenCLstd_Popcount] = {"popcount", 1, .op = IR_POPCOUNT},
    [OpenCLstd_Rotate] = {"rotate", 2, .op = IR_ROTATE},

    [OpenCLstd_FClamp] = {"clamp", 3, .op = IR_FMAX, .lane = rule_clamp},
    [OpenCLstd_FMax_common] = {"max", 2, .op = IR_FMAX},
    [OpenCLstd_FMin_common] = {"min", 2, .op = IR_FMIN},
    [OpenCLstd_Degrees] = {"degrees", 1, .lane = rule_degrees},
    [OpenCLstd_Radians] = {"radians", 1, .lane = rule_radians},
    [OpenCLstd_Mix] = {"mix", 3, .lane = mix},
    [OpenCLstd_Step] = {"step", 2, .lane = rule_step},
    [OpenCLstd_Smoothstep] = {"smoothstep", 3, .lane = rule_smoothstep},
    [OpenCLstd_Sign] = {"sign", 1, .lane = rule_sign},

    [OpenCLstd_Cross] = {"cross", 2, .vector = rule_cross},
    [OpenCLstd_Distance] = {"distance", 2, .op = IR_HYPOT, .vector = rule_distance},
    [OpenCLstd_Length] = {"length", 1, .op = IR_HYPOT, .vector = rule_length},
    [OpenCLstd_Normalize] = {"normalize", 1, .op = IR_HYPOT, .vector = rule_normalize},
    [OpenCLstd_Fast_distance] = {"fast_distance", 2, .op = IR_SQRT, .vector = rule_distance},
    [OpenCLstd_Fast_length] = {"fast_length", 1, .op = IR_SQRT, .vector = rule_length},
    [OpenCLstd_Fast_normalize] = {"fast_normalize", 1, .op = IR_SQRT, .vector = rule_normalize},

    [OpenCLstd_Bitselect] = {"bitselect", 3, .lane = select_bits},
    [OpenCLstd_Select] = {"select", 3, .vector = select_lanes},
    [OpenCLstd_Shuffle] = {"shuffle", 2, .vector = shuffle},
    [OpenCLstd_Shuffle2] = {"shuffle2", 3, .vector = shuffle},

    // These touch memory, and are here for their names.
    [OpenCLstd_Vloadn] = {.name = "vload"},
    [OpenCLstd_Vstoren] = {.name = "vstore"},
    [OpenCLstd_Vload_half] = {.name = "vload_half"},
    [OpenCLstd_Vload_halfn] = {.name = "vload_half"},
    [OpenCLstd_Vloada_halfn] = {.name = "vloada_half"},
    [OpenCLstd_Vstore_half] = {.name = "vstore_half"},
    [OpenCLstd_Vstore_half_r] = {.name = "vstore_half"},
    [OpenCLstd_Vstore_halfn] = {.name = "vstore_half"},
    [OpenCLstd_Vstore_halfn_r] = {.name = "vstore_half"},
    [OpenCLstd_Vstorea_halfn] = {.name = "vstorea_half"},
    [OpenCLstd_Vstorea_halfn_r] = {.name = "vstorea_half"},
    [OpenCLstd_Printf] = {.name = "printf"},
    [OpenCLstd_Prefetch] = {.name = "prefetch"},
};

bool library_expand_opencl(IrBuilder *builder, LibraryCall *call) {
    return call->instruction < G_N_ELEMENTS(rows) &&
           library_apply(builder, &rows[call->instruction], call);
}

const char *library_opencl_name(uint32_t instruction) {
    return instruction < G_N_ELEMENTS(rows) ? rows[instruction].name : NULL;
}
