// The part of out-of-bounds that is about buffers whose length only a count implies.
#ifndef KCHECK_CHECKS_MEMORY_IMPLIED_LENGTH_H
#define KCHECK_CHECKS_MEMORY_IMPLIED_LENGTH_H

#include "checks/core/faults.h"

// Reports each overrun through `report`, with a launch in which the buffer has that length.
void report_implied_overruns(CheckContext *context,
                             Finding *(*report)(CheckContext *, const Fault *));

#endif
