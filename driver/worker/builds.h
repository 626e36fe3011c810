// One file as its targets see it: a compilation for each way in which they define its macros.
#ifndef KCHECK_DRIVER_WORKER_BUILDS_H
#define KCHECK_DRIVER_WORKER_BUILDS_H

#include "analyzer/target/target.h"
#include "driver/worker/plan.h"

typedef struct {
    const TargetVariant *variant;
    Source *source; // may be the one with every feature on
    char **kernels; // their names; NULL if they are not known, or the source has no variants
    char *remark;   // how the compilation differs from the targets' own; or NULL
} Compilation;

typedef struct {
    GArray *list; // Compilation, the one nearest to `with_all_features` first
    GPtrArray *variants;
    Source *with_all_features;
    char **all_kernels; // those of that source, as in a Compilation
} Builds;

// Borrows `with_all_features`, which is what the plan's input compiles to.
Builds builds_compile(const FilePlan *plan, const TargetSet *targets, Source *with_all_features);
void builds_clear(Builds *builds);

static inline const Compilation *builds_at(const Builds *builds, unsigned index) {
    return &g_array_index(builds->list, Compilation, index);
}

// The source that stands for the file: the first that compiles, if any does.
const Source *builds_main_source(const Builds *builds);

// Whether the build's macros remove a kernel that the file has otherwise. One with a remark
// does not have its targets' own macros, and so cannot tell.
bool builds_remove(const Builds *builds, const Compilation *build, const char *kernel);

// From each such kernel to the names of the targets that do not see it; NULL if there is none.
// `only` names the one kernel of interest, or is NULL.
json_t *builds_removed_kernels(const Builds *builds, const char *only);

// NULL if the source does not compile, or its module cannot be read.
char **source_kernel_names(const Source *source);

// "amd" or "amd and intel". Free it with g_free.
char *build_target_names(const Compilation *build);

#endif
