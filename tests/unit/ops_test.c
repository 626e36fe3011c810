// The pure operations: known values, rounding against the processor's, and loops that agree.
#include "analyzer/ir/ops/forms.h"

#include <fenv.h>
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static uint64_t apply(IrOp op, IrType type, uint64_t a, uint64_t b, uint64_t c) {
    return ir_evaluate(op, type, type, 0, (uint64_t[]){a, b, c});
}

static uint64_t convert(IrOp op, IrType to, IrType from, unsigned mode, uint64_t bits) {
    return ir_evaluate(op, to, from, mode, (uint64_t[3]){bits});
}

static void integers_have_known_values(G_GNUC_UNUSED void **state) {
    static const struct {
        IrOp op;
        IrType type;
        uint64_t a, b, c, expected;
    } cases[] = {
        {IR_ADD, IR_I8, 200, 100, 0, 44},
        {IR_MUL, IR_I16, 0xffff, 0xffff, 0, 1},
        {IR_UDIV, IR_I32, 0xffffffff, 1, 0, 0xffffffff},
        {IR_UDIV, IR_I32, 7, 0, 0, 0},
        {IR_SDIV, IR_I32, 0x80000000, 0xffffffff, 0, 0x80000000},
        {IR_SDIV, IR_I64, INT64_MIN, UINT64_MAX, 0, INT64_MIN},
        {IR_SDIV, IR_I8, 0xf9, 2, 0, 0xfd},
        {IR_SREM, IR_I8, 0xf9, 2, 0, 0xff},
        {IR_SREM, IR_I32, 7, 0, 0, 0},
        {IR_SMOD, IR_I8, 0xf9, 3, 0, 2},
        {IR_SHL, IR_I8, 1, 9, 0, 2},
        {IR_ASHR, IR_I16, 0x8000, 3, 0, 0xf000},
        {IR_ROTATE, IR_I8, 0x81, 1, 0, 3},
        {IR_ROTATE, IR_I64, 5, 64, 0, 5},
        {IR_SABS, IR_I8, 0x80, 0, 0, 0x80},
        {IR_UMULHI, IR_I64, UINT64_MAX, UINT64_MAX, 0, UINT64_MAX - 1},
        {IR_SMULHI, IR_I16, 0xffff, 2, 0, 0xffff},
        {IR_CLZ, IR_I16, 1, 0, 0, 15},
        {IR_CTZ, IR_I8, 0, 0, 0, 8},
        {IR_BITREVERSE, IR_I16, 0x0013, 0, 0, 0xc800},
        {IR_SADDSAT, IR_I8, 100, 100, 0, 127},
        {IR_SSUBSAT, IR_I64, INT64_MIN, 1, 0, INT64_MIN},
        {IR_UMADSAT, IR_I64, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX},
        {IR_SMADSAT, IR_I8, 16, 8, 0xf6, 118},
        {IR_NOT, IR_BOOL, 1, 0, 0, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(apply(cases[i].op, cases[i].type, cases[i].a, cases[i].b, cases[i].c),
                         cases[i].expected);
}

static void doubles_have_known_values(G_GNUC_UNUSED void **state) {
    static const struct {
        IrOp op;
        double a, b, expected;
    } cases[] = {
        {IR_FMIN, NAN, 2, 2},
        {IR_FMAX, 2, NAN, 2},
        {IR_FDIV, 0, 0, NAN},
        {IR_RINT, 2.5, 0, 2},
        {IR_ROUND, -2.5, 0, -3},
        {IR_SINPI, -3, 0, -0.0},
        {IR_SINPI, 1e15 + 0.5, 0, 1},
        {IR_COSPI, -1.5, 0, 0},
        {IR_COSPI, 1e300, 0, 1},
        {IR_TANPI, 1, 0, -0.0},
        {IR_TANPI, 1.5, 0, -INFINITY},
        {IR_TANPI, 0.25, 0, 1},
        {IR_ATAN2PI, 0, -1, 1},
        {IR_POWR, 0, 0, NAN},
        {IR_POWR, -2, 2, NAN},
        {IR_POWR, -0.0, -1, INFINITY},
        {IR_CBRT, -27, 0, -3},
        {IR_NEXTAFTER, 0, -1, -0x1p-1074},
        {IR_NEXTAFTER, -1, 0, -1 + 0x1p-53},
        {IR_HYPOT, 0x3p1000, 0x4p1000, 0x5p1000},
        {IR_HYPOT, NAN, INFINITY, INFINITY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(
            apply(cases[i].op, IR_F64, double_bits(cases[i].a), double_bits(cases[i].b), 0),
            double_bits(cases[i].expected));
    assert_int_equal(apply(IR_ROOTN, IR_F32, float_bits(-32), (uint32_t)-5, 0), float_bits(-0.5F));
    assert_int_equal(ir_low_quotient(-1000.4, 2), -(500 % 128));
    assert_int_equal(ir_low_quotient(7, 2), 4);
}

static void halves_round_to_nearest_even(G_GNUC_UNUSED void **state) {
    assert_true(ir_half_value(0x3555) == 0.333251953125);
    assert_true(ir_half_value(0x7bff) == 65504);
    assert_true(ir_half_value(0x8001) == -0x1p-24);
    assert_int_equal(ir_half_bits(65520), 0x7c00);
    for (uint32_t bits = 0; bits < 0x7bff; bits++) {
        double middle = (ir_half_value(bits) + ir_half_value(bits + 1)) / 2;
        assert_int_equal(ir_half_bits(ir_half_value(bits)), bits);
        assert_int_equal(ir_half_bits(nextafter(middle, 0)), bits);
        assert_int_equal(ir_half_bits(middle), bits + bits % 2);
        assert_int_equal(ir_half_bits(-nextafter(middle, INFINITY)), 0x8001 + bits);
    }
}

static void conversions_round_and_clamp(G_GNUC_UNUSED void **state) {
    assert_int_equal(convert(IR_FTOS, IR_I8, IR_F32, 0, float_bits(-300)), 0x80);
    assert_int_equal(convert(IR_FTOS, IR_I64, IR_F32, 0, float_bits(INFINITY)), INT64_MAX);
    assert_int_equal(convert(IR_FTOU, IR_I32, IR_F32, 0, float_bits(NAN)), 0);
    assert_int_equal(convert(IR_FTOU, IR_I32, IR_F32, IR_ROUND_UP, float_bits(1.25F)), 2);
    assert_int_equal(convert(IR_FTOS, IR_I16, IR_F32, IR_ROUND_DOWN, float_bits(-0.25F)), 0xffff);
    assert_int_equal(convert(IR_FCONVERT, IR_F16, IR_F32, IR_ROUND_ZERO, float_bits(1e9F)), 0x7bff);
    assert_int_equal(convert(IR_FCONVERT, IR_F16, IR_F32, IR_ROUND_DOWN, float_bits(-1e-20F)),
                     0x8001);
    assert_int_equal(convert(IR_SEXT, IR_I16, IR_BOOL, 0, 1), 0xffff);
}

// Often an edge case of some type.
static uint64_t random_bits(GRand *random, IrType type) {
    static const double edges[] = {0,      -0.0,   1,        -1,        0.5, 0x1p31, 0x1p32,
                                   0x1p63, 0x1p64, INFINITY, -INFINITY, NAN, -NAN};
    uint64_t bits = (uint64_t)g_rand_int(random) << 32;
    bits |= g_rand_int(random);
    if (g_rand_boolean(random) && ir_type_is_float(type))
        return ir_float_bits(type, edges[bits % G_N_ELEMENTS(edges)]);
    if (g_rand_boolean(random))
        bits = (uint64_t)((int64_t)bits >> g_rand_int_range(random, 32, 64))
               << g_rand_int_range(random, 0, 64);
    return type == IR_BOOL ? bits & 1 : bits & (UINT64_MAX >> (64 - bit_width(type)));
}

static void directed_rounding_matches_the_processor(G_GNUC_UNUSED void **state) {
    static const int directions[] = {[IR_ROUND_EVEN] = FE_TONEAREST,
                                     [IR_ROUND_ZERO] = FE_TOWARDZERO,
                                     [IR_ROUND_UP] = FE_UPWARD,
                                     [IR_ROUND_DOWN] = FE_DOWNWARD};
    GRand *random = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < 20000; round++) {
        unsigned mode = IR_ROUND_EVEN + round % 4;
        volatile int64_t integer = (int64_t)random_bits(random, IR_I64);
        volatile double real = ldexp((double)integer, g_rand_int_range(random, -220, 80));
        fesetround(directions[mode]);
        volatile float narrow = (float)integer;
        volatile double wide = (double)integer;
        volatile float demoted = (float)real;
        fesetround(FE_TONEAREST);
        assert_int_equal(convert(IR_STOF, IR_F32, IR_I64, mode, integer), float_bits(narrow));
        assert_int_equal(convert(IR_STOF, IR_F64, IR_I64, mode, integer), double_bits(wide));
        assert_int_equal(convert(IR_FCONVERT, IR_F32, IR_F64, mode, double_bits(real)),
                         float_bits(demoted));
    }
    g_rand_free(random);
}

static void division_matches_c(G_GNUC_UNUSED void **state) {
    GRand *random = g_rand_new_with_seed(2);
    for (unsigned round = 0; round < 20000; round++) {
        uint64_t a = random_bits(random, IR_I32);
        uint64_t b = random_bits(random, IR_I32);
        if (b == 0)
            continue;
        int64_t sa = (int32_t)a;
        int64_t sb = (int32_t)b;
        assert_int_equal(apply(IR_UDIV, IR_I32, a, b, 0), a / b);
        assert_int_equal(apply(IR_UREM, IR_I32, a, b, 0), a % b);
        assert_int_equal(apply(IR_SDIV, IR_I32, a, b, 0), (uint32_t)(sa / sb));
        assert_int_equal(apply(IR_SREM, IR_I32, a, b, 0), (uint32_t)(sa % sb));
    }
    g_rand_free(random);
}

enum {
    ITEMS = 203,
};

typedef union {
    uint32_t narrow[ITEMS];
    uint64_t wide[ITEMS];
} Column;

static void compare_loops(GRand *random, IrOp op, IrType result, IrType operand) {
    Column args[3];
    for (unsigned n = 0; n < 3; n++) {
        IrType type = n == 0 ? operand : ir_later_operand_type(op, result, operand);
        for (unsigned i = 0; i < ITEMS; i++) {
            if (ir_type_size(type) == sizeof(uint64_t))
                args[n].wide[i] = random_bits(random, type);
            else
                args[n].narrow[i] = (uint32_t)random_bits(random, type);
        }
    }
    uint16_t list[ITEMS - 4];
    for (unsigned i = 0; i < G_N_ELEMENTS(list); i++)
        list[i] = ITEMS - 2 - i;
    const IrItems dense = {.first = 3, .count = G_N_ELEMENTS(list)};
    const IrItems listed = {.list = list, .count = G_N_ELEMENTS(list)};
    Column out[3];
    memset(out, 0xaa, sizeof out);
    ir_plain_evaluator(op, result, operand)(&out[0], &args[0], &args[1], &args[2], &dense, 0);
    ir_evaluator(op, result, operand)(&out[1], &args[0], &args[1], &args[2], &dense, 0);
    ir_evaluator(op, result, operand)(&out[2], &args[0], &args[1], &args[2], &listed, 0);
    for (unsigned n = 1; n < 3; n++)
        if (memcmp(out[0].wide, out[n].wide, sizeof out[0].wide) != 0)
            fail_msg("%s from %s to %s", ir_op_name(op), ir_type_name(operand),
                     ir_type_name(result));
}

// Under UBSan, this also shows that no expression is undefined.
static void all_loops_give_the_same_bits(G_GNUC_UNUSED void **state) {
    GRand *random = g_rand_new_with_seed(3);
    for (IrOp op = IR_UNREACHABLE + 1; op < IR_OP_COUNT; op++) {
        unsigned forms = 0;
        for (IrType result = IR_BOOL; result < IR_TYPE_COUNT; result++) {
            for (IrType operand = IR_BOOL; operand < IR_TYPE_COUNT; operand++) {
                if (ir_plain_evaluator(op, result, operand)) {
                    compare_loops(random, op, result, operand);
                    forms++;
                }
            }
        }
        assert_true(forms > 0);
    }
    g_rand_free(random);
}

static void pointers_compare_move_and_nothing_else(G_GNUC_UNUSED void **state) {
    uint64_t far = UINT64_C(1) << 50;
    assert_int_equal(ir_evaluate(IR_ULT, IR_BOOL, IR_PTR, 0, (uint64_t[3]){1, far}), 1);
    assert_int_equal(ir_evaluate(IR_SELECT, IR_PTR, IR_BOOL, 0, (uint64_t[]){0, 1, far}), far);
    assert_int_equal(convert(IR_BITCAST, IR_I64, IR_PTR, 0, far), far);
    assert_null(ir_evaluator(IR_ADD, IR_PTR, IR_PTR));
    assert_null(ir_evaluator(IR_BITCAST, IR_I32, IR_PTR));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_have_known_values),
        cmocka_unit_test(doubles_have_known_values),
        cmocka_unit_test(halves_round_to_nearest_even),
        cmocka_unit_test(conversions_round_and_clamp),
        cmocka_unit_test(directed_rounding_matches_the_processor),
        cmocka_unit_test(division_matches_c),
        cmocka_unit_test(all_loops_give_the_same_bits),
        cmocka_unit_test(pointers_compare_move_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
