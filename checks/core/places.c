// Finds where kernels, objects and qualifiers are declared.
#include "checks/core/places.h"

Position place_of_function(const CheckContext *context, const IrFunction *function) {
    Position at = source_declaration(context->source, NULL, function->name);
    if (at.line == 0)
        at = function->at;
    return at.file ? at : (Position){context->source->path, 0, 0, 0};
}

Position place_of_kernel(const CheckContext *context) {
    const IrModule *module = context->module;
    return place_of_function(context, &module->functions[module->kernels[context->kernel_index]]);
}

Position place_of_object(const CheckContext *context, IrObjectId object) {
    const IrObject *declared = &context->kernel->objects[object];
    const SourceBlock *block =
        declared->block ? source_block(context->source, declared->block) : NULL;
    Position at =
        block ? block->at : source_declaration(context->source, declared->function, declared->name);
    return at.line ? at : place_of_kernel(context);
}

Position place_of_pattern(const Source *source, const char *file, uint32_t line,
                          const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (const char *text; (text = source_line(source, file, line)); line++) {
        const char *comment = strstr(text, "//");
        g_autoptr(GMatchInfo) match = NULL;
        int start = 0, end = 0;
        if (g_regex_match_full(regex, text, comment ? comment - text : -1, 0, 0, &match, NULL) &&
            g_match_info_fetch_pos(match, 0, &start, &end))
            return (Position){file, line, start + 1, end + 1};
    }
    return (Position){0};
}

// Blocks with instance names may share the name of a member, so the search starts at the block.
Position place_of_member(const CheckContext *context, IrObjectId block, const char *member) {
    Position start = place_of_object(context, block);
    g_autofree char *name = g_regex_escape_string(member, -1);
    g_autofree char *pattern = g_strdup_printf("\\b%s(?=\\s*[\\[;,])", name);
    Position at = place_of_pattern(context->source, start.file, start.line, pattern);
    return at.line ? at : start;
}
