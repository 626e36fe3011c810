// Moves each result as far as the specifications let a device move it. docs/recording.md has the
// bounds. Many such runs show how far a correct device's results may lie from the exact run's.
#include "analyzer/inputs/shape.h"
#include "analyzer/interp/machine.h"

#include <float.h>
#include <math.h>

#define COARSE_ULPS 8192.0 // of half_sin and its like
#define ANGLE_ERROR 0x1p-11
#define LOGARITHM_ERROR 0x1p-21
#define FILTER_ERROR 0x1p-7 // weights and colours may have 8 bits each

typedef struct {
    const Machine *machine;
    const IrInst *inst;
    uint32_t item;
    double a, b, c, result;
    double unit; // the relative size of a last place
    bool is_loose;
} Operation;

double leeway_draw(Machine *machine, IrValue value) {
    const Leeway *leeway = machine->options->leeway;
    return leeway->scale * (leeway->sides                    ? leeway->sides[value]
                            : g_rand_boolean(leeway->random) ? 1
                                                             : -1);
}

static double operand_of(const Machine *machine, const Step *step, uint32_t n, uint32_t item) {
    IrValue value = step_arg(machine, step, n);
    IrType type = machine->kernel->insts[value].type;
    uint64_t bits = value == IR_NONE ? 0 : value_get(machine, value, item);
    if (ir_type_is_float(type))
        return ir_float_value(type, bits);
    return !ir_type_is_integer(type) ? 0
           : step->op == IR_UTOF     ? (double)bits
                                     : (double)ir_signed(type, bits);
}

// These round correctly, but may be fused or reordered. What needs no rounding stays as it is,
// unless it is a step of a built-in function that a device may compute in another way.
static double arithmetic_error(const Operation *op, long double exact, double widest) {
    if (op->inst->flags & IR_IMPLICIT)
        return op->unit * fmax(fabs(op->result), widest);
    return exact == op->result ? 0 : op->unit * fabs(op->result);
}

// Shaders, relaxed mathematics and the native_ functions have these bounds besides.
static double loose_error(const Operation *op) {
    double size = fabs(op->result), angle = fmax(ANGLE_ERROR, 8 * op->unit);
    switch (op->inst->op) {
    case IR_SIN ... IR_COS:
    case IR_SINPI ... IR_COSPI:
        return angle * fmax(1, fabs(op->a) / M_PI);
    case IR_TAN:
    case IR_TANPI:
        return 2 * angle * (1 + size * size) * fmax(1, fabs(op->a) / M_PI);
    case IR_ASIN ... IR_ATAN2:
    case IR_ASINPI ... IR_ATAN2PI:
        return angle * fmax(1, size);
    case IR_SINH ... IR_EXPM1:
        return op->unit * (3 + 4 * fabs(op->a)) *
               fmax(size, op->inst->op < IR_EXP || op->inst->op == IR_EXPM1);
    case IR_LOG ... IR_LOG1P:
        return fmax(LOGARITHM_ERROR, 4 * op->unit);
    case IR_POW ... IR_CBRT:
    case IR_POWN ... IR_ROOTN:
        return op->unit * size * 8 * (fabs(log2(size ?: 1)) + fabs(op->b));
    case IR_FMOD:
        return 4 * op->unit * fabs(op->a);
    default:
        return 0;
    }
}

static double reduction_error(const Operation *op, const Step *step) {
    double total = 0;
    FOR_EACH_ITEM (item, &op->machine->active)
        total += op->inst->imm == IR_FADD ? fabs(operand_of(op->machine, step, 0, item))
                                          : fabs(op->result);
    return op->inst->imm == IR_FADD || op->inst->imm == IR_FMUL ? op->unit * total : 0;
}

static double texel_error(const Operation *op, const Step *step) {
    const Machine *machine = op->machine;
    IrObjectId id = ir_pointer_object(value_get(machine, step_arg(machine, step, 0), op->item));
    if (id >= machine->kernel->object_count)
        return 0;
    uint32_t sampler = launch_sampler(machine->launch, id,
                                      value_get(machine, step_arg(machine, step, 1), op->item));
    const ImageShape *shape = &launch_entry(machine->launch, id)->image;
    bool filters = step_arg(machine, step, 1) != IR_NONE && sampler & SAMPLER_LINEAR;
    bool is_normalized = shape_storage(shape).normalized;
    if (filters || shape_is_srgb(shape))
        return FILTER_ERROR * fmax(fabs(op->result), is_normalized);
    return is_normalized ? 2 * op->unit * fabs(op->result) : 0;
}

static double error_of(const Operation *op, const Step *step) {
    double place = op->unit * fabs(op->result);
    double widest = fmax(fabs(op->a), fabs(op->b));
    switch (op->inst->op) {
    case IR_FADD:
        return arithmetic_error(op, (long double)op->a + op->b, widest);
    case IR_FSUB:
        return arithmetic_error(op, (long double)op->a - op->b, widest);
    case IR_FMUL:
        return arithmetic_error(op, (long double)op->a * op->b, 0);
    case IR_FMA:
        return op->is_loose ? op->unit * fabs(op->a * op->b) + place : 0;
    case IR_UTOF:
    case IR_STOF:
    case IR_FCONVERT:
        return op->is_loose && op->a != op->result ? place : 0;
    case IR_RINT:
        return op->is_loose && fabs(op->a - op->result) == 0.5 ? 1 : 0;
    case IR_FDIV:
    case IR_SQRT ... IR_RESCALE:
        return 5 * place;
    case IR_SIN ... IR_LOG1P:
        return 6 * place;
    case IR_POW ... IR_LGAMMA:
    case IR_POWN ... IR_ROOTN:
        return 16 * place;
    case IR_COLLECTIVE:
        return op->inst->kind <= COLLECTIVE_EXCLUSIVE_SCAN ? reduction_error(op, step) : 0;
    case IR_IMAGE_READ:
        return texel_error(op, step);
    default:
        return 0;
    }
}

static void move_float(Machine *machine, const Step *step, IrValue value, uint32_t item) {
    static const double units[IR_TYPE_COUNT] = {
        [IR_F16] = 0x1p-10, [IR_F32] = 0x1p-23, [IR_F64] = 0x1p-52};
    const Leeway *leeway = machine->options->leeway;
    const IrInst *inst = step_inst(machine, step);
    const char *spelling = machine->kernel->sites[inst->site].spelling ?: "";
    bool is_coarse = g_str_has_prefix(spelling, "native_") || g_str_has_prefix(spelling, "half_");
    Operation op = {machine,
                    inst,
                    item,
                    operand_of(machine, step, 0, item),
                    operand_of(machine, step, 1, item),
                    operand_of(machine, step, 2, item),
                    ir_float_value(inst->type, value_get(machine, value, item)),
                    units[leeway->has_low_precision && inst->type == IR_F32 ? IR_F16 : inst->type],
                    leeway->is_loose || is_coarse};
    double error = error_of(&op, step) + (op.is_loose ? loose_error(&op) : 0) +
                   (is_coarse ? COARSE_ULPS * op.unit * fabs(op.result) : 0);
    double moved =
        op.result + (error > 0 && isfinite(error) ? error * leeway_draw(machine, value) : 0);
    bool computes = ir_op_is_pure(inst->op) && inst->op != IR_SELECT && inst->op != IR_BITCAST;
    bool is_subnormal = inst->type == IR_F32 ? fabs(op.result) < FLT_MIN
                                             : inst->type == IR_F16 && fabs(op.result) < 0x1p-14;
    if (computes && is_subnormal && op.result != 0 && leeway_draw(machine, value) > 0)
        moved = 0;
    if (computes && !isfinite(op.result) && op.is_loose) // the result is then undefined
        moved = g_rand_boolean(leeway->random)
                    ? op.result
                    : ldexp(leeway_draw(machine, value), g_rand_int_range(leeway->random, -64, 64));
    if (moved != op.result && !isnan(moved))
        value_set(machine, value, item, ir_float_bits(inst->type, moved));
}

static bool is_undefined(const Machine *machine, const Step *step, uint32_t item) {
    const IrInst *inst = step_inst(machine, step);
    bool is_shader = machine->kernel->source->language == LANGUAGE_GLSL;
    double a = operand_of(machine, step, 0, item), b = operand_of(machine, step, 1, item);
    int width = 8 * (int)ir_type_size(inst->type);
    switch (inst->op) {
    case IR_FTOU:
        return !(inst->kind & IR_SATURATE) && !(a > -1 && a < ldexp(1, width));
    case IR_FTOS:
        return !(inst->kind & IR_SATURATE) && !(fabs(a + 0.5) < ldexp(1, width - 1) + 0.5);
    case IR_SHL ... IR_ASHR:
        return is_shader && (b < 0 || b >= width);
    case IR_SREM ... IR_SMOD:
        return is_shader && (a < 0 || b < 0);
    default:
        return false;
    }
}

void leeway_apply(Machine *machine, const Step *step) {
    const IrInst *inst = step_inst(machine, step);
    if (step->result == 0 || inst->op == IR_LOAD || inst->op == IR_ATOMIC)
        return;
    FOR_EACH_ITEM (item, &machine->active) {
        GRand *random = machine->options->leeway->random;
        if (ir_type_is_float(inst->type))
            for (unsigned lane = 0; lane < MAX(inst->lanes, 1); lane++)
                move_float(machine, step, step->inst + lane, item);
        else if (ir_type_is_integer(inst->type) && is_undefined(machine, step, item))
            value_set(machine, step->inst, item,
                      ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) &
                          ir_type_ones(inst->type));
    }
}
