// What the user says about launches: in options, the configuration, or a comment above a kernel.
#ifndef KCHECK_ANALYZER_INPUTS_FACTS_H
#define KCHECK_ANALYZER_INPUTS_FACTS_H

#include "analyzer/inputs/launch.h"
#include "analyzer/ir/module.h"

typedef struct {
    const char *kernel; // the kernel that it is about, or NULL for any
    const char *option; // "global-size", "local-size", "global-offset", "subgroup-size", "arg",
                        // "buffer", "image", "alias", "group-of", "fill", "seed" or "assume"
    const char *value;
} LaunchFact;

// Such a fact is about all launches, so it goes to the model, and the functions below pass over it.
static inline bool launch_fact_is_assumption(const LaunchFact *fact) {
    return g_str_equal(fact->option, "assume");
}

// Applies the kernel's `// kcheck: launch ...` comment, and then `facts`, so that later ones win.
// A fact for any kernel may name what this one lacks; `matched[i]` is set if fact i applied.
bool launch_apply_facts(Launch *launch, const IrKernel *kernel, const LaunchFact *facts,
                        size_t count, bool *matched, GError **error);

// The same without the comment. `matched` may be NULL.
bool launch_apply_options(Launch *launch, const IrKernel *kernel, const LaunchFact *facts,
                          size_t count, bool *matched, GError **error);

// Adds what the comment or `facts` state, and a shader may need before its IR is built: the sizes
// of groups and subgroups, and how many descriptors an array has at least.
void launch_shape_build(const Source *source, const char *kernel, const LaunchFact *facts,
                        size_t count, IrBuildOptions *build);

// Reads "X[,Y[,Z]]", each at least `least`, which the missing ones become. Gives how many there
// were, or 0 after an error.
unsigned launch_parse_triple(const char *text, uint64_t least, uint64_t values[3], GError **error);

#endif
