// Appends pure operations to the kernel being built, folding constants as it goes.
#ifndef KCHECK_ANALYZER_IR_PASSES_BUILDER_H
#define KCHECK_ANALYZER_IR_PASSES_BUILDER_H

#include "analyzer/ir/ir.h"

typedef struct IrBuilder IrBuilder;

// Unused operands are IR_NONE.
IrValue ir_emit(IrBuilder *builder, IrOp op, IrType type, IrValue a, IrValue b, IrValue c);
IrValue ir_emit_conversion(IrBuilder *builder, IrOp op, IrType type, IrValue value, unsigned mode);
IrValue ir_constant(IrBuilder *builder, IrType type, uint64_t bits);
IrType ir_type_of(const IrBuilder *builder, IrValue value);

#endif
