// Packs what one compilation was given: text or SPIR-V, headers and options.
#include "base/spirv_words.h"
#include "base/words.h"
#include "cli/project/kind.h"
#include "cli/record/pack.h"

enum {
    // Programs often differ in a few lines. Cutting where a line's own hash says so finds the same
    // chunks in each, whatever comes before.
    LINES_PER_CHUNK = 64,
};

static json_t *pack_text(Packer *packer, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    json_t *chunks = json_array(), *chunk = json_array();
    for (char **line = lines; *line; line++) {
        json_array_append_new(chunk, json_text(*line));
        if (!line[1] || (json_array_size(chunk) > 1 && g_str_hash(*line) % LINES_PER_CHUNK == 0)) {
            json_array_append_new(chunks, packer_enter(packer, packer->packed.texts, chunk));
            chunk = json_array();
        }
    }
    json_decref(chunk);
    return chunks;
}

static json_t *path_json(Packer *packer, const char *absolute, bool is_folder) {
    g_autofree char *path = portable_path(&packer->portable, absolute, is_folder);
    return json_bytes(path);
}

static char *saved_text(const Packer *packer, const json_t *owner) {
    g_autoptr(GBytes) bytes = spool_content(packer->spool->folder, field_text(owner, "text"));
    return bytes ? text_for_recording(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
                 : NULL;
}

static json_t *file_json(Packer *packer, json_t *name, const char *text) {
    g_autofree char *portable = portable_text(&packer->portable, text ?: "");
    return json_pack("{s:o*, s:o}", "file", name, "text", pack_text(packer, portable));
}

static json_t *piece_json(Packer *packer, const char *whole, const Stretch *stretch) {
    const Origin *origin = stretch->origin;
    g_autofree char *text = g_strndup(whole + stretch->start, stretch->size);
    json_t *piece = file_json(packer, origin ? path_json(packer, origin->path, false) : NULL, text);
    json_t *spots = origin && origin->spots ? json_array() : NULL;
    for (guint i = 0; spots && i < origin->spots->len; i++) {
        const Spot *spot = &g_array_index(origin->spots, Spot, i);
        json_array_append_new(
            spots, json_pack("[iii]", (int)spot->offset, (int)spot->line, (int)spot->column));
    }
    json_object_set_new(piece, "spots", spots);
    return piece;
}

// Only these mean anything to another compiler.
static json_t *option_json(Packer *packer, const char *word, const char *folder) {
    const char *equals = strchr(word, '=');
    const char *value = equals ? equals + 1 + (equals[1] == '"') : "";
    g_autofree char *path = NULL;
    g_autofree char *spelled = NULL;
    if (g_str_has_prefix(word, "-I")) {
        g_autofree char *absolute = g_canonicalize_filename(word + 2, folder);
        path = portable_path(&packer->portable, absolute, true);
        spelled = g_strconcat("-I", path, NULL);
    } else if (g_str_has_prefix(word, "-D") && *value == '/' && g_ascii_isalnum(value[1])) {
        g_autofree char *absolute = g_strndup(value, strcspn(value, "\""));
        path =
            portable_path(&packer->portable, absolute, g_file_test(absolute, G_FILE_TEST_IS_DIR));
        spelled =
            g_strdup_printf("%.*s%s%s", (int)(value - word), word, path, value + strlen(absolute));
    } else if (!g_str_has_prefix(word, "-D") && !g_str_has_prefix(word, "-U") &&
               !g_str_has_prefix(word, "-cl-")) {
        return NULL;
    }
    return json_bytes(spelled ?: word);
}

static json_t *options_json(Packer *packer, const json_t *unit) {
    g_autofree char *folder = g_uri_unescape_string(field_text(unit, "folder"), NULL);
    json_t *options = json_array();
    const json_t *element = NULL;
    FOR_EACH_IN (element, unit, "options") {
        g_autofree char *word = g_uri_unescape_string(json_string_value(element), NULL);
        json_array_append_new(options, option_json(packer, word, folder));
    }
    // Drivers look in the working folder last.
    if (field_count(unit, "headers") > 0)
        json_array_append_new(options, option_json(packer, "-I.", folder));
    return options;
}

static void set_list(json_t *object, const char *key, json_t *list) {
    if (json_array_size(list) > 0)
        json_object_set(object, key, list);
    json_decref(list);
}

static json_t *pack_source(Packer *packer, const json_t *unit) {
    g_autofree char *text = saved_text(packer, unit);
    if (!text)
        return NULL;
    json_t *pieces = json_array(), *headers = json_array(), *embedded = json_array();
    g_autoptr(GArray) stretches = origins_divide(&packer->origins, text);
    for (guint i = 0; i < stretches->len; i++)
        json_array_append_new(pieces,
                              piece_json(packer, text, &g_array_index(stretches, Stretch, i)));
    const json_t *header = NULL;
    FOR_EACH_IN (header, unit, "headers") {
        g_autofree char *path = g_uri_unescape_string(field_text(header, "path"), NULL);
        g_autofree char *content = saved_text(packer, header);
        json_array_append_new(headers, file_json(packer, path_json(packer, path, false), content));
    }
    FOR_EACH_IN (header, unit, "embedded") {
        g_autofree char *content = saved_text(packer, header);
        json_array_append_new(embedded,
                              file_json(packer, json_bytes(field_text(header, "name")), content));
    }
    json_t *packed =
        json_pack("{s:o, s:o}", "options", options_json(packer, unit), "pieces", pieces);
    set_list(packed, "headers", headers);
    set_list(packed, "embedded", embedded);
    return packed;
}

typedef struct {
    Packer *packer;
    GArray *words;     // of the module as it is kept
    GHashTable *names; // of its variables and members
    json_t *options, *headers;
    const char *source; // the path of the file that it was compiled from; or NULL
} Module;

static void append_string(GArray *words, uint32_t id, const char *text) {
    uint32_t length = (uint32_t)(strlen(text) / sizeof(uint32_t)) + 1;
    uint32_t head[] = {(length + 2) << SpvWordCountShift | SpvOpString, id};
    g_array_append_vals(words, head, G_N_ELEMENTS(head));
    g_array_set_size(words, words->len + length);
    memcpy(&g_array_index(words, uint32_t, words->len - length), text, strlen(text) + 1);
}

// Gives the name that the recording knows the file by, if the string is that of a file.
static char *follow_string(Module *module, const char *text) {
    Packer *packer = module->packer;
    if (strchr(text, '\n') || (*text != '/' && file_kind_by_name(text) == FILE_UNKNOWN))
        return NULL;
    const Origin *origin = origins_named(&packer->origins, text);
    if (!origin)
        return *text == '/' ? portable_path(&packer->portable, text, false) : NULL;
    if (!module->source && file_kind(origin->path, origin->text) == FILE_SOURCE)
        module->source = origin->path;
    json_array_append_new(module->headers,
                          file_json(packer, path_json(packer, origin->path, false), origin->text));
    return portable_path(&packer->portable, origin->path, false);
}

// The compiler's log of its options gives the macros, and is dropped for the paths in it.
static void take_instruction(Module *module, const uint32_t *at) {
    static const char define[] = "define-macro ";
    uint32_t op = opcode_of(at);
    const char *text = string_at(at, op == SpvOpModuleProcessed ? 1
                                     : op == SpvOpMemberName    ? 3
                                                                : 2);
    g_autofree char *path = op == SpvOpString && text ? follow_string(module, text) : NULL;
    if (op == SpvOpModuleProcessed && text && g_str_has_prefix(text, define)) {
        g_autofree char *option = g_strconcat("-D", text + strlen(define), NULL);
        json_array_append_new(module->options, option_json(module->packer, option, NULL));
    }
    // glslang calls the copy of an argument "param".
    if ((op == SpvOpName || op == SpvOpMemberName) && text && *text &&
        !text[strspn(text, WORD_BYTES)] && !g_str_equal(text, "param"))
        g_hash_table_add(module->names, (void *)text);
    if (path)
        append_string(module->words, at[1], path);
    else if (op != SpvOpModuleProcessed)
        g_array_append_vals(module->words, at, length_of(at));
}

static json_t *pack_module(Packer *packer, const json_t *unit) {
    g_autoptr(GBytes) bytes = spool_content(packer->spool->folder, field_text(unit, "spirv"));
    if (!bytes)
        return NULL;
    g_autoptr(GArray) words = g_array_new(false, true, sizeof(uint32_t));
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    Module module = {packer, words, names, options_json(packer, unit), json_array(), NULL};
    size_t count = g_bytes_get_size(bytes) / sizeof(uint32_t), at = MIN(count, HEADER_WORDS);
    const uint32_t *given = g_bytes_get_data(bytes, NULL);
    g_array_append_vals(words, given, at);
    for (; at < count && length_of(given + at) > 0 && length_of(given + at) <= count - at;
         at += length_of(given + at))
        take_instruction(&module, given + at);
    g_array_append_vals(words, given + at, count - at);
    const char *source = module.source ?: origins_of_module(&packer->origins, bytes, names);
    json_t *packed = json_pack("{s:o, s:o*, s:o}", "options", module.options, "file",
                               source ? path_json(packer, source, false) : NULL, "spirv",
                               packer_blob(packer, words->data, words->len * sizeof(uint32_t)));
    set_list(packed, "headers", module.headers);
    if (json_object_size(json_object_get(unit, "constants")) > 0)
        json_object_set(packed, "constants", json_object_get(unit, "constants"));
    return packed;
}

json_t *pack_unit(Packer *packer, const json_t *unit) {
    return field_text(unit, "spirv") ? pack_module(packer, unit) : pack_source(packer, unit);
}
