// For tests that run a kernel: from source text to a decoded program and a launch.
#ifndef KCHECK_TESTS_UNIT_RUNNING_H
#define KCHECK_TESTS_UNIT_RUNNING_H

#include "analyzer/inputs/facts.h"
#include "analyzer/ir/module.h"
#include "analyzer/search/search.h"
#include "tests/unit/support.h"

typedef struct {
    Source *source;
    IrModule *module;
    IrKernel *kernel;
    Flow *flow;
    Program *program;
    Launch *launch; // with what the text's `kcheck: launch` comment states
} Subject;

static inline Subject subject_new(const char *text) {
    Subject subject = {.source = support_compile("subject.cl", text)};
    subject.module = ir_module_read(subject.source, NULL, NULL);
    assert_non_null(subject.module);
    subject.kernel = ir_kernel_build(subject.module, 0, &(IrBuildOptions){0}, NULL);
    assert_non_null(subject.kernel);
    subject.flow = flow_analyse(subject.kernel);
    subject.program = program_new(subject.flow);
    subject.launch = launch_new(subject.kernel);
    assert_true(launch_apply_facts(subject.launch, subject.kernel, NULL, 0, NULL, NULL));
    return subject;
}

static inline void subject_clear(Subject *subject) {
    launch_free(subject->launch);
    program_free(subject->program);
    flow_free(subject->flow);
    ir_kernel_free(subject->kernel);
    ir_module_free(subject->module);
    source_free(subject->source);
}

static inline IrObjectId subject_parameter(const Subject *subject, int32_t parameter) {
    IrObjectId id = 1;
    while (subject->kernel->objects[id].parameter != parameter)
        assert_true(++id < subject->kernel->object_count);
    return id;
}

#endif
