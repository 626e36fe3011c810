// A buffer or image that an option names, perhaps as another type than the kernel's: "dst:float".
#ifndef KCHECK_COMMANDS_RUN_VIEW_H
#define KCHECK_COMMANDS_RUN_VIEW_H

#include "analyzer/ir/ir.h"

typedef struct {
    IrObjectId id;
    const IrObject *object; // the kernel's, or one like it with that type; lives as long
} View;

bool object_has_result(const IrObject *object);
bool view_find(const IrKernel *kernel, const char *option, const char *text, View *view,
               GError **error);

#endif
