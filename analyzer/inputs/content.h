// The options that give a launch's objects their sizes and bytes.
#ifndef KCHECK_ANALYZER_INPUTS_CONTENT_H
#define KCHECK_ANALYZER_INPUTS_CONTENT_H

#include "analyzer/inputs/place.h"

// Each takes the two sides of NAME=VALUE. It returns false and sets no error if the kernel has
// nothing of the right kind by that name.
typedef bool ContentOption(Launch *launch, const IrKernel *kernel, const char *name,
                           const char *value, GError **error);

ContentOption content_set_arg, content_set_buffer, content_set_image;

// The bytes of "@FILE", or of the whole elements that a list of values spells.
GBytes *content_bytes(const Elements *elements, const char *text, GError **error);

#endif
