// driver-bug: valid code that a known fault of some driver trips over. A row of the table gives
// the pattern, the fact by which a profile says that its driver has the fault, the public source
// and the workaround.
#include "checks/core/affected.h"
#include "checks/core/places.h"

typedef struct DriverBug DriverBug;

struct DriverBug {
    TargetFact fact;
    void (*find)(CheckContext *context, const DriverBug *bug);
    const char *effect; // follows the drivers' names
    const char *source;
    const char *workaround;
};

static Finding *report(CheckContext *context, const DriverBug *bug, Position at, const char *what) {
    g_autoptr(GPtrArray) drivers = affected_having(context, bug->fact);
    g_autofree char *names = join_names(drivers);
    Finding *finding = check_report(context, affected_severity(context, false), at,
                                    "%s; the compiler of %s %s", what, names, bug->effect);
    affected_add_names(finding, drivers);
    finding_detail(finding, "source: %s", bug->source);
    finding_help(finding, "%s", bug->workaround);
    return finding;
}

static void find_vector_calls(CheckContext *context, const DriverBug *bug) {
    const IrModule *module = context->module;
    bool *reached = g_new0(bool, module->function_count);
    uint32_t *queue = g_new(uint32_t, module->function_count);
    uint32_t queued = 0;
    queue[queued++] = module->kernels[context->kernel_index];
    reached[queue[0]] = true;
    for (uint32_t next = 0; next < queued; next++) {
        const IrFunction *caller = &module->functions[queue[next]];
        for (const IrCall *call = caller->calls; call < caller->calls + caller->call_count;
             call++) {
            if (reached[call->callee])
                continue;
            reached[call->callee] = true;
            queue[queued++] = call->callee;
            const IrFunction *callee = &module->functions[call->callee];
            if (!callee->has_vector_parameter || callee->always_inline)
                continue;
            g_autofree char *what =
                g_strdup_printf("'%s' takes vectors and need not be inlined", callee->name);
            Finding *finding = report(context, bug, place_of_function(context, callee), what);
            finding_relate(finding, source_span(context->source, call->at, callee->name),
                           "called here");
        }
    }
    g_free(queue);
    g_free(reached);
}

static const DriverBug driver_bugs[] = {
    {
        FACT_BUG_VECTOR_CALL,
        find_vector_calls,
        "fails an assertion if such a call remains",
        "Scalarize::scalarizeFuncCall in github.com/intel/beignet, "
        "backend/src/llvm/llvm_scalarize.cpp",
        "declare the function with __attribute__((always_inline))",
    },
};

void check_driver_bug(CheckContext *context) {
    for (size_t i = 0; i < G_N_ELEMENTS(driver_bugs); i++) {
        g_autoptr(GPtrArray) drivers = affected_having(context, driver_bugs[i].fact);
        if (drivers->len > 0)
            driver_bugs[i].find(context, &driver_bugs[i]);
    }
}
