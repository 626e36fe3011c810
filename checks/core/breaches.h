// What a stated launch breaks of its kernel's contract, however large it is.
#ifndef KCHECK_CHECKS_CORE_BREACHES_H
#define KCHECK_CHECKS_CORE_BREACHES_H

#include "checks/core/check.h"

// Call it after the check has reported what the runs showed. Those findings get the clause that is
// broken; where nothing ran, each breach is a finding of its own.
void report_breaches(CheckContext *context, Property property);

#endif
