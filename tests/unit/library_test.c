// The built-ins, expanded into a builder of this test's own that evaluates each operation at once.
#include "analyzer/ir/library/library.h"

#include <math.h>
#include <setjmp.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>
#include <spirv/unified1/spirv.h>
#include <stdarg.h>

#include <cmocka.h>

struct IrBuilder {
    IrValue count;
    IrType types[2048];
    uint64_t bits[2048];
};

IrValue ir_constant(IrBuilder *builder, IrType type, uint64_t bits) {
    IrValue value = ++builder->count;
    assert_true(value < G_N_ELEMENTS(builder->bits));
    builder->types[value] = type;
    builder->bits[value] = bits;
    return value;
}

IrType ir_type_of(const IrBuilder *builder, IrValue value) {
    return builder->types[value];
}

static IrValue evaluate(IrBuilder *builder, IrOp op, IrType type, const IrValue args[3],
                        unsigned mode) {
    IrType operand = builder->types[args[0]];
    assert_non_null(ir_evaluator(op, type, operand));
    for (unsigned i = 1; i < 3; i++)
        assert_int_equal(builder->types[args[i]],
                         i < ir_op_arity(op) ? ir_later_operand_type(op, type, operand) : IR_VOID);
    uint64_t bits[] = {builder->bits[args[0]], builder->bits[args[1]], builder->bits[args[2]]};
    return ir_constant(builder, type, ir_evaluate(op, type, operand, mode, bits));
}

IrValue ir_emit(IrBuilder *builder, IrOp op, IrType type, IrValue a, IrValue b, IrValue c) {
    return evaluate(builder, op, type, (IrValue[]){a, b, c}, 0);
}

IrValue ir_emit_conversion(IrBuilder *builder, IrOp op, IrType type, IrValue value, unsigned mode) {
    return evaluate(builder, op, type, (IrValue[3]){value}, mode);
}

typedef struct {
    IrType type;
    unsigned count;
    double lanes[IR_MAX_LANES];
} Numbers;

// clang-format off
#define OF(T, ...) {IR_##T, sizeof((double[]){__VA_ARGS__}) / sizeof(double), {__VA_ARGS__}}
// clang-format on
#define F(...) OF(F32, __VA_ARGS__)
#define INT(...) OF(I32, __VA_ARGS__)
#define CHAR(...) OF(I8, __VA_ARGS__)
#define TRUTH(...) OF(BOOL, __VA_ARGS__)

typedef struct {
    uint32_t instruction;
    Numbers args[3];
    Numbers results[2];
} Case;

static uint64_t bits_of(IrType type, double number) {
    if (ir_type_is_float(type))
        return ir_float_bits(type, number);
    return (uint64_t)(int64_t)number & (UINT64_MAX >> (64 - 8 * ir_type_size(type)));
}

static void expect(const IrBuilder *builder, const Case *c, const IrVector *got,
                   const Numbers *wanted) {
    assert_int_equal(got->count, wanted->count);
    for (unsigned i = 0; i < wanted->count; i++) {
        assert_int_equal(builder->types[got->lanes[i]], wanted->type);
        uint64_t bits = builder->bits[got->lanes[i]];
        if (bits != bits_of(wanted->type, wanted->lanes[i]))
            fail_msg("instruction %u, lane %u: %#" G_GINT64_MODIFIER "x is not %g", c->instruction,
                     i, bits, wanted->lanes[i]);
    }
}

static void check(bool (*expand)(IrBuilder *, LibraryCall *), const Case *cases, size_t count) {
    for (const Case *c = cases; c < cases + count; c++) {
        IrBuilder builder = {0};
        LibraryCall call = {.instruction = c->instruction,
                            .result_type = c->results[0].type,
                            .result.count = c->results[0].count};
        for (; call.arg_count < 3 && c->args[call.arg_count].count; call.arg_count++) {
            const Numbers *arg = &c->args[call.arg_count];
            call.args[call.arg_count].count = arg->count;
            for (unsigned i = 0; i < arg->count; i++)
                call.args[call.arg_count].lanes[i] =
                    ir_constant(&builder, arg->type, bits_of(arg->type, arg->lanes[i]));
        }
        assert_true(expand(&builder, &call));
        expect(&builder, c, &call.result, &c->results[0]);
        expect(&builder, c, &call.second, &c->results[1]);
    }
}

static void opencl_functions(G_GNUC_UNUSED void **state) {
    static const Case cases[] = {
        {OpenCLstd_Fract,
         {F(-1e-20, -INFINITY, 2.25, NAN)},
         {F(0x1.fffffep-1, -0.0, 0.25, NAN), F(-1, -INFINITY, 2, NAN)}},
        {OpenCLstd_Modf, {F(-2, -2.5, INFINITY)}, {F(-0.0, -0.5, 0), F(-2, -2, INFINITY)}},
        {OpenCLstd_Frexp, {OF(F16, 12, 0, 0x1p-24)}, {OF(F16, 0.75, 0, 0.5), INT(4, 0, -23)}},
        {OpenCLstd_Remquo, {F(101, -5), F(1, 2)}, {F(0, -1), INT(101, -2)}},
        {OpenCLstd_Ldexp, {OF(F64, 3, 1), INT(-2)}, {OF(F64, 0.75, 0.25)}},
        {OpenCLstd_Maxmag, {F(-3, 2, NAN), F(2, -2, 1)}, {F(-3, 2, 1)}},
        {OpenCLstd_Sign, {F(-0.0, NAN, -7, 1e-40)}, {F(-0.0, 0, -1, 1)}},
        {OpenCLstd_Smoothstep, {F(2), F(6), F(1, 3, 9)}, {F(0, 0.15625, 1)}},
        {OpenCLstd_SHadd, {CHAR(127, -128, -3), CHAR(127, -127, 0)}, {CHAR(127, -128, -2)}},
        {OpenCLstd_URhadd, {CHAR(255, 0), CHAR(254, 1)}, {CHAR(255, 1)}},
        {OpenCLstd_SAbs_diff, {CHAR(-128), CHAR(127)}, {CHAR(255)}},
        {OpenCLstd_S_Upsample, {CHAR(-1), CHAR(2)}, {OF(I16, -254)}},
        {OpenCLstd_Length, {F(0x3p100, 0x4p100)}, {F(0x5p100)}},
        {OpenCLstd_Normalize, {F(0x3p-140, 0x4p-140)}, {F(0.6, 0.8)}},
        {OpenCLstd_Normalize, {F(-INFINITY, 5)}, {F(-1, 0)}},
        {OpenCLstd_Normalize, {F(0, -0.0)}, {F(0, -0.0)}},
        {OpenCLstd_Cross, {F(1, 2, 3, 9), F(4, 5, 6, 9)}, {F(-3, 6, -3, 0)}},
        {OpenCLstd_Select, {F(1), F(2), INT(1)}, {F(2)}},
        {OpenCLstd_Select, {F(1, 2), F(3, 4), INT(1, -1)}, {F(1, 4)}},
        {OpenCLstd_Bitselect, {F(3), F(-1), F(-0.0)}, {F(-3)}},
        {OpenCLstd_Shuffle2, {INT(10, 11), INT(12, 13), INT(3, 0, 6, 1)}, {INT(13, 10, 12, 11)}},
    };
    check(library_expand_opencl, cases, G_N_ELEMENTS(cases));
}

static void glsl_functions(G_GNUC_UNUSED void **state) {
    static const Case cases[] = {
        {GLSLstd450SSign, {INT(-9, 0, 4)}, {INT(-1, 0, 1)}},
        {GLSLstd450FindILsb, {INT(0, 24)}, {INT(-1, 3)}},
        {GLSLstd450FindSMsb, {INT(0, -1, -9, 9)}, {INT(-1, -1, 3, 3)}},
        {GLSLstd450FindUMsb, {INT(0, -1)}, {INT(-1, 31)}},
        {GLSLstd450PackUnorm4x8, {F(-1, 0.2, 1, 7)}, {INT(0xffff3300)}},
        {GLSLstd450PackSnorm2x16, {F(-5, 1)}, {INT(0x7fff8001)}},
        {GLSLstd450PackHalf2x16, {F(1, -2)}, {INT(0xc0003c00)}},
        {GLSLstd450PackDouble2x32, {INT(0, 0x40080000)}, {OF(F64, 3)}},
        {GLSLstd450UnpackSnorm4x8, {INT(0x007f8180)}, {F(-1, -1, 1, 0)}},
        {GLSLstd450UnpackHalf2x16, {INT(0xc0003c00)}, {F(1, -2)}},
        {GLSLstd450UnpackDouble2x32, {OF(F64, 3)}, {INT(0, 0x40080000)}},
        {GLSLstd450Reflect, {F(1, -2), F(0, 1)}, {F(1, 2)}},
        {GLSLstd450Refract, {F(0, -1), F(0, 1), F(0.5)}, {F(0, -1)}},
        {GLSLstd450Refract, {F(1, 0), F(0, 1), F(2)}, {F(0, 0)}},
        {GLSLstd450FaceForward, {F(1, 2), F(1, 1), F(1, 1)}, {F(-1, -2)}},
        {GLSLstd450Determinant, {F(1, 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0)}, {F(30)}},
        {GLSLstd450MatrixInverse,
         {F(1, 2, 3, 0, 1, 4, 5, 6, 0)},
         {F(-24, 18, 5, 20, -15, -4, -5, 4, 1)}},
    };
    check(library_expand_glsl, cases, G_N_ELEMENTS(cases));
}

static void core_instructions(G_GNUC_UNUSED void **state) {
    static const Case cases[] = {
        {SpvOpIAddCarry, {INT(-1, 1), INT(2, 2)}, {INT(1, 3), INT(1, 0)}},
        {SpvOpSMulExtended, {INT(-2), INT(3)}, {INT(-6), INT(-1)}},
        {SpvOpShiftLeftLogical, {OF(I64, 1), CHAR(40)}, {OF(I64, 0x1p40)}},
        {SpvOpBitFieldInsert, {INT(0xffff), INT(0x15), INT(4, 4)}, {INT(0xff5f)}},
        {SpvOpBitFieldInsert, {INT(1), INT(-2), INT(0, 32)}, {INT(-2)}},
        {SpvOpBitFieldUExtract, {INT(-1), INT(5), INT(0)}, {INT(0)}},
        {SpvOpBitFieldSExtract, {INT(0xe0, 0x70), INT(4), INT(4)}, {INT(-2, 7)}},
        {SpvOpFMod, {F(-1), F(3)}, {F(2)}},
        {SpvOpFRem, {F(-1), F(3)}, {F(-1)}},
        {SpvOpQuantizeToF16, {F(1.0001, -1e-6, 1e6)}, {F(1, -0.0, INFINITY)}},
        {SpvOpFOrdGreaterThan, {F(1, 2, 3, NAN), F(2)}, {TRUTH(0, 0, 1, 0)}},
        {SpvOpFUnordLessThan, {F(1, 2, 3, NAN), F(2)}, {TRUTH(1, 0, 0, 1)}},
        {SpvOpFUnordEqual, {F(1, 2, 3, NAN), F(2)}, {TRUTH(0, 1, 0, 1)}},
        {SpvOpIsNormal, {F(0x1p-126, 0x1p-127, INFINITY, NAN)}, {TRUTH(1, 0, 0, 0)}},
    };
    check(library_expand_core, cases, G_N_ELEMENTS(cases));
}

static void integer_conversions_saturate(G_GNUC_UNUSED void **state) {
    static const struct {
        uint32_t op;
        IrType from, to;
        double value, expected;
    } cases[] = {
        {SpvOpSConvert, IR_I32, IR_I8, -200, -128},
        {SpvOpSConvert, IR_I8, IR_I64, -3, -3},
        {SpvOpUConvert, IR_I64, IR_I16, -1, 65535},
        {SpvOpSatConvertSToU, IR_I8, IR_I32, -3, 0},
        {SpvOpSatConvertSToU, IR_I32, IR_I8, 256, 255},
        {SpvOpSatConvertUToS, IR_I8, IR_I8, 200, 127},
        {SpvOpSatConvertUToS, IR_I8, IR_I16, 200, 200},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        IrBuilder builder = {0};
        IrValue value =
            ir_constant(&builder, cases[i].from, bits_of(cases[i].from, cases[i].value));
        value = library_convert(&builder, cases[i].op, cases[i].to, value, IR_SATURATE);
        assert_int_equal(builder.bits[value], bits_of(cases[i].to, cases[i].expected));
    }
}

static void every_function_has_a_row(G_GNUC_UNUSED void **state) {
    for (uint32_t i = 0; i <= OpenCLstd_UMad_hi; i++) {
        bool exists = i <= OpenCLstd_Fast_normalize || i >= OpenCLstd_UAbs ||
                      (i >= OpenCLstd_SAbs && i <= OpenCLstd_Select);
        assert_int_equal(library_opencl_name(i) != NULL, exists);
    }
    for (uint32_t i = GLSLstd450Round; i < GLSLstd450Count; i++) {
        bool interpolates =
            i >= GLSLstd450InterpolateAtCentroid && i <= GLSLstd450InterpolateAtOffset;
        assert_int_equal(library_glsl_name(i) != NULL, !interpolates && i != GLSLstd450IMix);
    }
}

static void misfit_arguments_are_refused(G_GNUC_UNUSED void **state) {
    IrBuilder builder = {0};
    LibraryCall call = {.instruction = OpenCLstd_Pow, .arg_count = 1, .result.count = 1};
    call.args[0] = (IrVector){1, {ir_constant(&builder, IR_F32, 0)}};
    assert_false(library_expand_opencl(&builder, &call));
    call.instruction = UINT32_MAX;
    assert_false(library_expand_opencl(&builder, &call));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opencl_functions),         cmocka_unit_test(glsl_functions),
        cmocka_unit_test(core_instructions),        cmocka_unit_test(integer_conversions_saturate),
        cmocka_unit_test(every_function_has_a_row), cmocka_unit_test(misfit_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
