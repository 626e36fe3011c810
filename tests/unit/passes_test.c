// A draft that a pass has broken is caught after that pass, and the error names it.
#include "analyzer/ir/passes/passes.h"
#include "tests/unit/support.h"

typedef struct {
    Pipeline pipeline;
    IrValue load, sum;
} Subject;

// *p = *p + 1, over two blocks that finishing joins.
static Subject increment(void) {
    static const IrLayout word = {.kind = LAYOUT_SCALAR, .name = "int", .size = 4, .align = 4};
    Draft *draft = draft_new();
    Subject subject = {.pipeline = {.draft = draft, .kernel_name = "k", .validates = true}};
    IrValue pointer = draft_address(draft, draft_add_object(draft, "p", &word, SPACE_GLOBAL));
    subject.load = draft_add(draft, (IrInst){.op = IR_LOAD, .type = IR_I32}, &pointer, 1);
    IrBlockId next = draft_add_block(draft);
    draft_end_block(draft, IR_JUMP, NULL, 0, &next, 1);
    draft_enter(draft, next);
    subject.sum =
        ir_emit(draft, IR_ADD, IR_I32, subject.load, ir_constant(draft, IR_I32, 1), IR_NONE);
    draft_add(draft, (IrInst){.op = IR_STORE, .type = IR_I32}, (IrValue[]){pointer, subject.sum},
              2);
    draft_end_block(draft, IR_RETURN, NULL, 0, NULL, 0);
    draft_order(draft);
    return subject;
}

static void assert_blamed(Subject *subject, const char *pass, const char *fault) {
    g_autofree char *pattern = g_strdup_printf("after %s, kernel 'k' *%s", pass, fault);
    assert_non_null(subject->pipeline.error);
    if (!g_pattern_match_simple(pattern, subject->pipeline.error->message))
        fail_msg("%s", subject->pipeline.error->message);
    g_error_free(subject->pipeline.error);
    draft_free(subject->pipeline.draft);
}

static void validation_leaves_a_sound_draft_as_it_was(void **state) {
    (void)state;
    Subject subject = increment();
    Draft *draft = subject.pipeline.draft;
    g_autoptr(GArray) before = g_array_copy(draft->insts);
    assert_true(pipeline_passed(&subject.pipeline, "nothing"));
    assert_memory_equal(before->data, draft->insts->data, before->len * sizeof(IrInst));
    assert_int_equal(draft_block(draft, 0)->successor_count, 1);
    assert_true(draft_optimise(&subject.pipeline));
    draft_free(draft);
}

static void a_pass_that_removes_a_used_value_is_named(void **state) {
    (void)state;
    Subject subject = increment();
    assert_true(pipeline_passed(&subject.pipeline, "careful"));
    draft_replace(subject.pipeline.draft, subject.sum, IR_NONE);
    assert_false(pipeline_passed(&subject.pipeline, "careless"));
    assert_blamed(&subject, "careless", "(STORE) has operands of the wrong number or type");
}

static void a_pass_that_uses_a_value_too_early_is_named(void **state) {
    (void)state;
    Subject subject = increment();
    draft_args(subject.pipeline.draft, subject.sum)[0] = subject.sum;
    assert_false(pipeline_passed(&subject.pipeline, "hasty"));
    assert_blamed(&subject, "hasty", "(ADD) uses a value that is not defined there");
}

static void no_pass_is_blamed_for_what_it_was_given(void **state) {
    (void)state;
    Subject subject = increment();
    draft_inst(subject.pipeline.draft, subject.load)->type = IR_I64;
    assert_false(draft_optimise(&subject.pipeline));
    assert_blamed(&subject, "lowering", "(ADD) has operands of the wrong number or type");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(validation_leaves_a_sound_draft_as_it_was),
        cmocka_unit_test(a_pass_that_removes_a_used_value_is_named),
        cmocka_unit_test(a_pass_that_uses_a_value_too_early_is_named),
        cmocka_unit_test(no_pass_is_blamed_for_what_it_was_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
