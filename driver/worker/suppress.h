// Drops the findings that the user does not want: by comment, --select, --ignore or --min-severity.
#ifndef KCHECK_DRIVER_WORKER_SUPPRESS_H
#define KCHECK_DRIVER_WORKER_SUPPRESS_H

#include "driver/analysis.h"
#include "driver/protocol.h"

// Also adds the unused-suppression findings. Returns how many findings comments hid.
unsigned suppress_findings(Analysis *analysis, const Source *source, const Request *request,
                           bool is_partial);

#endif
