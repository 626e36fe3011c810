// The built-ins that mix a vector's or a matrix's lanes.
#include "analyzer/ir/library/rules.h"

static bool all_have_length(const LibraryCall *call, unsigned arg_count, unsigned length) {
    for (unsigned i = 0; i < arg_count; i++)
        if (call->args[i].count != length)
            return false;
    return true;
}

static IrVector scaled(IrBuilder *b, IrOp op, const IrVector *v, IrValue factor) {
    IrVector out = {.count = v->count};
    for (unsigned i = 0; i < v->count; i++)
        out.lanes[i] = emit2(b, op, v->lanes[i], factor);
    return out;
}

static IrVector difference(IrBuilder *b, const IrVector *u, const IrVector *v) {
    IrVector out = {.count = u->count};
    for (unsigned i = 0; i < u->count; i++)
        out.lanes[i] = emit2(b, IR_FSUB, u->lanes[i], v->lanes[i]);
    return out;
}

static IrValue emit_dot(IrBuilder *b, const IrVector *u, const IrVector *v) {
    IrValue sum = emit2(b, IR_FMUL, u->lanes[0], v->lanes[0]);
    for (unsigned i = 1; i < u->count; i++)
        sum = emit2(b, IR_FADD, sum, emit2(b, IR_FMUL, u->lanes[i], v->lanes[i]));
    return sum;
}

static IrValue length(IrBuilder *b, const IrVector *v, IrOp op) {
    if (v->count == 1)
        return emit1(b, IR_FABS, v->lanes[0]);
    if (op != IR_HYPOT)
        return emit1(b, IR_SQRT, emit_dot(b, v, v));
    IrValue total = v->lanes[0];
    for (unsigned i = 1; i < v->count; i++)
        total = emit2(b, IR_HYPOT, total, v->lanes[i]);
    return total;
}

bool rule_dot(IrBuilder *b, LibraryCall *call, G_GNUC_UNUSED IrOp op) {
    if (!all_have_length(call, 2, call->args[0].count))
        return false;
    call->result.lanes[0] = emit_dot(b, &call->args[0], &call->args[1]);
    return call->result.count == 1;
}

bool rule_length(IrBuilder *b, LibraryCall *call, IrOp op) {
    call->result.lanes[0] = length(b, &call->args[0], op);
    return call->result.count == 1;
}

bool rule_distance(IrBuilder *b, LibraryCall *call, IrOp op) {
    if (!all_have_length(call, 2, call->args[0].count))
        return false;
    IrVector between = difference(b, &call->args[0], &call->args[1]);
    call->result.lanes[0] = length(b, &between, op);
    return call->result.count == 1;
}

// With any `op`, a vector of zeros stays as it is, as OpenCL has it. GLSL divides by zero.
bool rule_normalize(IrBuilder *b, LibraryCall *call, IrOp op) {
    IrVector v = call->args[0];
    if (v.count != call->result.count)
        return false;
    if (op == IR_HYPOT) {
        IrValue largest = emit1(b, IR_FABS, v.lanes[0]);
        for (unsigned i = 1; i < v.count; i++)
            largest = emit2(b, IR_FMAX, largest, emit1(b, IR_FABS, v.lanes[i]));
        v = scaled(b, IR_RESCALE, &v, largest);
    }
    IrValue size = length(b, &v, IR_SQRT);
    if (op != IR_NOP) {
        IrValue is_zero = emit_test(b, IR_FEQ, size, float_like(b, size, 0));
        size = emit_select(b, is_zero, float_like(b, size, 1), size);
    }
    call->result = scaled(b, IR_FDIV, &v, size);
    return true;
}

bool rule_cross(IrBuilder *b, LibraryCall *call, G_GNUC_UNUSED IrOp op) {
    unsigned count = call->result.count;
    if ((count != 3 && count != 4) || !all_have_length(call, 2, count))
        return false;
    const IrValue *u = call->args[0].lanes;
    const IrValue *v = call->args[1].lanes;
    for (unsigned i = 0; i < 3; i++) {
        IrValue forward = emit2(b, IR_FMUL, u[(i + 1) % 3], v[(i + 2) % 3]);
        IrValue backward = emit2(b, IR_FMUL, u[(i + 2) % 3], v[(i + 1) % 3]);
        call->result.lanes[i] = emit2(b, IR_FSUB, forward, backward);
    }
    if (count == 4)
        call->result.lanes[3] = float_like(b, u[0], 0);
    return true;
}

bool rule_face_forward(IrBuilder *b, LibraryCall *call, G_GNUC_UNUSED IrOp op) {
    if (!all_have_length(call, 3, call->result.count))
        return false;
    IrValue cosine = emit_dot(b, &call->args[2], &call->args[1]);
    IrValue faces = emit_test(b, IR_FLT, cosine, float_like(b, cosine, 0));
    for (unsigned i = 0; i < call->result.count; i++) {
        IrValue normal = call->args[0].lanes[i];
        call->result.lanes[i] = emit_select(b, faces, normal, emit1(b, IR_FNEG, normal));
    }
    return true;
}

bool rule_reflect(IrBuilder *b, LibraryCall *call, G_GNUC_UNUSED IrOp op) {
    if (!all_have_length(call, 2, call->result.count))
        return false;
    IrValue cosine = emit_dot(b, &call->args[1], &call->args[0]);
    IrVector bounce = scaled(b, IR_FMUL, &call->args[1], emit2(b, IR_FADD, cosine, cosine));
    call->result = difference(b, &call->args[0], &bounce);
    return true;
}

// With c = dot(N, I) and k = 1 - eta^2 (1 - c^2): eta I - (eta c + sqrt(k)) N, or 0 if k < 0.
bool rule_refract(IrBuilder *b, LibraryCall *call, G_GNUC_UNUSED IrOp op) {
    if (!all_have_length(call, 2, call->result.count))
        return false;
    IrValue eta = emit_cast(b, IR_FCONVERT, call->result_type, call->args[2].lanes[0]);
    IrValue zero = float_like(b, eta, 0);
    IrValue one = float_like(b, eta, 1);
    IrValue cosine = emit_dot(b, &call->args[1], &call->args[0]);
    IrValue sine2 = emit2(b, IR_FSUB, one, emit2(b, IR_FMUL, cosine, cosine));
    IrValue k = emit2(b, IR_FSUB, one, emit2(b, IR_FMUL, emit2(b, IR_FMUL, eta, eta), sine2));
    IrValue root = emit1(b, IR_SQRT, k);
    IrValue depth = emit2(b, IR_FADD, emit2(b, IR_FMUL, eta, cosine), root);
    IrVector along = scaled(b, IR_FMUL, &call->args[0], eta);
    IrVector inwards = scaled(b, IR_FMUL, &call->args[1], depth);
    IrVector ray = difference(b, &along, &inwards);
    IrValue reflects = emit_test(b, IR_FLT, k, zero);
    for (unsigned i = 0; i < ray.count; i++)
        call->result.lanes[i] = emit_select(b, reflects, zero, ray.lanes[i]);
    return true;
}

// The side of a square matrix, or 0.
static unsigned side_of(const IrVector *matrix) {
    for (unsigned side = 2; side <= 4; side++)
        if (matrix->count == side * side)
            return side;
    return 0;
}

static IrVector without(const IrVector *matrix, unsigned side, unsigned column, unsigned row) {
    IrVector out = {0};
    for (unsigned i = 0; i < matrix->count; i++)
        if (i / side != column && i % side != row)
            out.lanes[out.count++] = matrix->lanes[i];
    return out;
}

// NOLINTNEXTLINE(misc-no-recursion): the side is at most 4.
static IrValue determinant(IrBuilder *b, const IrVector *matrix, unsigned side) {
    if (side == 1)
        return matrix->lanes[0];
    IrValue sum = IR_NONE;
    for (unsigned row = 0; row < side; row++) {
        IrVector rest = without(matrix, side, 0, row);
        IrValue term = emit2(b, IR_FMUL, matrix->lanes[row], determinant(b, &rest, side - 1));
        sum = row == 0 ? term : emit2(b, row % 2 ? IR_FSUB : IR_FADD, sum, term);
    }
    return sum;
}

bool rule_determinant(IrBuilder *b, LibraryCall *call, G_GNUC_UNUSED IrOp op) {
    unsigned side = side_of(&call->args[0]);
    if (side == 0)
        return false;
    call->result.lanes[0] = determinant(b, &call->args[0], side);
    return call->result.count == 1;
}

bool rule_inverse(IrBuilder *b, LibraryCall *call, G_GNUC_UNUSED IrOp op) {
    const IrVector *matrix = &call->args[0];
    unsigned side = side_of(matrix);
    if (side == 0 || call->result.count != matrix->count)
        return false;
    IrVector adjugate = {.count = matrix->count};
    for (unsigned i = 0; i < matrix->count; i++) {
        unsigned column = i / side;
        unsigned row = i % side;
        // The adjugate is the transpose of the cofactors.
        IrVector rest = without(matrix, side, i % side, i / side);
        IrValue minor = determinant(b, &rest, side - 1);
        adjugate.lanes[i] = (column + row) % 2 ? emit1(b, IR_FNEG, minor) : minor;
    }
    call->result = scaled(b, IR_FDIV, &adjugate, determinant(b, matrix, side));
    return true;
}
