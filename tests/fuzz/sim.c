// Fuzzes the reader of .sim files, and the launches that it makes.
#include "commands/run/sim.h"
#include "tests/fuzz/sample_kernel.h"

// A long range is valid, and only slows the search.
static bool is_quick(const SimFile *sim) {
    for (guint i = 0; i < sim->arguments->len; i++) {
        const SimArgument *argument = &g_array_index(sim->arguments, SimArgument, i);
        if (argument->range && argument->size > 1 << 16)
            return false;
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    SimFile *sim = sim_parse("fuzz.sim", (const char *)data, size, &error);
    g_assert((sim == NULL) == (error != NULL));
    if (sim && is_quick(sim)) {
        Launch *launch = launch_new(&sample_kernel);
        if (sim_apply(sim, &sample_kernel, launch, &error))
            exercise(launch);
        launch_free(launch);
    }
    sim_free(sim);
    return 0;
}
