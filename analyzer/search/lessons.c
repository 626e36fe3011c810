// What one fault of one work-item asks of the host. With the ids put in, an offset is a term of the
// host's symbols alone, even where no bound over all work-items could be found.
#include "analyzer/search/parts.h"

typedef struct {
    Terms *terms;
    const WorkItem *item;
    bool in_first_turn;
} Witness;

static const Term *put_in(void *context, const Term *leaf) {
    const Witness *witness = context;
    if (leaf->kind == TERM_LOCAL_ID)
        return term_number(witness->terms, witness->item->local[leaf->number]);
    if (leaf->kind == TERM_GROUP_ID)
        return term_number(witness->terms, witness->item->group[leaf->number]);
    return leaf->kind == TERM_TURN && witness->in_first_turn ? term_number(witness->terms, 0)
                                                             : leaf;
}

const Term *term_for_item(Terms *terms, const Term *term, const WorkItem *item,
                          bool in_first_turn) {
    return term_replace(terms, term, put_in, &(Witness){terms, item, in_first_turn});
}

// A guard turns the work-item away. Tests of the host's values alone are the launch's own choice.
static const Term *stays_away(Model *model, IrValue inst, const WorkItem *item) {
    Terms *terms = model->terms;
    const Term *away = term_number(terms, 0);
    for (IrBlockId at = model->guarded[model->kernel->insts[inst].block]; at;
         at = model->guarded[model->flow->blocks[at].dominator]) {
        const Term *gate = term_for_item(terms, model->gates[at], item, false);
        if (gate && !gate->varies && model->gates[at]->varies)
            away = term_apply(terms, TERM_ANY, away, term_not(terms, gate)) ?: away;
    }
    return away;
}

static const Term *stays_inside(Model *model, const Event *event, const Point *point) {
    Terms *terms = model->terms;
    const Term *offset = term_for_item(
        terms, model_term(model, ir_arg(model->kernel, event->inst, 0)), &event->item, true);
    if (!offset || offset->varies || term_value(offset, point) != event->offset)
        return NULL;
    return event->offset < 0 ? term_apply(terms, TERM_NONNEGATIVE, offset, NULL)
                             : term_at_least(terms, term_number(terms, (int64_t)event->object_size),
                                             term_shifted(terms, offset, (int64_t)event->size));
}

static const Term *keeps_apart(Model *model, const Event *event) {
    const IrKernel *kernel = model->kernel;
    Terms *terms = model->terms;
    if (!ir_op_is_access(kernel->insts[event->inst].op) ||
        !ir_op_is_access(kernel->insts[event->other].op))
        return NULL;
    const Term *own = model_term(model, ir_arg(kernel, event->inst, 0));
    const Term *other = model_term(model, ir_arg(kernel, event->other, 0));
    const Term *gap = term_add(terms, term_for_item(terms, own, &event->item, false), -1,
                               term_for_item(terms, other, &event->other_item, false));
    return gap && !gap->varies ? term_apply(terms, TERM_NONZERO, gap, NULL) : NULL;
}

const Term *lesson_of(Model *model, const Event *event, const Point *point) {
    Terms *terms = model->terms;
    const Term *lesson = NULL;
    if (event->kind == EVENT_OUT_OF_BOUNDS && ir_op_is_access(model->kernel->insts[event->inst].op))
        lesson = stays_inside(model, event, point);
    else if (event->kind == EVENT_RACE)
        lesson = term_apply(terms, TERM_ANY, stays_away(model, event->inst, &event->item),
                            stays_away(model, event->other, &event->other_item));
    if (event->kind == EVENT_RACE)
        lesson = term_apply(terms, TERM_ANY, keeps_apart(model, event), lesson) ?: lesson;
    return lesson && (lesson->symbols & model->free) ? lesson : NULL;
}
