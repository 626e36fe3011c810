// Whether a shader's blocks are laid out in a way that only scalar block layout allows.
#ifndef KCHECK_CHECKS_PORTABILITY_SCALAR_LAYOUT_H
#define KCHECK_CHECKS_PORTABILITY_SCALAR_LAYOUT_H

#include "analyzer/ir/ir.h"

// The first block in use that needs it, for itself or for a buffer that it refers to; or 0.
IrObjectId block_needing_scalar_layout(const IrKernel *kernel);

#endif
