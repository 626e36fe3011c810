// The source files behind a module: those that it names, and the text that it may carry.
#ifndef KCHECK_FRONTENDS_EMBEDDED_H
#define KCHECK_FRONTENDS_EMBEDDED_H

#include "analyzer/source/source.h"

// A file on disk wins over the module's own copy.
void embedded_read_sources(Source *source);

#endif
