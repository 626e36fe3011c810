// Compiles each entry point of an HLSL compute shader through glslang, and links their modules.
#include "frontends/glsl_facts.h"
#include "frontends/languages.h"
#include "frontends/shader_job.h"

#include <string.h>

// The functions that a numthreads attribute stands before.
static GPtrArray *entry_points(const char *preprocessed) {
    g_autoptr(GRegex) pattern = g_regex_new("\\[\\s*numthreads\\b[^;{]*?\\bvoid\\s+(\\w+)\\s*\\(",
                                            G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, preprocessed, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(names, g_match_info_fetch(match, 1));
    return names;
}

static void compile_entry_points(ShaderJob *shader, const GPtrArray *names) {
    Source *source = shader->compilation.source;
    g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < names->len; i++) {
        shader->job.hlsl_entry = names->pdata[i];
        source->words = NULL;
        glslang_compile(&shader->job, source, shader->log);
        if (!source->words)
            return;
        g_ptr_array_add(
            modules, g_bytes_new_static(source->words, source->word_count * sizeof *source->words));
    }
    if (modules->len > 1)
        glslang_link(modules, source, shader->log);
}

Source *hlsl_compile(const FrontendInput *input, GError **error) {
    (void)error;
    g_auto(ShaderJob) shader = {0};
    shader_job_begin(&shader, input);
    Source *source = shader.compilation.source;
    source->api = API_VULKAN;
    source->is_hlsl = true;
    shader.job.hlsl_entry = "main";
    shader.job.map_bindings = true;
    shader_job_write(&shader, "", "");
    g_autofree char *expanded = glslang_preprocess(&shader.job, shader.log);
    if (expanded) {
        glsl_read_facts(source, expanded);
        source->has_group_size = true;
        g_autoptr(GPtrArray) names = entry_points(expanded);
        compile_entry_points(&shader, names);
    }
    if (!source->words)
        shader_job_read_errors(&shader);
    return source;
}
