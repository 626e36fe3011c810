// Finds an operation's name, and its evaluator for given types.
#include "analyzer/ir/ops/forms.h"

static bool is_wide(IrType type) {
    return ir_type_size(type) == sizeof(uint64_t);
}

static IrType word_type(IrType type) {
    return is_wide(type) ? IR_I64 : IR_I32;
}

IrEvaluator *ir_evaluator(IrOp op, IrType result, IrType operand) {
    if (result == IR_VOID || operand == IR_VOID)
        return NULL;
    if (op == IR_SELECT) {
        result = word_type(result);
    } else if (op == IR_BITCAST) {
        if (ir_type_size(result) != ir_type_size(operand))
            return NULL;
        result = operand = word_type(result);
    }
    IrEvaluator *vector = ir_vector_evaluator(op, result, operand);
    return vector ? vector : ir_plain_evaluator(op, result, operand);
}

IrType ir_later_operand_type(IrOp op, IrType result, IrType operand) {
    if (op == IR_LDEXP || op == IR_POWN || op == IR_ROOTN)
        return IR_I32;
    return op == IR_SELECT ? result : operand;
}

typedef union {
    uint32_t narrow;
    uint64_t wide;
} AnyWord;

static AnyWord to_word(IrType type, uint64_t bits) {
    return is_wide(type) ? (AnyWord){.wide = bits} : (AnyWord){.narrow = (uint32_t)bits};
}

uint64_t ir_evaluate(IrOp op, IrType result, IrType operand, unsigned mode,
                     const uint64_t args[3]) {
    IrEvaluator *evaluate = ir_evaluator(op, result, operand);
    if (!evaluate)
        return 0;
    IrType later = ir_later_operand_type(op, result, operand);
    AnyWord words[3] = {to_word(operand, args[0])};
    for (unsigned i = 1; i < ir_op_arity(op); i++)
        words[i] = to_word(later, args[i]);
    AnyWord out = {0};
    evaluate(&out, &words[0], &words[1], &words[2], &(IrItems){.count = 1}, mode);
    return is_wide(result) ? out.wide : out.narrow;
}

const char *ir_op_name(IrOp op) {
#define NAME(name) [IR_##name] = #name,
#define OP(name, ...) NAME(name)
    // clang-format off
    static const char *const names[IR_OP_COUNT] = {
        NAME(NOP) NAME(CONST) NAME(UNDEF) NAME(ADDRESS) NAME(BUILTIN) NAME(PHI) NAME(PART)
        NAME(INDEX) NAME(OFFSET) NAME(LOAD) NAME(STORE) NAME(COPY) NAME(ATOMIC) NAME(OBJECT_SIZE)
        NAME(SPACE_OF) NAME(IMAGE_READ) NAME(IMAGE_WRITE) NAME(IMAGE_QUERY) NAME(IMAGE_TEXEL)
        NAME(BARRIER) NAME(FENCE) NAME(COLLECTIVE) NAME(ASYNC_COPY) NAME(ASYNC_WAIT) NAME(PRINTF)
        NAME(UNSUPPORTED) NAME(JUMP) NAME(BRANCH) NAME(SWITCH) NAME(RETURN) NAME(UNREACHABLE)
#include "analyzer/ir/ops/ops.def"
    };
    // clang-format on
#undef OP
    return names[op];
}

const char *ir_type_name(IrType type) {
    static const char *const names[IR_TYPE_COUNT] = {"void", "bool", "i8",  "i16", "i32",
                                                     "i64",  "f16",  "f32", "f64", "ptr"};
    return names[type];
}

unsigned ir_op_arity(IrOp op) {
    static const uint8_t arities[IR_OP_COUNT] = {
#define OP(name, arity, ...) [IR_##name] = (arity),
#include "analyzer/ir/ops/ops.def"
#undef OP
    };
    return arities[op];
}
