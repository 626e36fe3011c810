// Layouts as the JSON that docs/output.md describes.
#ifndef KCHECK_COMMANDS_LAYOUT_JSON_H
#define KCHECK_COMMANDS_LAYOUT_JSON_H

#include "analyzer/ir/ir.h"

#include <jansson.h>

json_t *layout_json_new(void);
// Adds the kernel's blocks, structs and buffer parameters, less those that are there already.
void layout_json_add(json_t *layouts, const IrKernel *kernel);

#endif
