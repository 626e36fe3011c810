// A request's settings, turned into the arguments of the front ends and the analysis.
#ifndef KCHECK_DRIVER_WORKER_PLAN_H
#define KCHECK_DRIVER_WORKER_PLAN_H

#include "commands/run/run.h"
#include "driver/protocol.h"
#include "frontends/frontend.h"

typedef struct {
    FrontendInput input;
    AnalysisOptions analysis; // but for `targets`
    RunRequest run;
    const char *const *target_names; // NULL for the default ones
    GPtrArray *lists;                // owns the string lists above
    GArray *facts;
    GBytes *text;
} FilePlan;

// The plan borrows from the request.
void plan_init(FilePlan *plan, const Request *request);
void plan_clear(FilePlan *plan);

// Completes `input` with the request's text, or else with the file at `path`.
bool plan_read_source(FilePlan *plan, const Request *request, const char *path, GError **error);

#endif
