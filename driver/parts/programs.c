// Puts a recorded program together again, from the recording's text or from today's.
#include "base/bytes.h"
#include "base/error.h"
#include "base/paths.h"
#include "base/recording.h"
#include "base/words.h"
#include "driver/parts/part.h"

enum {
    MAX_UNITS = 256,
    MAX_FILE_BYTES = 64 << 20,
};

typedef struct {
    const Recording *recording;
    Part *part;
    const FrontendInput *today; // the file that is being checked; NULL for the recorded text
} Rebuild;

static char *file_of(const Recording *recording, const json_t *owner) {
    return recording_path(recording, field_text(owner, "file"));
}

static const json_t *units_of(const Recording *recording, size_t number) {
    return json_object_get(json_array_get(recording->programs, number - 1), "units");
}

static bool lists_file(const Recording *recording, const json_t *list, const char *path) {
    bool does = false;
    for (size_t i = 0; i < json_array_size(list) && !does; i++) {
        g_autofree char *file = file_of(recording, json_array_get(list, i));
        does = path_is_same(file, path) ||
               lists_file(recording, json_object_get(json_array_get(list, i), "pieces"), path);
    }
    return does;
}

bool recorded_program_uses(const Recording *recording, size_t number, const char *path) {
    return lists_file(recording, units_of(recording, number), path);
}

static bool is_there_today(const Rebuild *rebuild, const char *path) {
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    consulted_note(path);
    for (char **folder = rebuild->part->shelf.open; folder && *folder; folder++)
        if (path_is_within(canonical, *folder))
            return g_file_test(path, G_FILE_TEST_IS_REGULAR);
    return false;
}

// NULL where the recorded text has to do.
static char *read_today(const Rebuild *rebuild, const char *path) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (rebuild->today && path_is_same(path, rebuild->today->path))
        g_string_append_len(text, rebuild->today->text, (gssize)rebuild->today->size);
    else if (!path || !is_there_today(rebuild, path) ||
             read_file_up_to(path, MAX_FILE_BYTES, text) != 0)
        return NULL;
    return g_strdup(text->str + byte_order_mark_size(text->str, text->len));
}

// Literals come and go, and move, so the one with the most words in common is taken.
static const HostString *likest(const GPtrArray *strings, const char *recorded) {
    g_autoptr(GHashTable) words = words_of(recorded);
    const HostString *best = NULL;
    double most = 0;
    for (guint i = 0; i < strings->len; i++) {
        const HostString *string = strings->pdata[i];
        g_autoptr(GHashTable) own = words_of(string->text->str);
        double share =
            words_in_common(own, words) / (1.0 + g_hash_table_size(own) + g_hash_table_size(words));
        best = share > most ? string : best;
        most = MAX(most, share);
    }
    return best;
}

static bool read_spots(const json_t *list, GArray *spots) {
    json_int_t last = -1;
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_int_t offset = 0, line = 0, column = 0;
        if (json_unpack(json_array_get(list, i), "[III!]", &offset, &line, &column) != 0 ||
            offset <= last || offset > (i ? RECORDING_MAX_TEXT : 0) || line < 1 ||
            line > RECORDING_MAX_LINE || column < 1 || column > RECORDING_MAX_COLUMN)
            return false;
        Spot spot = {(uint32_t)offset, (uint32_t)line, (uint32_t)column};
        g_array_append_val(spots, spot);
        last = offset;
    }
    return true;
}

static bool add_piece(const Rebuild *rebuild, const json_t *piece, Collage *collage) {
    g_autofree char *text = recording_text(rebuild->recording, json_object_get(piece, "text"));
    g_autofree char *file = file_of(rebuild->recording, piece);
    g_autoptr(GArray) spots = g_array_new(false, false, sizeof(Spot));
    if (!text || !read_spots(json_object_get(piece, "spots"), spots) ||
        collage->text->len > RECORDING_MAX_TEXT)
        return false;
    g_autofree char *now = read_today(rebuild, file);
    g_autoptr(GPtrArray) strings = now && spots->len ? host_strings(file, now, strlen(now)) : NULL;
    const HostString *string = strings ? likest(strings, text) : NULL;
    if (string)
        collage_add(collage, file, string->text->str, string->spots);
    else if (now && !strings)
        collage_add(collage, file, now, NULL);
    else
        collage_add(collage, file, text, spots->len ? spots : NULL);
    return true;
}

// `folder` is NULL for headers that were files.
static bool shelve_headers(const Rebuild *rebuild, const json_t *list, const char *folder) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *header = json_array_get(list, i);
        g_autofree char *text = recording_text(rebuild->recording, json_object_get(header, "text"));
        g_autofree char *name = g_uri_unescape_string(field_text(header, "file"), NULL);
        if (!text || !name)
            return false;
        g_autofree char *path =
            folder ? g_build_filename(folder, name, NULL) : file_of(rebuild->recording, header);
        if (!is_there_today(rebuild, path))
            part_shelve(rebuild->part, path, text);
    }
    return true;
}

// Only these few reach the compiler, whatever the recording says.
static bool add_option(const Rebuild *rebuild, const char *encoded, GPtrArray *flags) {
    Arena *arena = rebuild->part->arena;
    const char *word = arena_keep(arena, g_uri_unescape_string(encoded, NULL));
    if (!word || !g_regex_match_simple("^-([DUI].|cl-)", word, G_REGEX_RAW | G_REGEX_DOTALL, 0))
        return false;
    g_autofree char *folder =
        g_str_has_prefix(encoded, "-I") ? recording_path(rebuild->recording, encoded + 2) : NULL;
    g_ptr_array_add(flags, folder ? ARENA_PRINTF(arena, "-I%s", folder) : (char *)word);
    return true;
}

// The host's macros win over the user's, which stand in for them where nothing is recorded.
static bool read_options(const Rebuild *rebuild, const json_t *unit, FrontendInput *input) {
    Arena *arena = rebuild->part->arena;
    const json_t *options = json_object_get(unit, "options");
    GPtrArray *flags = g_ptr_array_new();
    bool is_read = true;
    for (const char *const *flag = rebuild->today ? rebuild->today->flags : NULL; flag && *flag;
         flag++)
        if (json_object_get(unit, "spirv") || g_str_has_prefix(*flag, "-I"))
            g_ptr_array_add(flags, (void *)*flag);
    if (json_object_get(unit, "embedded"))
        g_ptr_array_add(flags, ARENA_PRINTF(arena, "-I%s-headers", input->path));
    for (size_t i = 0; i < json_array_size(options); i++)
        is_read &= add_option(rebuild, json_string_value(json_array_get(options, i)), flags);
    g_ptr_array_add(flags, ARENA_PRINTF(arena, "-I%s", rebuild->recording->folder));
    g_ptr_array_add(flags, NULL);
    input->flags = arena_keep(arena, g_ptr_array_free(flags, false));
    return is_read;
}

static bool read_module(const Rebuild *rebuild, const json_t *unit, FrontendInput *input) {
    if (rebuild->today) {
        const char *const *flags = input->flags;
        *input = *rebuild->today;
        input->flags = flags;
        input->shelf = &rebuild->part->shelf;
        input->api = "vulkan";
        return true;
    }
    GBytes *bytes = recording_blob(rebuild->recording, json_object_get(unit, "spirv"));
    if (!bytes)
        return false;
    input->text = arena_keep(rebuild->part->arena, g_bytes_unref_to_data(bytes, &input->size));
    input->language = "spirv";
    input->shown_path = arena_keep(rebuild->part->arena, file_of(rebuild->recording, unit));
    return true;
}

// A program that is one whole file is compiled as that file.
static void simplify(Part *part, FrontendInput *input) {
    const GArray *marks = input->marks;
    if (marks->len == 0 || part->files->len != 1 || g_hash_table_size(part->outlines) > 0)
        return;
    g_autofree char *canonical = g_canonicalize_filename(part->files->pdata[0], NULL);
    size_t size = g_bytes_get_size(g_hash_table_lookup(part->shelf.texts, canonical));
    const char *rest = input->text + size;
    rest += g_str_has_prefix(rest, "\\\n") ? 2 : 0;
    if (!g_array_index(marks, SourceLineMark, 0).to.file || rest[strspn(rest, " \t\n")])
        return;
    input->path = part->files->pdata[0];
    input->size = size;
    input->marks = NULL;
}

static bool read_unit(const Rebuild *rebuild, const json_t *unit, FrontendInput *input) {
    g_autofree char *embedded = g_strconcat(input->path, "-headers", NULL);
    if (!read_options(rebuild, unit, input) ||
        !shelve_headers(rebuild, json_object_get(unit, "headers"), NULL) ||
        !shelve_headers(rebuild, json_object_get(unit, "embedded"), embedded))
        return false;
    if (json_object_get(unit, "spirv"))
        return read_module(rebuild, unit, input);
    const json_t *pieces = json_object_get(unit, "pieces");
    Collage collage = collage_begin(rebuild->part);
    bool is_read = json_is_array(pieces);
    for (size_t i = 0; is_read && i < json_array_size(pieces); i++)
        is_read = add_piece(rebuild, json_array_get(pieces, i), &collage);
    collage_end(&collage, input);
    input->language = "opencl";
    return is_read;
}

static Part *build(Rebuild *rebuild, size_t number, GError **error) {
    const Recording *recording = rebuild->recording;
    g_autoptr(Part) part = rebuild->part;
    const json_t *units = units_of(recording, number);
    size_t count = json_array_size(units);
    bool is_read = count >= 1 && count <= MAX_UNITS;
    FrontendInput *input = &part->input;
    part->shelf.is_sealed = true;
    for (size_t i = 0; is_read && i < count; i++) {
        if (count > 1 && json_object_get(json_array_get(units, i), "spirv")) {
            g_set_error(error, ERROR_DOMAIN, ERROR_UNSUPPORTED,
                        "program %zu was linked from SPIR-V, which kcheck cannot do", number);
            return NULL;
        }
        input->path = count > 1
                          ? ARENA_PRINTF(part->arena, "%s#%zu.%zu", recording->path, number, i + 1)
                          : ARENA_PRINTF(part->arena, "%s#%zu", recording->path, number);
        is_read = read_unit(rebuild, json_array_get(units, i), input);
        FrontendInput *next = i + 1 < count ? ARENA_NEW(part->arena, FrontendInput, 1) : NULL;
        input->linked = next;
        input = next;
    }
    if (!is_read) {
        recording_is_damaged(recording, error, "program %zu is malformed", number);
        return NULL;
    }
    if (count == 1 && part->input.marks)
        simplify(part, &part->input);
    return g_steal_pointer(&part);
}

Part *part_as_recorded(const Recording *recording, size_t number, GError **error) {
    return build(&(Rebuild){recording, part_new(), NULL}, number, error);
}

static void open_up(GStrvBuilder *open, const char *path) {
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    g_strv_builder_add(open, canonical);
}

// The recording chooses among the files of the project, and those that the user names. No others.
Part *part_of_today(const Recording *recording, size_t number, const FrontendInput *file,
                    GError **error) {
    g_autoptr(GStrvBuilder) open = g_strv_builder_new();
    g_autofree char *folder = path_absolute_parent(file->path);
    g_autofree char *repository = path_find_upwards(folder, ".git");
    open_up(open, repository ?: folder);
    open_up(open, ".");
    for (const char *const *flag = file->flags; flag && *flag; flag++)
        if (g_str_has_prefix(*flag, "-I"))
            open_up(open, *flag + 2);
    for (const char *const *path = file->prepended; path && *path; path++)
        open_up(open, *path);
    Rebuild rebuild = {recording, part_new(), file};
    rebuild.part->shelf.open = g_strv_builder_end(open);
    return build(&rebuild, number, error);
}
