// The size and texel format of a launch's images, and how --image spells them.
#ifndef KCHECK_ANALYZER_INPUTS_SHAPE_H
#define KCHECK_ANALYZER_INPUTS_SHAPE_H

#include "analyzer/inputs/launch.h"

// How a texel is stored. A packed format counts as one channel.
typedef struct {
    const IrLayout *scalar;
    unsigned channels;
    bool normalized;
} TexelStorage;

ImageShape shape_default(const IrImageType *type);
TexelStorage shape_storage(const ImageShape *shape);
bool shape_is_srgb(const ImageShape *shape);
uint64_t shape_bytes(const ImageShape *shape);

// Reads "WIDTH[xHEIGHT[xDEPTH]][,ORDER][,TYPE]" over `shape`. An array's layers come last.
bool shape_parse(const IrImageType *type, const char *text, ImageShape *shape, GError **error);
// The same for a recorded image, which has all four sizes and is checked like any other input.
bool shape_read(const uint64_t sides[4], const char *format, ImageShape *shape, GError **error);
void shape_format(const IrImageType *type, const ImageShape *shape, GString *out);

#endif
