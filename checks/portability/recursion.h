// Cycles in a module's call graph.
#ifndef KCHECK_CHECKS_PORTABILITY_RECURSION_H
#define KCHECK_CHECKS_PORTABILITY_RECURSION_H

#include "analyzer/ir/module.h"

bool module_is_recursive(const IrModule *module);

#endif
