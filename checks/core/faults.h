// Turns the events of the trials into findings: each check weighs its own kinds, and says which
// of them share a cause.
#ifndef KCHECK_CHECKS_CORE_FAULTS_H
#define KCHECK_CHECKS_CORE_FAULTS_H

#include "checks/core/check.h"

typedef enum {
    WEIGHT_NONE, // it only follows from what was made up
    WEIGHT_NOTE,
    WEIGHT_WARNING,
} Weight;

typedef struct {
    const Trial *trial;
    const Event *event;
    Weight weight;
    const char *condition; // what a note hinges on; may be NULL
} Fault;

typedef struct {
    unsigned kinds; // a bit for each EventKind
    // Sets the fault's weight, and perhaps its condition.
    void (*weigh)(const CheckContext *context, Fault *fault);
    bool (*share_cause)(const CheckContext *context, const Event *a, const Event *b);
    Finding *(*report)(CheckContext *context, const Fault *fault);
    const char *repeat; // says of a further place that it has the same fault
} FaultRules;

void faults_report(CheckContext *context, const FaultRules *rules);

static inline Severity fault_severity(const Fault *fault) {
    return fault->weight == WEIGHT_WARNING ? SEVERITY_WARNING : SEVERITY_NOTE;
}

// Whether the place that `inst` accesses, or its divisor, may come from made-up buffer contents.
bool fault_rests_on_data(const CheckContext *context, const Fault *fault, IrValue inst);

// Whether the source keeps the access's index so small that a real launch meets each value often.
bool fault_has_few_places(const CheckContext *context, IrValue access);

// Whether a likelier trial than the fault's executed the instruction.
bool fault_was_passed(const CheckContext *context, const Fault *fault);

bool fault_is_explained(const CheckContext *context, IrObjectId object);
void fault_explain(CheckContext *context, const Fault *fault, IrObjectId object);
bool faults_share_object(const CheckContext *context, const Event *a, const Event *b);

// NULL for null, and for what a made-up buffer reference points to.
const IrObject *fault_object(const CheckContext *context, IrObjectId object);

// The strings of these two belong to the arena.
const char *fault_item(Arena *arena, const Fault *fault, const WorkItem *item);
const char *fault_object_name(Arena *arena, const CheckContext *context, const Event *event);

// Where an access or another instruction stands, with columns.
Position fault_position(const CheckContext *context, IrValue inst);

#endif
