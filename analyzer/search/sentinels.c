// Numbers that the source compares its data with. Made-up data seldom equal one, or lie beyond it.
#include "analyzer/ir/ops/math.h"
#include "analyzer/search/parts.h"

#include <math.h>

enum {
    MAX_TURNS = 1024,
};

typedef struct {
    Terms *terms;
    int64_t turn;
} Turn;

static bool is_made_up_datum(const Model *model, IrValue value) {
    const IrKernel *kernel = model->kernel;
    if (kernel->insts[value].op != IR_LOAD)
        return false;
    IrObjectId id = model->flow->origins[ir_arg(kernel, value, 0)];
    return kernel->objects[id].from_host && kernel->objects[id].is_unsized &&
           kernel->objects[id].space != SPACE_LOCAL &&
           !launch_entry(model->given, id)->content_stated;
}

unsigned sentinels_of(Model *model, IrValue comparison, Sentinel found[MAX_SENTINELS]) {
    const IrKernel *kernel = model->kernel;
    IrOp op = kernel->insts[comparison].op;
    for (unsigned side = 0; op >= IR_FEQ && op <= IR_FLE && side < 2; side++) {
        IrValue load = ir_arg(kernel, comparison, side);
        const IrInst *mark = &kernel->insts[ir_arg(kernel, comparison, !side)];
        if (mark->op != IR_CONST || !is_made_up_datum(model, load))
            continue;
        // An order has a side that the constant itself is not on.
        bool is_below = (side == 0) == (op == IR_FLT);
        uint64_t end = ir_float_bits(mark->type, is_below ? -INFINITY : INFINITY);
        const Term *place = model_term(model, ir_arg(kernel, load, 0));
        const Term *last =
            model_bound(model, place, BOUND_GREATEST, kernel->insts[load].block, NULL);
        found[0] = found[1] = (Sentinel){load, mark->imm, place, last};
        found[1].bits = ir_next_after(mark->type, mark->imm, end);
        return op == IR_FLT || op == IR_FLE ? 2 : 1;
    }
    return 0;
}

void marks_add(const Model *model, IrValue comparison, Marks *marks) {
    const IrKernel *kernel = model->kernel;
    IrOp op = kernel->insts[comparison].op;
    bool of_floats = op >= IR_FEQ && op <= IR_FLE;
    for (unsigned side = 0; (of_floats || op == IR_EQ || op == IR_NE) && side < 2; side++) {
        const IrInst *mark = &kernel->insts[ir_arg(kernel, comparison, !side)];
        if (mark->op != IR_CONST || mark->type == IR_PTR ||
            !(model->flows[ir_arg(kernel, comparison, side)] & model->data & model->free))
            continue;
        double value = of_floats ? ir_float_value(mark->type, mark->imm)
                                 : (double)ir_signed(mark->type, mark->imm);
        bool is_new = marks->count < LAUNCH_MAX_MARKS;
        for (unsigned i = 0; i < marks->count; i++)
            is_new &= marks->values[i] != value;
        if (is_new)
            marks->values[marks->count++] = value;
    }
}

static const Term *at_turn(void *context, const Term *leaf) {
    const Turn *turn = context;
    return leaf->kind == TERM_TURN ? term_number(turn->terms, turn->turn) : leaf;
}

void sentinel_plant(const Model *model, const Plan *plan, Launch *launch) {
    const Sentinel *sentinel = &plan->sentinel;
    IrValue pointer = ir_arg(model->kernel, sentinel->load, 0);
    IrObjectId id = model->flow->origins[pointer];
    IrType type = model->kernel->insts[sentinel->load].type;
    const LaunchObject *entry = launch_entry(launch, id);
    bool moves = sentinel->last && (sentinel->place->varies & VARIES_BY_TURN);
    for (Turn turn = {model->terms, 0}; turn.turn < (moves ? MAX_TURNS : 1); turn.turn++) {
        const Term *place = term_replace(model->terms, sentinel->place, at_turn, &turn);
        int64_t offset = place ? term_value(place, &plan->point) : -1;
        if (moves && offset > term_value(sentinel->last, &plan->point))
            return;
        if (offset >= 0 &&
            (!entry->has_size || (uint64_t)offset + ir_type_size(type) <= entry->size))
            launch_set_scalar(launch, id, offset, type, sentinel->bits);
    }
}
