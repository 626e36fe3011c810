// Says how to take double literals out of a kernel, and offers the edits where they are safe.
#ifndef KCHECK_CHECKS_PORTABILITY_UNSUPPORTED_64BIT_REMEDY_H
#define KCHECK_CHECKS_PORTABILITY_UNSUPPORTED_64BIT_REMEDY_H

#include "checks/core/check.h"

// `literals` holds the WideUses to mend, of which the finding points to `shown`.
void remedy_literals(const CheckContext *context, Finding *finding, const WideUse *shown,
                     const GPtrArray *literals, bool run_differs);

#endif
