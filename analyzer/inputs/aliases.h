// --alias: one buffer that is bound to two parameters or blocks.
#ifndef KCHECK_ANALYZER_INPUTS_ALIASES_H
#define KCHECK_ANALYZER_INPUTS_ALIASES_H

#include "analyzer/inputs/content.h"
#include "analyzer/inputs/facts.h"

// Whatever shares the storage of `view` shares that of `owner` from now on.
void alias_storage(IrKernel *kernel, IrObjectId view, IrObjectId owner);

// Must come before the kernel is analysed. Faulty facts are left for alias_set to refuse.
void aliases_share_storage(IrKernel *kernel, const LaunchFact *facts, size_t count);

ContentOption alias_set;

#endif
