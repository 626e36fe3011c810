// What the parts of the search ask of each other.
#ifndef KCHECK_ANALYZER_SEARCH_PARTS_H
#define KCHECK_ANALYZER_SEARCH_PARTS_H

#include "analyzer/search/search.h"

// shapes.c
typedef struct {
    uint32_t size[3];
    int64_t demerits[6]; // the first two: it is no working launch; it breaks clauses
} Shape;

GArray *shapes_list(const Model *model);
void shape_apply(const Model *model, const Shape *shape, Point *point);
unsigned usual_groups(const Model *model, unsigned dimension);

// plan.c
Plan plan_first(Search *search);
// Meets the `musts`, or gives false; and then as many as it can of the `extras`, the clauses and
// what makes a good test. Either list may be NULL.
bool plan_solve(const Search *search, Plan *plan, const GPtrArray *musts, const GPtrArray *extras);
// The same for musts that take more work-items than can be run.
bool plan_reach_far(const Search *search, Plan *plan, const GPtrArray *musts);
void plan_apply(const Model *model, const Plan *plan, Launch *launch);

// search.c
Search *search_open(const SearchOptions *options, const IrBuildOptions *build, GError **error);
Trial *search_try(Search *search, const Plan *plan); // NULL if that plan was run before
bool run_takes_way(const IrKernel *kernel, const Run *run, IrBlockId from, IrBlockId to);

// settle.c: moves the trial to the working launch with the fewest faults that it can find.
void settle(Search *search, Trial **trial);
bool is_fault(const Search *search, const Event *event);
bool has_new_fault(const Search *search, const Trial *trial);
void remember_faults(Search *search, const Trial *trial);

// values.c: those worth trying for a symbol. Gives how many.
enum {
    MAX_VALUES = 24,
};
unsigned likely_values(const Model *model, const Point *point, unsigned symbol, SymbolSet peers,
                       int64_t *values);

// lessons.c
const Term *term_for_item(Terms *terms, const Term *term, const WorkItem *item, bool in_first_turn);
// A condition under which that work-item would not have met the fault, or NULL.
const Term *lesson_of(Model *model, const Event *event, const Point *point);

// builds.c
unsigned count_families(const Search *search);

// sentinels.c
enum {
    MAX_SENTINELS = 2,
};

unsigned sentinels_of(Model *model, IrValue comparison, Sentinel found[MAX_SENTINELS]);
// Adds the constant that the comparison holds made-up data against, wherever they have been since.
void marks_add(const Model *model, IrValue comparison, Marks *marks);
void sentinel_plant(const Model *model, const Plan *plan, Launch *launch);

// explore.c
void explore(Search *search);

#endif
