// Applies a row of a table of built-ins to a call, and holds the lane rules that tables share.
#include "analyzer/ir/library/rules.h"

#include <math.h>

static IrValue lane_of(const IrVector *vector, unsigned lane) {
    return vector->lanes[vector->count == 1 ? 0 : lane];
}

static bool arguments_fit(const LibraryRow *row, const LibraryCall *call) {
    if (row->arity == 0 || call->arg_count != row->arity || call->result.count == 0)
        return false;
    for (unsigned i = 0; i < row->arity; i++) {
        unsigned count = call->args[i].count;
        if (count == 0 || (!row->vector && count != 1 && count != call->result.count))
            return false;
    }
    return true;
}

bool library_apply(IrBuilder *b, const LibraryRow *row, LibraryCall *call) {
    if (!arguments_fit(row, call))
        return false;
    if (row->vector)
        return row->vector(b, call, row->op);
    for (unsigned i = 0; i < call->result.count; i++) {
        IrValue args[3] = {IR_NONE};
        for (unsigned n = 0; n < row->arity; n++)
            args[n] = lane_of(&call->args[n], i);
        Lane lane = {args[row->swaps], args[!row->swaps], args[2], call->result_type, row->op};
        IrValue value = row->lane ? row->lane(b, &lane)
                                  : ir_emit(b, row->op, lane.type, lane.x, lane.y, lane.z);
        call->result.lanes[i] = row->negates ? emit1(b, IR_NOT, value) : value;
        if (row->second)
            call->second.lanes[i] = row->second(b, &lane);
    }
    call->second.count = row->second ? call->result.count : 0;
    return true;
}

unsigned width_of(const IrBuilder *b, IrValue value) {
    return 8 * ir_type_size(ir_type_of(b, value));
}

IrValue integer_like(IrBuilder *b, IrValue like, uint64_t value) {
    return ir_constant(b, ir_type_of(b, like), value);
}

IrValue float_like(IrBuilder *b, IrValue like, double value) {
    IrType type = ir_type_of(b, like);
    return ir_constant(b, type, ir_float_bits(type, value));
}

IrValue resize_integer(IrBuilder *b, IrOp extension, IrType type, IrValue x) {
    return emit_cast(b, 8 * ir_type_size(type) < width_of(b, x) ? IR_TRUNC : extension, type, x);
}

IrValue emit_as_integer(IrBuilder *b, IrValue x) {
    if (!ir_type_is_float(ir_type_of(b, x)))
        return x;
    unsigned width = width_of(b, x);
    return emit_cast(b, IR_BITCAST, width == 16 ? IR_I16 : width == 32 ? IR_I32 : IR_I64, x);
}

IrValue emit_is_infinite(IrBuilder *b, IrValue x) {
    return emit_test(b, IR_FEQ, emit1(b, IR_FABS, x), float_like(b, x, INFINITY));
}

IrValue emit_blend(IrBuilder *b, IrValue mask, IrValue yes, IrValue no) {
    IrValue kept = emit2(b, IR_AND, no, emit1(b, IR_NOT, mask));
    return emit2(b, IR_OR, kept, emit2(b, IR_AND, yes, mask));
}

IrValue rule_clamp(IrBuilder *b, const Lane *lane) {
    return emit2(b, minimum_for(lane->op), emit2(b, lane->op, lane->x, lane->y), lane->z);
}

IrValue rule_degrees(IrBuilder *b, const Lane *lane) {
    return emit2(b, IR_FMUL, lane->x, float_like(b, lane->x, 180 / M_PI));
}

IrValue rule_radians(IrBuilder *b, const Lane *lane) {
    return emit2(b, IR_FMUL, lane->x, float_like(b, lane->x, M_PI / 180));
}

// A zero keeps its sign, and a NaN gives 0.
IrValue rule_sign(IrBuilder *b, const Lane *lane) {
    IrValue x = lane->x;
    IrValue zero = float_like(b, x, 0);
    IrValue unit = emit2(b, IR_COPYSIGN, float_like(b, x, 1), x);
    IrValue other = emit_select(b, emit_test(b, IR_FEQ, x, zero), x, zero);
    return emit_select(b, emit_test(b, IR_FLT, zero, emit1(b, IR_FABS, x)), unit, other);
}

IrValue rule_step(IrBuilder *b, const Lane *lane) {
    IrValue zero = float_like(b, lane->y, 0);
    IrValue one = float_like(b, lane->y, 1);
    return emit_select(b, emit_test(b, IR_FLT, lane->y, lane->x), zero, one);
}

IrValue rule_smoothstep(IrBuilder *b, const Lane *lane) {
    IrValue span = emit2(b, IR_FSUB, lane->y, lane->x);
    IrValue t = emit2(b, IR_FDIV, emit2(b, IR_FSUB, lane->z, lane->x), span);
    t = emit2(b, IR_FMAX, t, float_like(b, t, 0));
    t = emit2(b, IR_FMIN, t, float_like(b, t, 1));
    IrValue twice = emit2(b, IR_FADD, t, t);
    IrValue slope = emit2(b, IR_FSUB, float_like(b, t, 3), twice);
    return emit2(b, IR_FMUL, emit2(b, IR_FMUL, t, t), slope);
}

IrValue rule_modf(IrBuilder *b, const Lane *lane) {
    IrValue x = lane->x;
    IrValue rest = emit2(b, IR_FSUB, x, emit1(b, IR_FTRUNC, x));
    IrValue zero = float_like(b, x, 0);
    return emit2(b, IR_COPYSIGN, emit_select(b, emit_is_infinite(b, x), zero, rest), x);
}

IrValue rule_whole_part(IrBuilder *b, const Lane *lane) {
    return emit1(b, IR_FTRUNC, lane->x);
}

IrValue rule_exponent(IrBuilder *b, const Lane *lane) {
    return ir_emit(b, IR_EXPONENT, IR_I32, lane->x, IR_NONE, IR_NONE);
}

IrValue rule_by_integer(IrBuilder *b, const Lane *lane) {
    return emit2(b, lane->op, lane->x, resize_integer(b, IR_SEXT, IR_I32, lane->y));
}
