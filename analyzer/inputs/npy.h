// NumPy's .npy files: a short header in Python's syntax, then the values.
#ifndef KCHECK_ANALYZER_INPUTS_NPY_H
#define KCHECK_ANALYZER_INPUTS_NPY_H

#include "analyzer/ir/object.h"

typedef struct {
    const IrLayout *scalar; // NULL for records
    unsigned dimensions;
    uint64_t row; // the length of the last dimension
} NpyArray;

bool npy_is_path(const char *path);
bool npy_has_magic(const void *bytes, size_t size);

// Gives the bytes of the values, or NULL after an error.
GBytes *npy_parse(GBytes *file, NpyArray *array, GError **error);

void npy_append_header(GString *out, const IrLayout *scalar, const uint64_t *shape,
                       unsigned dimensions);

#endif
