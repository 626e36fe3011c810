// Expands the functions of OpenCL.std and GLSL.std.450 that compute on values alone.
// Those that touch memory (vloadn, vstore_half, printf, prefetch) are the reader's.
#ifndef KCHECK_ANALYZER_IR_LIBRARY_LIBRARY_H
#define KCHECK_ANALYZER_IR_LIBRARY_LIBRARY_H

#include "analyzer/ir/passes/builder.h"

// A scalar, a vector, or a square matrix in column order.
typedef struct {
    unsigned count;
    IrValue lanes[IR_MAX_LANES];
} IrVector;

typedef struct {
    uint32_t instruction; // its number in the extended set
    IrVector args[3];     // without a trailing pointer for a second result
    unsigned arg_count;
    IrType result_type;
    IrVector result; // `count` is set by the caller
    // frexp, modf, sincos, fract, remquo and lgamma_r give this too; otherwise its count stays 0.
    // The caller stores it through the pointer, or makes it the struct's second member.
    IrVector second;
} LibraryCall;

// False if the function is unknown, or its arguments do not fit it. A scalar argument serves
// every lane.
bool library_expand_opencl(IrBuilder *builder, LibraryCall *call);
bool library_expand_glsl(IrBuilder *builder, LibraryCall *call);
bool library_expand_trinary(IrBuilder *builder, LibraryCall *call); // AMD's min3, max3 and mid3

// The name that the source calls it by, or NULL.
const char *library_opencl_name(uint32_t instruction);
const char *library_glsl_name(uint32_t instruction);
const char *library_trinary_name(uint32_t instruction);

// The same for core instructions whose `instruction` is an SpvOp: arithmetic, comparisons, bit
// fields, extended multiplies and carries, Dot, Any, All, IsNan and their like, QuantizeToF16.
// BitFieldInsert has a fourth operand, passed as lane 1 of args[2]. Conversions, Select, Bitcast
// and matrix products are the reader's.
bool library_expand_core(IrBuilder *builder, LibraryCall *call);

// One lane of Op{U,S,F}Convert, OpConvert{FToU,FToS,SToF,UToF} or OpSatConvert{SToU,UToS}. The mode
// is an IrRounding, with IR_SATURATE. IR_NONE for any other instruction.
IrValue library_convert(IrBuilder *builder, uint32_t spv_op, IrType to, IrValue value,
                        unsigned mode);

#endif
