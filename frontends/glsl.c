// Compiles a GLSL compute shader: chooses its API and version, supplies what a host program would,
// and reads glslang's messages. OpenGL shaders go through glslang's relaxed Vulkan rules, since
// its OpenGL rules refuse the `packed` and `shared` layouts.
#include "base/error.h"
#include "frontends/errors.h"
#include "frontends/glsl_facts.h"
#include "frontends/glslang.h"
#include "frontends/languages.h"
#include "frontends/text.h"

#include <errno.h>
#include <string.h>

enum {
    MAX_INCLUDE_DEPTH = 64,
    OLDEST_DESKTOP_VERSION = 430, // that has compute shaders without an extension
    OLDEST_ES_VERSION = 310,
    OLDEST_VULKAN_VERSION = 450,
    OLDEST_INT64_VERSION = 450,
    NEWEST_VERSION = 460,
};

// glslang refuses gl_WorkGroupSize without a declared size, so an open size is a specialisation.
#define OPEN_GROUP_SIZE "local_size_x_id = 2040, local_size_y_id = 2041, local_size_z_id = 2042"

typedef enum {
    RULES_GUESSED, // by --api, or else by the version
    RULES_VULKAN,
    RULES_RELAXED_VULKAN, // with loose uniforms and atomic counters, as glslang's -R has them
    RULES_OPENGL,
} Rules;

typedef struct {
    Compilation compilation;
    Rules rules;
    GlslTraits traits;
    GlslangJob job;
    GString *text; // the prologue and the shader
    GString *log;
    bool too_deep;
} Attempt;

// glslang has no escapes in the name of a file, and garbles bytes past ASCII.
static const char *quotable_name(Source *source, SourceFile *file) {
    g_autofree char *absolute = g_canonicalize_filename(file->path, NULL);
    // A relative name would be looked for beside the shader, and the prologue includes by name.
    const char *path = file == g_ptr_array_index(source->files, 0) ? file->path : absolute;
    char *name = arena_keep(source->arena, g_uri_escape_string(path, "/ ", false));
    source_name_file(source, file, name);
    return name;
}

static SourceFile *find_header(Compilation *compilation, const char *header, const char *beside) {
    SourceFile *file = text_include(compilation, beside);
    for (const char *const *flag = compilation->input->flags; !file && flag && *flag; flag++) {
        if (g_str_has_prefix(*flag, "-I")) {
            g_autofree char *path = g_build_filename(*flag + 2, header, NULL);
            file = text_include(compilation, path);
        }
    }
    return file;
}

static bool include(void *context, const char *header, const char *includer, size_t depth,
                    GlslangText *found) {
    Attempt *attempt = context;
    // Once is enough: a file that includes itself twice would go on for 2^depth steps.
    attempt->too_deep |= depth > MAX_INCLUDE_DEPTH;
    const SourceFile *from = source_file(attempt->compilation.source, includer);
    g_autofree char *beside = text_path_beside(from ? from->path : "", header);
    SourceFile *file =
        attempt->too_deep ? NULL : find_header(&attempt->compilation, header, beside);
    if (!file) {
        const char *why = text_obstacle(beside) == ENOENT ? "file not found" : "cannot open file";
        found->text = attempt->too_deep ? "nested too deeply" : why;
        found->size = strlen(found->text);
        return false;
    }
    *found =
        (GlslangText){quotable_name(attempt->compilation.source, file), file->code, file->size};
    return true;
}

static void append_macro(GString *text, const char *flag) {
    const char *name = flag + 2;
    int length = (int)strcspn(name, "=");
    if (g_str_has_prefix(flag, "-D") || g_str_has_prefix(flag, "-U"))
        g_string_append_printf(text, "#undef %.*s\n", (int)strcspn(name, "=("), name);
    if (g_str_has_prefix(flag, "-D"))
        g_string_append_printf(text, "#define %.*s %s\n", length, name,
                               name[length] ? name + length + 1 : "1");
}

// The prologue holds the options, and `declarations`, which the shader left to its host.
static void write_text(Attempt *attempt, const char *declarations) {
    Compilation *compilation = &attempt->compilation;
    Source *source = compilation->source;
    GString *text = attempt->text;
    g_string_assign(text,
                    "#extension GL_GOOGLE_include_directive : enable\n#line 1 \"<options>\"\n");
    if (source_extension(source, "GL_NV_shader_atomic_float"))
        g_string_append(text, "#extension GL_EXT_shader_atomic_float : enable\n");
    if (source_extension(source, "GL_ARB_compute_variable_group_size"))
        g_string_append(text, "#define local_size_variable " OPEN_GROUP_SIZE
                              "\n#define gl_LocalGroupSizeARB gl_WorkGroupSize\n");
    if (source->api != API_VULKAN)
        g_string_append(text, "#undef VULKAN\n");
    for (const char *const *flag = compilation->input->flags; flag && *flag; flag++)
        append_macro(text, *flag);
    g_string_append(text, declarations);
    for (const char *const *path = compilation->input->prepended; path && *path; path++) {
        SourceFile *file = text_include(compilation, *path);
        g_string_append_printf(text, "#include \"%s\"\n",
                               file ? quotable_name(source, file) : *path);
    }
    SourceFile *shader = g_ptr_array_index(source->files, 0);
    const char *name = quotable_name(source, shader);
    g_string_append_printf(text, "#line 1 \"%s\"\n", name);
    g_string_append_len(text, shader->code, (gssize)shader->size);
    g_string_append_c(text, '\n');
    attempt->job.shader = (GlslangText){name, text->str, text->len};
}

static bool is_remark(const char *reason) {
    return strstr(reason, "compilation terminated") || strstr(reason, "compilation errors") ||
           strstr(reason, "Missing entry point") || strstr(reason, "Recursion detected");
}

// glslang stumbles on after an error, so more on the same line say nothing new.
static bool follows_error(const Source *source, Position at) {
    for (guint i = 0; i < source->errors->len; i++) {
        Position earlier = g_array_index(source->errors, CompileError, i).at;
        if (earlier.file == at.file && earlier.line == at.line)
            return true;
    }
    return false;
}

static void add_error(Source *source, const char *file, const char *line, const char *token,
                      const char *reason) {
    Position at = source_locate(source, file, (uint32_t)g_ascii_strtoull(line, NULL, 10), 0);
    if (is_remark(reason) || follows_error(source, at) ||
        (source->errors->len > 0 && strstr(reason, "missing #endif")))
        return;
    g_autofree char *message =
        *token ? g_strdup_printf("'%s': %s", token, reason) : g_strdup(reason);
    static const char no_body[] = "No function definition (body) found: ";
    const char *missing = strstr(reason, no_body);
    if (missing) {
        missing += strlen(no_body);
        at = source_declaration(source, GLSL_PROTOTYPES, missing);
        g_free(message);
        message = g_strdup_printf("'%.*s' is called but never defined", (int)strcspn(missing, "("),
                                  missing);
    }
    errors_add(source, source_span(source, at, token), message);
}

// A message reads "ERROR: file:line: 'token' : reason". The linker's have no place, and may go on
// in an indented line.
static void read_errors(Source *source, const char *log) {
    g_autoptr(GRegex) pattern =
        g_regex_new("^ERROR: (?:(.*?):(\\d+): (?:'(.*?)' : )?)? *(.*?) *$(?:\\n +(.*))?",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_autofree char *reason = g_strjoinv(" ", parts + 4);
        add_error(source, parts[1], parts[2], parts[3], reason);
    }
}

static bool asks_for_newer_spirv(const GString *log) {
    return g_regex_match_simple("SPIR-V (version|\\d)", log->str, G_REGEX_RAW, 0);
}

static void compile_text(Attempt *attempt) {
    Source *source = attempt->compilation.source;
    glslang_compile(&attempt->job, source, attempt->log);
    // Ray queries and a few other extensions need a newer SPIR-V. Recursion is an error even in
    // a function that is never called, so the check for it must see those too.
    bool needs_newer = asks_for_newer_spirv(attempt->log);
    attempt->job.newer_spirv |= needs_newer;
    attempt->job.keep_uncalled = strstr(attempt->log->str, "Recursion detected") != NULL;
    if (needs_newer || attempt->job.keep_uncalled) {
        g_string_truncate(attempt->log, 0);
        glslang_compile(&attempt->job, source, attempt->log);
    }
}

static void run_glslang(Attempt *attempt) {
    Source *source = attempt->compilation.source;
    g_autofree char *expanded = glslang_preprocess(&attempt->job, attempt->log);
    if (!expanded && asks_for_newer_spirv(attempt->log)) {
        attempt->job.newer_spirv = true;
        g_string_truncate(attempt->log, 0);
        expanded = glslang_preprocess(&attempt->job, attempt->log);
    }
    if (!expanded)
        return;
    const char *stated_api = attempt->compilation.input->api;
    attempt->traits = glsl_read_facts(source, expanded);
    if (attempt->rules == RULES_GUESSED && !stated_api && source->api != API_VULKAN &&
        attempt->traits.needs_spirv)
        return; // the version misled the guess
    attempt->job.map_bindings = attempt->job.relaxed || attempt->traits.needs_spirv || stated_api;
    // The extension needs only 400, but glslang declares its built-ins from 450 on.
    if (source_extension(source, "GL_ARB_gpu_shader_int64") && !attempt->job.is_es)
        attempt->job.version = MAX(attempt->job.version, OLDEST_INT64_VERSION);
    if (strstr(expanded, OPEN_GROUP_SIZE))
        source->has_group_size = false;
    else if (!source->has_group_size && source->reads_group_size)
        write_text(attempt, "layout(" OPEN_GROUP_SIZE ") in;\n");
    compile_text(attempt);
}

static unsigned version_to_compile(const Compilation *compilation) {
    unsigned written = compilation->source->version;
    if (written == 0)
        return NEWEST_VERSION;
    return MAX(written, compilation->is_es ? OLDEST_ES_VERSION : OLDEST_DESKTOP_VERSION);
}

static bool is_opengl(const Compilation *compilation, Rules rules) {
    if (rules != RULES_GUESSED)
        return rules == RULES_OPENGL;
    if (compilation->input->api)
        return strcmp(compilation->input->api, "opengl") == 0;
    return compilation->source->version != 0 &&
           compilation->source->version < OLDEST_VULKAN_VERSION;
}

static Source *compile_by(const FrontendInput *input, Rules rules, GlslTraits *traits) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) log = g_string_new(NULL);
    Attempt attempt = {
        .compilation = text_begin(input, LANGUAGE_GLSL), .rules = rules, .text = text, .log = log};
    Compilation *compilation = &attempt.compilation;
    Source *source = compilation->source;
    for (const char *const *path = input->prepended; path && *path; path++)
        text_include(compilation, *path); // it may hold the #version
    attempt.job = (GlslangJob){
        .version = version_to_compile(compilation),
        .is_es = compilation->is_es,
        .relaxed = rules == RULES_RELAXED_VULKAN || is_opengl(compilation, rules),
        .include = include,
        .context = &attempt,
    };
    source->api = API_VULKAN;
    if (is_opengl(compilation, rules))
        source->api = compilation->is_es ? API_GLES : API_OPENGL;
    write_text(&attempt, "");
    run_glslang(&attempt);
    if (!source->words)
        read_errors(source, log->str);
    *traits = attempt.traits;
    return source;
}

Source *glsl_compile(const FrontendInput *input, GError **error) {
    if (input->api && strcmp(input->api, "vulkan") != 0 && strcmp(input->api, "opengl") != 0) {
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "unknown API '%s': use vulkan or opengl",
                    input->api);
        return NULL;
    }
    GlslTraits traits = {0};
    Source *source = compile_by(input, RULES_GUESSED, &traits);
    if (input->api)
        return source;
    if (source->api != API_VULKAN && (traits.needs_spirv || source->errors->len > 0)) {
        source_free(source);
        source = compile_by(input, RULES_VULKAN, &traits);
    }
    if (source->errors->len == 0)
        return source;
    // Vulkan forbids something in it. What the looser rules forbid too is the shader's real error.
    source_free(source);
    return compile_by(input, traits.needs_vulkan ? RULES_RELAXED_VULKAN : RULES_OPENGL, &traits);
}
