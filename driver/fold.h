// One cause, one finding: merges what several kernels report about the same place.
#ifndef KCHECK_DRIVER_FOLD_H
#define KCHECK_DRIVER_FOLD_H

#include "checks/core/finding.h"

// Also sorts the findings: those in the file `path` first, then by position.
void fold_findings(GPtrArray *findings, const char *path);

#endif
