// Runs a launch again with doubles as floats, and compares all that the two runs wrote.
#include "checks/portability/unsupported_64bit/float_trial.h"

#include "checks/core/outputs.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

typedef struct {
    uint64_t values;
    uint64_t changed_integers;
    double largest;   // relative difference among the floats
    OutputWalk worst; // where that is
} Comparison;

static double relative_difference(double exact, double rounded) {
    if (exact == rounded || (isnan(exact) && isnan(rounded)))
        return 0;
    if (!isfinite(exact) || !isfinite(rounded))
        return INFINITY;
    return fabs(exact - rounded) / fmax(fabs(exact), fabs(rounded));
}

static double float_in_run(const OutputWalk *walk, unsigned run) {
    return ir_float_value(walk->type, walk->bits[run]);
}

static void compare_object(OutputWalk walk, Comparison *result) {
    while (output_next(&walk)) {
        result->values++;
        if (walk.type != IR_F16 && walk.type != IR_F32 && walk.type != IR_F64) {
            result->changed_integers += walk.bits[0] != walk.bits[1];
            continue;
        }
        double difference = relative_difference(float_in_run(&walk, 0), float_in_run(&walk, 1));
        if (difference > result->largest) {
            result->largest = difference;
            result->worst = walk;
        }
    }
}

static void describe(const Comparison *result, Finding *finding) {
    static const char opening[] = "with doubles as floats, these inputs gave";
    if (result->largest > 0) {
        g_autofree char *place = output_place_text(&result->worst);
        finding_detail(finding, "%s a largest relative difference of %.2g (%.9g for %.9g in %s)",
                       opening, result->largest, float_in_run(&result->worst, 1),
                       float_in_run(&result->worst, 0), place);
    }
    if (result->changed_integers > 0)
        finding_detail(finding, "%s other integers in %" PRIu64 " of %" PRIu64 " results", opening,
                       result->changed_integers, result->values);
    if (result->values > 0 && result->largest == 0 && result->changed_integers == 0)
        finding_detail(finding, "%s the same results: a largest relative difference of 0", opening);
}

bool float_trial_describe(const CheckContext *context, Finding *finding, const Trial *trial) {
    if (!trial || trial->run->status != RUN_FINISHED)
        return false;
    // A loop that converges in double precision may never do so in single.
    RunOptions options = {.max_steps = 4 * trial->run->steps, .doubles_as_floats = true};
    Run *rounded = search_rerun(context->search, &context->search->build, trial->launch, options);
    bool differs = true;
    if (rounded->status == RUN_FINISHED) {
        const IrKernel *kernel = context->kernel;
        Comparison result = {0};
        for (IrObjectId id = 1; id < kernel->object_count; id++)
            if (output_is_visible(&kernel->objects[id]))
                compare_object(output_walk(kernel, trial->launch, trial->run, rounded, id,
                                           trial->run->written[id]),
                               &result);
        describe(&result, finding);
        // Rounding adds up over many steps, but not to half of a float's digits.
        differs = result.changed_integers > 0 || result.largest > sqrtf(FLT_EPSILON);
    } else if (rounded->status == RUN_OUT_OF_STEPS) {
        finding_detail(
            finding,
            "with doubles as floats, these inputs had not finished after four times the steps");
    }
    run_free(rounded);
    return differs;
}
