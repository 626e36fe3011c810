// Surveys one loop for the analyses: its counter, its length, and how it uses each region.
#include "checks/intent/uniform_index/suspect.h"

enum {
    MAX_WALK = 512,
};

static uint32_t place_operand_count(const IrKernel *kernel, IrValue access) {
    IrOp op = kernel->insts[access].op;
    // An image, a sampler and three coordinates.
    return op == IR_IMAGE_READ || op == IR_IMAGE_WRITE ? 5 : op == IR_COPY ? 2 : 1;
}

bool is_element_access(const Flow *flow, IrValue access) {
    const IrKernel *kernel = flow->kernel;
    IrOp op = kernel->insts[access].op;
    if (op != IR_LOAD && op != IR_STORE)
        return op == IR_IMAGE_READ || op == IR_IMAGE_WRITE;
    IrValue pointer = ir_arg(kernel, access, 0);
    while (kernel->insts[pointer].op == IR_OFFSET)
        pointer = ir_arg(kernel, pointer, 0);
    return kernel->insts[pointer].op == IR_INDEX;
}

unsigned index_traits(const Flow *flow, IrValue access) {
    unsigned traits = 0;
    for (uint32_t i = 0; i < place_operand_count(flow->kernel, access); i++)
        traits |= flow_traits_at(flow, ir_arg(flow->kernel, access, i),
                                 flow->kernel->insts[access].block);
    return traits;
}

bool loop_contains(const Loop *loop, IrValue value) {
    return flow_loop_contains(loop->flow, loop->id, loop->kernel->insts[value].block);
}

bool loop_moves(const Loop *loop, IrValue access) {
    for (uint32_t i = 0; i < place_operand_count(loop->kernel, access); i++)
        if (flow_follows(loop->flow, ir_arg(loop->kernel, access, i), loop->id))
            return true;
    return false;
}

bool loop_is_carried(const Loop *loop, IrValue value) {
    const IrInst *inst = &loop->kernel->insts[value];
    if (inst->op != IR_PHI || inst->block != loop->flow->loops[loop->id].header ||
        value == loop->counter->phi)
        return false;
    const FlowInduction *induction = flow_induction(loop->flow, value);
    return induction == NULL ||
           (induction != loop->counter && (loop->flow->traits[induction->step] & TRAIT_DATA));
}

bool loop_has_state(const Loop *loop) {
    for (IrValue phi = loop->kernel->blocks[loop->flow->loops[loop->id].header].first;
         loop->kernel->insts[phi].op == IR_PHI; phi++)
        if (loop_is_carried(loop, phi))
            return true;
    for (uint32_t i = 0; i < loop->access_count; i++)
        if (loop->kernel->insts[loop->accesses[i]].op == IR_ATOMIC)
            return true;
    return false;
}

bool loop_only_counts(const Loop *loop) {
    const IrKernel *kernel = loop->kernel;
    IrValue found[MAX_WALK] = {loop->counter->phi};
    unsigned count = 1;
    loop_start_walk(loop);
    loop_first_visit(loop, loop->counter->phi);
    loop_first_visit(loop, loop->counter->test);
    for (unsigned done = 0; done < count; done++) {
        uint32_t user_count;
        const IrValue *users = flow_users(loop->flow, found[done], &user_count);
        for (uint32_t i = 0; i < user_count; i++) {
            if (!loop_contains(loop, users[i]) || !loop_first_visit(loop, users[i]))
                continue;
            if (!ir_op_is_pure(kernel->insts[users[i]].op) || count == MAX_WALK)
                return false;
            found[count++] = users[i];
        }
    }
    return true;
}

const RegionUse *loop_region_use(const Loop *loop, IrValue access) {
    return &loop->regions[flow_region(loop->flow, ir_arg(loop->kernel, access, 0))];
}

void loop_suspect(const Loop *loop, Shape shape, IrValue access) {
    Suspect suspect = {shape, access, loop->counter, IR_NONE, READING_NONE, IR_NONE};
    g_array_append_val(loop->suspects, suspect);
}

void loop_start_walk(const Loop *loop) {
    ++*loop->walk;
}

bool loop_first_visit(const Loop *loop, IrValue value) {
    bool is_first = loop->marks[value] != *loop->walk;
    loop->marks[value] = *loop->walk;
    return is_first;
}

bool loop_rests_on(const Loop *loop, IrValue value, ValueTest *test) {
    IrValue found[MAX_WALK] = {value};
    unsigned count = loop_contains(loop, value);
    loop_start_walk(loop);
    for (unsigned done = 0; done < count; done++) {
        if (test(loop, found[done]))
            return true;
        for (uint32_t i = 0; i < loop->kernel->insts[found[done]].arg_count; i++) {
            IrValue operand = ir_arg(loop->kernel, found[done], i);
            if (operand == IR_NONE || !loop_contains(loop, operand) ||
                !loop_first_visit(loop, operand))
                continue;
            if (count == MAX_WALK)
                return true;
            found[count++] = operand;
        }
    }
    return false;
}

static RegionUse *fresh_use(const Loop *loop, IrValue pointer) {
    RegionUse *use = &loop->regions[flow_region(loop->flow, pointer)];
    if (use->loop != loop->id)
        *use = (RegionUse){.loop = loop->id};
    return use;
}

static void survey_access(Loop *loop, IrValue access) {
    bool moves = loop_moves(loop, access);
    loop->something_moves |= moves;
    IrValue source = flow_read_source(loop->kernel, access);
    if (source != IR_NONE) {
        RegionUse *use = fresh_use(loop, source);
        if (!use->is_read)
            use->place = loop->flow->leaders[source];
        use->is_read = true;
        use->reads_elsewhere |= use->place != loop->flow->leaders[source];
        use->read_moves |= moves;
        use->read_stays |= !moves;
        loop->input_moves |= moves;
    }
    IrValue target = flow_write_target(loop->kernel, access);
    if (target != IR_NONE) {
        RegionUse *use = fresh_use(loop, target);
        use->writes_twice |= use->is_written;
        use->is_written = true;
        use->write_moves |= moves;
    }
}

static void measure(Loop *loop) {
    const FlowInduction *counter = loop->counter;
    const IrInst *step = &loop->kernel->insts[counter->step];
    if (counter->op != IR_ADD && counter->op != IR_SUB)
        return;
    int64_t stride = step->op == IR_CONST ? ir_signed(step->type, step->imm) : 0;
    int64_t direction = (stride < 0) == (counter->op == IR_SUB) ? 1 : -1;
    FlowPolynomial limit;
    FlowPolynomial initial;
    flow_polynomial(loop->flow, counter->limit, &limit);
    flow_polynomial(loop->flow, counter->initial, &initial);
    IrOp test = loop->kernel->insts[counter->test].op;
    bool is_strict = test == IR_SLT || test == IR_ULT;
    bool is_weak = test == IR_SLE || test == IR_ULE;
    FlowPolynomial span = {.constant = counter->continues_if ? is_weak : is_strict};
    if (!flow_polynomial_add(&span, &limit, direction) ||
        !flow_polynomial_add(&span, &initial, -direction))
        return;
    loop->span = span;
    if (span.term_count == 0 && span.constant > 0 && stride != 0 && stride != INT64_MIN)
        loop->trips = (span.constant - 1) / ABS(stride) + 1;
}

bool loop_survey(Loop *loop) {
    measure(loop);
    for (uint32_t i = 0; i < loop->access_count; i++)
        survey_access(loop, loop->accesses[i]);
    return loop->trips != 1;
}
