// What the three tables of built-ins (core, OpenCL and GLSL) are made of, and the rules they share.
#ifndef KCHECK_ANALYZER_IR_LIBRARY_RULES_H
#define KCHECK_ANALYZER_IR_LIBRARY_RULES_H

#include "analyzer/ir/library/library.h"

// One lane of a call.
typedef struct {
    IrValue x, y, z;
    IrType type; // of the call's result
    IrOp op;     // the row's
} Lane;

typedef IrValue LaneRule(IrBuilder *b, const Lane *lane);
// False if the vectors' lengths do not fit the function.
typedef bool VectorRule(IrBuilder *b, LibraryCall *call, IrOp op);

// A built-in is its `op` in each lane, unless it has a rule; the rule then gets `op` to tell
// variants apart.
typedef struct {
    const char *name;
    unsigned arity;
    IrOp op;
    LaneRule *lane;
    LaneRule *second; // for the second result
    VectorRule *vector;
    bool swaps;   // its first two operands
    bool negates; // its boolean result
} LibraryRow;

bool library_apply(IrBuilder *b, const LibraryRow *row, LibraryCall *call);

static inline IrOp minimum_for(IrOp maximum) {
    return maximum == IR_FMAX ? IR_FMIN : maximum == IR_SMAX ? IR_SMIN : IR_UMIN;
}

// The result has the type of x.
static inline IrValue emit1(IrBuilder *b, IrOp op, IrValue x) {
    return ir_emit(b, op, ir_type_of(b, x), x, IR_NONE, IR_NONE);
}

static inline IrValue emit2(IrBuilder *b, IrOp op, IrValue x, IrValue y) {
    return ir_emit(b, op, ir_type_of(b, x), x, y, IR_NONE);
}

static inline IrValue emit_test(IrBuilder *b, IrOp op, IrValue x, IrValue y) {
    return ir_emit(b, op, IR_BOOL, x, y, IR_NONE);
}

static inline IrValue emit_select(IrBuilder *b, IrValue condition, IrValue yes, IrValue no) {
    return ir_emit(b, IR_SELECT, ir_type_of(b, yes), condition, yes, no);
}

static inline IrValue emit_cast(IrBuilder *b, IrOp op, IrType type, IrValue x) {
    return ir_type_of(b, x) == type ? x : ir_emit_conversion(b, op, type, x, IR_ROUND_DEFAULT);
}

// Constants with the type of `like`.
IrValue integer_like(IrBuilder *b, IrValue like, uint64_t value);
IrValue float_like(IrBuilder *b, IrValue like, double value);

unsigned width_of(const IrBuilder *b, IrValue value);
// To an integer of any width; `extension` is IR_ZEXT or IR_SEXT.
IrValue resize_integer(IrBuilder *b, IrOp extension, IrType type, IrValue x);
IrValue emit_as_integer(IrBuilder *b, IrValue x);
IrValue emit_is_infinite(IrBuilder *b, IrValue x);
// The bits of `yes` where `mask` is set, and elsewhere those of `no`.
IrValue emit_blend(IrBuilder *b, IrValue mask, IrValue yes, IrValue no);

LaneRule rule_clamp; // op: the maximum
LaneRule rule_degrees, rule_radians, rule_sign, rule_step, rule_smoothstep;
LaneRule rule_modf, rule_whole_part, rule_exponent;
LaneRule rule_by_integer; // op: takes an IR_I32 second

// Geometry. As a rule's `op`, IR_HYPOT asks for lengths that neither overflow nor underflow.
VectorRule rule_dot, rule_length, rule_distance, rule_normalize, rule_cross;
VectorRule rule_face_forward, rule_reflect, rule_refract, rule_determinant, rule_inverse;

#endif
