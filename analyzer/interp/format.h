// OpenCL C's printf conversions.
#ifndef KCHECK_ANALYZER_INTERP_FORMAT_H
#define KCHECK_ANALYZER_INTERP_FORMAT_H

#include "analyzer/ir/ops/ops.h"

#include <glib.h>

typedef struct {
    IrType type;
    uint64_t bits;
} FormatScalar;

// The string that a kernel's pointer points to, to be freed with g_free.
typedef char *StringReader(void *context, uint64_t pointer);

// A vector conversion takes one scalar per lane. False if the format and arguments disagree.
bool format_printf(GString *out, const char *format, const FormatScalar *args, size_t count,
                   StringReader *read_string, void *context);

#endif
