// Walks over the scalars of one object in two runs of the same launch, to compare their results.
#ifndef KCHECK_CHECKS_CORE_OUTPUTS_H
#define KCHECK_CHECKS_CORE_OUTPUTS_H

#include "checks/core/check.h"

typedef struct {
    const IrKernel *kernel;
    const Launch *launch;
    const Run *runs[2];
    IrObjectId object;
    uint64_t next, end;

    // The current scalar. An image has floats or else bytes.
    uint64_t offset;
    IrType type;
    bool is_signed;
    uint64_t bits[2];
} OutputWalk;

// A buffer or an image.
bool output_is_visible(const IrObject *object);

// Covers `extent`, or its first few megabytes.
OutputWalk output_walk(const IrKernel *kernel, const Launch *launch, const Run *first,
                       const Run *second, IrObjectId object, Extent extent);
bool output_next(OutputWalk *walk);

// The current scalar's name, such as "sums[3]". Free it with g_free.
char *output_place_text(const OutputWalk *walk);

#endif
