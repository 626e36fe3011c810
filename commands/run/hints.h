// Doubts about the files that fill a run's buffers.
#ifndef KCHECK_COMMANDS_RUN_HINTS_H
#define KCHECK_COMMANDS_RUN_HINTS_H

#include "analyzer/inputs/facts.h"

// Adds a sentence for each file that was read as raw bytes and looks like something else.
void hints_for_files(const IrKernel *kernel, const LaunchFact *facts, size_t count,
                     GPtrArray *hints);

#endif
