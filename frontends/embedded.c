#include "frontends/embedded.h"

#include "base/spirv_words.h"
#include "frontends/text.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <string.h>

static const char *string_named(GHashTable *strings, const uint32_t *instruction, uint32_t word) {
    return word < length_of(instruction)
               ? g_hash_table_lookup(strings, GUINT_TO_POINTER(instruction[word]))
               : NULL;
}

// glslang puts its options before the text, and ends them with "#line 1".
static void add_file(Source *source, const char *name, const char *text) {
    if (!name || !*name || text_refer(source, name))
        return;
    g_autofree char *beside = text_path_beside(source->path, name);
    SourceFile *file = text_refer(source, beside);
    const char *start =
        text && g_str_has_prefix(text, "// OpModuleProcessed") ? strstr(text, "#line 1\n") : NULL;
    text = start ? start + strlen("#line 1\n") : text;
    if (file)
        source_name_file(source, file, name);
    else
        source_add_file(source, name, text ?: "", text ? strlen(text) : 0);
}

void embedded_read_sources(Source *source) {
    g_autoptr(GHashTable) strings = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    uint32_t debug_set = 0;
    const uint32_t *end = source->words + source->word_count;
    for (const uint32_t *at = source->words + HEADER_WORDS; at < end; at += length_of(at)) {
        uint32_t op = opcode_of(at);
        if (op == SpvOpString && string_at(at, 2))
            g_hash_table_insert(strings, GUINT_TO_POINTER(at[1]), (void *)string_at(at, 2));
        else if (op == SpvOpExtInstImport &&
                 g_str_has_prefix(string_at(at, 2) ?: "", SHADER_DEBUG_INFO))
            debug_set = at[1];
        else if (op == SpvOpSource && string_at(at, 4))
            add_file(source, string_named(strings, at, 3), string_at(at, 4));
        else if (op == SpvOpLine)
            g_ptr_array_add(named, (void *)string_named(strings, at, 1));
        else if (op == SpvOpExtInst && length_of(at) > 5 && at[3] == debug_set &&
                 at[4] == NonSemanticShaderDebugInfo100DebugSource)
            add_file(source, string_named(strings, at, 5), string_named(strings, at, 6));
    }
    for (guint i = 0; i < named->len; i++)
        if (named->pdata[i] && !source_file(source, named->pdata[i]))
            add_file(source, named->pdata[i], NULL);
}
