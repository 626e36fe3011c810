// Joins the analyses of one file that was compiled differently for different targets.
#ifndef KCHECK_DRIVER_WORKER_MERGE_H
#define KCHECK_DRIVER_WORKER_MERGE_H

#include "driver/analysis.h"
#include "driver/worker/builds.h"

// Moves everything into the first Analysis. `builds` holds the Compilation of each.
void merge_variants(GPtrArray *analyses, const GPtrArray *builds);

// Puts findings in source order, keeping the order of those at one place.
void sort_findings(GPtrArray *findings);

#endif
