// The macros through which a source can tell one device from another.
#ifndef KCHECK_FRONTENDS_MACROS_H
#define KCHECK_FRONTENDS_MACROS_H

#include "frontends/frontend.h"

// A TestedMacro for each name in the source's conditions, in alphabetical order, less those that
// the user settled with -D or -U. The names belong to the source.
GArray *frontend_open_macros(const FrontendInput *input, const Source *source);

#endif
