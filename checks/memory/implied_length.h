// Overruns of the lengths that a kernel's counts imply for its buffers.
#ifndef KCHECK_CHECKS_MEMORY_IMPLIED_LENGTH_H
#define KCHECK_CHECKS_MEMORY_IMPLIED_LENGTH_H

#include "checks/core/faults.h"

void report_implied_overruns(CheckContext *context,
                             Finding *(*report)(CheckContext *, const Fault *));

#endif
