// A local search for a point that meets conditions. It mends one comparison at a time, by the
// least change of one value, so the launches stay small and it takes microseconds.
#include "analyzer/search/parts.h"

enum {
    MAX_MOVES = 24,
    MAX_SCAN = 256,
    LARGEST_VALUE = 1 << 30,
    // What a move costs. Growing a stride is harmless; shrinking an extent leaves less to test.
    COST_OF_BREAKING = 2,
    COST_OF_SHRINKING = 3,
    COST_OF_GEOMETRY = 4,
    COST_OF_UNDOING = 16,
};

typedef struct {
    SymbolSet symbols; // they all get the value
    int64_t value;
    bool grows;
    int cost;
} Move;

typedef struct {
    Repair *repair;
    SymbolSet moved[2]; // down and up
    Move best;
} Mender;

FlowRange symbol_range(const Model *model, unsigned index) {
    const Symbol *symbol = &model->symbols[index];
    if (symbol->kind == SYMBOL_GEOMETRY)
        return (FlowRange){1 + (model->group_ids << SYMBOL_GROUP_COUNT >> index & 1), 1 << 16};
    if (symbol->kind == SYMBOL_LENGTH || symbol->kind == SYMBOL_SIDE)
        return (FlowRange){1, symbol->kind == SYMBOL_SIDE ? 1 << 12 : LARGEST_VALUE};
    if (symbol->kind == SYMBOL_DATA)
        return (FlowRange){-LARGEST_VALUE, UINT32_MAX};
    int64_t high = (int64_t)MIN(ir_type_ones(symbol->type) >> symbol->is_signed, UINT32_MAX);
    return (FlowRange){symbol->is_signed ? -high - 1 : 0, symbol->is_flag ? 1 : high};
}

static int64_t value_with(const Term *term, Point *point, SymbolSet symbols, int64_t value) {
    FOR_EACH_SYMBOL (symbol, symbols)
        point->values[symbol] = value;
    return term_value(term, point);
}

// The nearest value in one direction under which the comparison holds.
static bool find_value(const Term *test, Point *point, FlowRange range, Move *move) {
    const Term *gap = term_operand(test, 0);
    int64_t from = move->value, passed = from, direction = move->grows ? 1 : -1;
    bool was_above = term_value(gap, point) >= 0;
    for (int64_t step = 1; step <= INT64_C(1) << 32; step *= 2) {
        int64_t to = CLAMP(from + direction * step, range.low, range.high);
        if ((to - passed) * direction <= 0)
            break;
        if (value_with(test, point, move->symbols, to) ||
            (term_value(gap, point) >= 0) != was_above) {
            while (ABS(to - passed) > 1) {
                int64_t middle = passed + (to - passed) / 2;
                bool is_there = value_with(test, point, move->symbols, middle) ||
                                (term_value(gap, point) >= 0) != was_above;
                *(is_there ? &to : &passed) = middle;
            }
            move->value = to;
            if (value_with(test, point, move->symbols, to))
                return true;
            break;
        }
        move->value = step; // remainders and masks are met by powers of two
        if (move->grows && step > from && step <= range.high &&
            value_with(test, point, move->symbols, step))
            return true;
        passed = to;
    }
    for (move->value = from + 1;
         test->kind == TERM_ZERO && move->grows && move->value <= MIN(from + MAX_SCAN, range.high);
         move->value++)
        if (value_with(test, point, move->symbols, move->value))
            return true;
    return false;
}

// Code that divides or takes remainders is seldom meant for what they give below zero.
static bool divides(const Term *term) {
    bool does = term->kind == TERM_DIV || term->kind == TERM_REM;
    for (unsigned i = 0; i < term->count && !does && !term_is_leaf(term); i++)
        does = divides(term_operand(term, i));
    return does;
}

static void consider(Mender *mender, const Term *test, SymbolSet symbols, int cost) {
    const Repair *repair = mender->repair;
    FlowRange range = {INT64_MIN, INT64_MAX};
    Point point = *repair->point;
    int64_t least = INT64_MAX;
    FOR_EACH_SYMBOL (symbol, symbols) {
        FlowRange own = symbol_range(repair->model, symbol);
        range = (FlowRange){MAX(range.low, own.low), MIN(range.high, own.high)};
        least = MIN(least, point.values[symbol]);
    }
    for (unsigned grows = 2; grows-- > 0;) {
        Move move = {symbols, least, grows,
                     cost + (symbols & GEOMETRY ? COST_OF_GEOMETRY : 0) +
                         (grows ? 0 : COST_OF_SHRINKING) +
                         (symbols & mender->moved[!grows] ? COST_OF_UNDOING : 0)};
        value_with(test, &point, symbols, least);
        if (move.cost >= mender->best.cost || !find_value(test, &point, range, &move) ||
            (move.value < 0 && least >= 0 && divides(test)))
            continue;
        move.cost += move.value < 0 ? COST_OF_UNDOING / 2 : 0;
        for (guint i = 0; i < repair->held->len && move.cost < mender->best.cost; i++) {
            const Term *other = repair->held->pdata[i];
            if ((other->symbols & symbols) && !term_value(other, &point))
                move.cost += COST_OF_BREAKING;
        }
        if (move.cost < mender->best.cost)
            mender->best = move;
    }
}

// Looks at each comparison whose holding would bring the false condition nearer to true.
static void find_move(Mender *mender, const Term *condition, int cost) {
    SymbolSet open = condition->symbols & mender->repair->open;
    if (!open || condition->kind < TERM_NONNEGATIVE)
        return;
    if (condition->kind >= TERM_ALL) {
        bool first_holds = term_value(term_operand(condition, 0), mender->repair->point);
        find_move(mender, term_operand(condition, first_holds), cost);
        if (condition->kind == TERM_ANY)
            find_move(mender, term_operand(condition, 1), cost + 1);
        return;
    }
    FOR_EACH_SYMBOL (symbol, open)
        consider(mender, condition, symbol_bit(symbol), cost);
    if (symbols_count(open & ~(SymbolSet)GEOMETRY) > 1)
        consider(mender, condition, open & ~(SymbolSet)GEOMETRY, cost + COST_OF_UNDOING / 2);
}

bool repair_hold(Repair *repair, const Term *condition) {
    if (!condition || g_ptr_array_find(repair->held, condition, NULL))
        return true;
    g_ptr_array_add(repair->held, (void *)condition);
    if (term_value(condition, repair->point))
        return true;
    Point before = *repair->point;
    Mender mender = {.repair = repair};
    for (unsigned moves = 0; moves < MAX_MOVES; moves++) {
        mender.best = (Move){.cost = INT_MAX};
        find_move(&mender, condition, 0);
        if (!mender.best.symbols)
            break;
        value_with(condition, repair->point, mender.best.symbols, mender.best.value);
        mender.moved[mender.best.grows] |= mender.best.symbols;
        condition = NULL;
        for (guint i = repair->held->len; i-- > 0 && !condition;) {
            const Term *other = repair->held->pdata[i];
            if ((other->symbols & (mender.moved[0] | mender.moved[1])) &&
                !term_value(other, repair->point))
                condition = other;
        }
        if (!condition)
            return true;
    }
    *repair->point = before;
    g_ptr_array_remove_index(repair->held, repair->held->len - 1);
    return false;
}
