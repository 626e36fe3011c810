#include "checks/portability/unsupported_64bit/deciding.h"

bool holds_a_float(const IrKernel *kernel, IrValue value) {
    const IrInst *inst = &kernel->insts[value];
    if (inst->type != IR_F64 || inst->op != IR_CONST)
        return inst->type == IR_F64 && inst->op == IR_FCONVERT;
    double constant = ir_float_value(IR_F64, inst->imm);
    return ir_float_value(IR_F32, ir_float_bits(IR_F32, constant)) == constant;
}

// One basic operation on floats gives the same float whether or not it goes by way of a double.
static bool rounds_alike(const IrKernel *kernel, IrValue value) {
    IrOp op = kernel->insts[value].op;
    return (op == IR_FADD || op == IR_FSUB || op == IR_FMUL || op == IR_FDIV) &&
           holds_a_float(kernel, ir_arg(kernel, value, 0)) &&
           holds_a_float(kernel, ir_arg(kernel, value, 1));
}

static bool is_float(IrType type) {
    return type == IR_F16 || type == IR_F32 || type == IR_F64;
}

static bool may_round_otherwise(const IrKernel *kernel, IrValue value) {
    if (kernel->insts[value].op != IR_FCONVERT)
        return false;
    IrValue wide = ir_arg(kernel, value, 0);
    return kernel->insts[wide].type == IR_F64 && !rounds_alike(kernel, wide);
}

static bool decides(const IrInst *inst) {
    switch (inst->op) {
    case IR_FEQ:
    case IR_FNE:
    case IR_FLT:
    case IR_FLE:
    case IR_FTOS:
    case IR_FTOU:
    case IR_FLOOR:
    case IR_CEIL:
    case IR_FTRUNC:
    case IR_RINT:
    case IR_ROUND:
    case IR_FMOD:
    case IR_FREMAINDER:
        return true;
    default:
        return false;
    }
}

bool rounding_decides(const IrKernel *kernel) {
    g_autofree bool *moves = g_new0(bool, kernel->inst_count);
    for (bool changed = true; changed;) {
        changed = false;
        for (IrValue value = 1; value < kernel->inst_count; value++) {
            const IrInst *inst = &kernel->insts[value];
            bool follows = false;
            for (unsigned i = 0; i < inst->arg_count; i++)
                follows |= moves[ir_arg(kernel, value, i)];
            if (follows && decides(inst))
                return true;
            if (!moves[value] && is_float(inst->type) &&
                (follows || may_round_otherwise(kernel, value)))
                changed = moves[value] = true;
        }
    }
    return false;
}
