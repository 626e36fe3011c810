// Follows one work-item through a run, line by line, with the values that it meets.
#ifndef KCHECK_COMMANDS_RUN_TRACE_H
#define KCHECK_COMMANDS_RUN_TRACE_H

#include "driver/analysis.h"

#include <jansson.h>

typedef struct Trace Trace;

// Runs `launch` of `kernel` again, until that work-item ends. `steps` is what the first run took.
Trace *trace_record(const IrKernel *kernel, const AnalysisOptions *options, const Launch *launch,
                    uint64_t steps, const uint64_t global_id[3], const char *filter,
                    GError **error);
void trace_free(Trace *trace);

void trace_print(const Trace *trace, GString *out);
json_t *trace_json(const Trace *trace);

#endif
