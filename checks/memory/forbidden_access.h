#ifndef KCHECK_CHECKS_MEMORY_FORBIDDEN_ACCESS_H
#define KCHECK_CHECKS_MEMORY_FORBIDDEN_ACCESS_H

#include "checks/core/check.h"

// Reports writes to a buffer that the launch makes read-only, and reads of a write-only one.
void report_forbidden_accesses(CheckContext *context);

#endif
