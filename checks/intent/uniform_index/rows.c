// Reads an address for the sign that its author meant a loop to walk along it: `row * n` in a loop
// of n iterations, or a dimension of n elements.
#include "checks/intent/uniform_index/suspect.h"

enum {
    MAX_DEPTH = 8,
    MIN_CONSTANT_ROW = 3, // pairs are too common to mean anything
};

// An index as `row * length + column`.
typedef struct {
    IrValue row;
    FlowPolynomial column;
} Split;

static bool is_loop_length(const Loop *loop, const FlowPolynomial *length) {
    if (length->term_count == 0 && length->constant < MIN_CONSTANT_ROW)
        return false;
    // A loop may leave out the first or the last element, or start at the item's own.
    FlowPolynomial difference = loop->span;
    FlowPolynomial limit;
    flow_polynomial(loop->flow, loop->counter->limit, &limit);
    return flow_polynomial_equal(length, &limit) ||
           (flow_polynomial_add(&difference, length, -1) && difference.term_count == 0 &&
            (difference.constant == 0 || (difference.constant == -1 && length->term_count > 0)));
}

// The other factor of a product with the loop's length, or IR_NONE.
static IrValue row_of_product(const Loop *loop, IrValue value, unsigned depth) {
    const IrKernel *kernel = loop->kernel;
    value = flow_strip_width(kernel, value);
    IrOp op = kernel->insts[value].op;
    if ((op != IR_MUL && op != IR_SHL) || depth == MAX_DEPTH)
        return IR_NONE;
    for (uint32_t side = op == IR_SHL; side < 2; side++) {
        FlowPolynomial length;
        flow_polynomial(loop->flow, ir_arg(kernel, value, side), &length);
        if (op == IR_SHL && length.term_count == 0)
            length.constant = INT64_C(1) << (length.constant & 31);
        if (is_loop_length(loop, &length))
            return ir_arg(kernel, value, 1 - side);
    }
    IrValue row = row_of_product(loop, ir_arg(kernel, value, 0), depth + 1);
    return row != IR_NONE ? row : row_of_product(loop, ir_arg(kernel, value, 1), depth + 1);
}

static void split_index(const Loop *loop, IrValue index, unsigned depth, Split *split) {
    const IrKernel *kernel = loop->kernel;
    index = flow_strip_width(kernel, index);
    if (kernel->insts[index].op == IR_ADD && depth < MAX_DEPTH) {
        split_index(loop, ir_arg(kernel, index, 0), depth + 1, split);
        split_index(loop, ir_arg(kernel, index, 1), depth + 1, split);
        return;
    }
    IrValue row = row_of_product(loop, index, 0);
    if (row != IR_NONE) {
        split->row = row;
        return;
    }
    FlowPolynomial part;
    flow_polynomial(loop->flow, index, &part);
    if (!flow_polynomial_add(&split->column, &part, 1))
        split->row = IR_NONE;
}

bool polynomial_has_factor(const FlowPolynomial *polynomial, IrValue factor) {
    for (unsigned i = 0; i < polynomial->term_count; i++)
        for (unsigned j = 0; j < polynomial->terms[i].factor_count; j++)
            if (polynomial->terms[i].factors[j] == factor)
                return true;
    return false;
}

static RowHint judge(const Loop *loop, const Split *split) {
    FlowPolynomial row;
    flow_polynomial(loop->flow, split->row, &row);
    bool has_column = false;
    for (unsigned i = 0; i < split->column.term_count; i++) {
        IrValue factor = split->column.terms[i].factors[0];
        if (flow_induction(loop->flow, factor) != NULL && polynomial_has_factor(&row, factor))
            return ROW_DIAGONAL;
        has_column = true;
    }
    return has_column ? ROW_COLUMN : ROW_START;
}

// `pointer` indexes an array as long as the loop; `neighbour` indexes its other dimension.
static RowHint judge_dimension(const Loop *loop, IrValue pointer, IrValue neighbour) {
    const IrKernel *kernel = loop->kernel;
    if (kernel->insts[ir_arg(kernel, pointer, 1)].op == IR_CONST)
        return ROW_START;
    if (neighbour == IR_NONE)
        return ROW_NONE;
    Split split = {.row = ir_arg(kernel, neighbour, 1)};
    flow_polynomial(loop->flow, ir_arg(kernel, pointer, 1), &split.column);
    return judge(loop, &split);
}

static bool is_dimension(const IrKernel *kernel, IrValue pointer) {
    return kernel->insts[pointer].op == IR_INDEX && kernel->insts[pointer].aux != 0;
}

RowHint row_hint(const Loop *loop, IrValue access) {
    const IrKernel *kernel = loop->kernel;
    RowHint hint = ROW_NONE;
    Split flat = {0};
    IrValue pointer = ir_arg(kernel, access, 0);
    IrValue inner = IR_NONE;
    for (unsigned depth = 0; depth < MAX_DEPTH && (kernel->insts[pointer].op == IR_INDEX ||
                                                   kernel->insts[pointer].op == IR_OFFSET);
         depth++) {
        IrValue outer = ir_arg(kernel, pointer, 0);
        if (kernel->insts[pointer].op == IR_INDEX)
            split_index(loop, ir_arg(kernel, pointer, 1), 0, &flat);
        if (is_dimension(kernel, pointer) &&
            is_loop_length(loop, &(FlowPolynomial){.constant = kernel->insts[pointer].aux})) {
            RowHint own =
                judge_dimension(loop, pointer, is_dimension(kernel, outer) ? outer : inner);
            hint = MAX(hint, own);
        }
        inner = is_dimension(kernel, pointer) ? pointer : IR_NONE;
        pointer = outer;
    }
    return hint != ROW_NONE || flat.row == IR_NONE ? hint : judge(loop, &flat);
}

bool spans_array(const Loop *loop, IrValue access) {
    const IrInst *pointer = &loop->kernel->insts[ir_arg(loop->kernel, access, 0)];
    return pointer->op == IR_INDEX && pointer->aux >= MIN_CONSTANT_ROW &&
           pointer->aux == loop->trips;
}
