// `kcheck layout --c --against`: assertions about the host's own structs, which declare nothing.
#ifndef KCHECK_COMMANDS_LAYOUT_ASSERTIONS_H
#define KCHECK_COMMANDS_LAYOUT_ASSERTIONS_H

#include "analyzer/ir/object.h"

// Takes "NAME" or "NAME=HOST_TYPE". A block, or a struct within the object, may have that name.
// Gives whether one does.
bool layout_assert(const IrObject *object, const char *pair, GString *out);

bool layout_pair_is_valid(const char *pair);

#endif
