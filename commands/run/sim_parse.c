// Parses a .sim file. Values stay text, since their type may have to come from the kernel.
#include "analyzer/inputs/refuse.h"
#include "analyzer/inputs/scalars.h"
#include "base/bytes.h"
#include "commands/run/sim.h"

#include <string.h>

typedef struct {
    SimFile *sim;
    const char *at, *end;
    unsigned line;
} Scanner;

static void skip_blanks(Scanner *scanner) {
    for (bool in_comment = false; scanner->at < scanner->end; scanner->at++) {
        char c = *scanner->at;
        in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
        if (!in_comment && !g_ascii_isspace(c))
            return;
        bool before_lf = scanner->at + 1 < scanner->end && scanner->at[1] == '\n';
        scanner->line += c == '\n' || (c == '\r' && !before_lf);
    }
}

// A word or an angle bracket; "" at the end of the file.
static const char *next_token(Scanner *scanner) {
    unsigned line = scanner->line;
    skip_blanks(scanner);
    const char *start = scanner->at;
    if (start == scanner->end)
        scanner->line = line;
    else if (*start == '<' || *start == '>')
        scanner->at++;
    else
        while (scanner->at < scanner->end && !g_ascii_isspace(*scanner->at) &&
               !strchr("<>#", *scanner->at))
            scanner->at++;
    return g_string_chunk_insert_len(scanner->sim->strings, start, scanner->at - start);
}

static bool parse_sizes(Scanner *scanner, const char *what, uint32_t sizes[3], GError **error) {
    for (unsigned d = 0; d < 3; d++) {
        guint64 size = 0;
        const char *token = next_token(scanner);
        if (!g_ascii_string_to_unsigned(token, 10, 1, UINT32_MAX, &size, NULL))
            return INPUT_ERROR(error, "the %s takes three numbers from 1 up, not '%s'", what,
                               token);
        sizes[d] = (uint32_t)size;
    }
    return true;
}

static bool parse_type(const char *word, SimArgument *argument, GError **error) {
    const IrLayout *scalar = scalar_layout_named(word);
    if (scalar == NULL || scalar->scalar == IR_BOOL || scalar->scalar == IR_PTR)
        return INPUT_ERROR(error, "unknown word '%s' in an argument's header", word);
    if (argument->scalar)
        return INPUT_ERROR(error, "the argument has two types");
    argument->scalar = scalar;
    return true;
}

static bool parse_header_word(const char *word, SimArgument *argument, GError **error) {
    const char *equals = strchr(word, '=');
    if (g_str_has_prefix(word, "size=")) {
        guint64 size = 0;
        if (!g_ascii_string_to_unsigned(equals + 1, 10, 0, IR_OFFSET_BIAS - 1, &size, NULL))
            return INPUT_ERROR(error, "'%s' is not a count of bytes below 8 TiB", equals + 1);
        argument->size = size;
        argument->has_size = true;
    } else if (g_str_has_prefix(word, "fill=")) {
        argument->fill = equals + 1;
    } else if (g_str_has_prefix(word, "range=")) {
        argument->range = equals + 1;
    } else if (g_str_has_prefix(word, "dump")) {
        argument->dump = true;
    } else if (g_str_equal(word, "hex")) {
        argument->hex = true;
    } else if (g_str_equal(word, "null")) {
        argument->is_null = true;
    } else if (g_str_equal(word, "noinit")) {
        argument->no_init = true;
    } else if (g_str_equal(word, "ro")) {
        argument->read_only = true;
    } else if (g_str_equal(word, "wo")) {
        argument->write_only = true;
    } else {
        return parse_type(word, argument, error);
    }
    return true;
}

static bool parse_header(Scanner *scanner, GError **error) {
    SimArgument argument = {.line = scanner->line, .first_value = scanner->sim->values->len};
    for (const char *word = next_token(scanner); *word != '>'; word = next_token(scanner)) {
        if (*word == '\0' || scanner->line != argument.line) {
            scanner->line = argument.line;
            return INPUT_ERROR(error, "the argument's header lacks its '>'");
        }
        if (!parse_header_word(word, &argument, error))
            return false;
    }
    if (argument.is_null && (argument.has_size || argument.fill || argument.range || argument.dump))
        return INPUT_ERROR(error, "'null' goes with no size, content or dump");
    if (argument.read_only && argument.write_only)
        return INPUT_ERROR(error, "'ro' and 'wo' exclude each other");
    if (argument.no_init && (argument.fill || argument.range))
        return INPUT_ERROR(error, "'noinit' goes with no fill or range");
    if (!argument.is_null && !argument.has_size)
        return INPUT_ERROR(error, "the argument's header lacks size=BYTES");
    g_array_append_val(scanner->sim->arguments, argument);
    return true;
}

static bool parse_arguments(Scanner *scanner, GError **error) {
    GArray *arguments = scanner->sim->arguments;
    for (const char *token = next_token(scanner); *token; token = next_token(scanner)) {
        if (*token == '<') {
            if (!parse_header(scanner, error))
                return false;
        } else if (arguments->len == 0 || *token == '>') {
            return INPUT_ERROR(error, "expected a header such as <size=4>, not '%s'", token);
        } else {
            g_ptr_array_add(scanner->sim->values, (char *)token);
            g_array_index(arguments, SimArgument, arguments->len - 1).value_count++;
        }
    }
    return true;
}

static bool parse_file(Scanner *scanner, GError **error) {
    SimFile *sim = scanner->sim;
    if (is_wide_text(scanner->at, (size_t)(scanner->end - scanner->at)))
        return INPUT_ERROR(error, WIDE_TEXT_REFUSAL);
    if (memchr(scanner->at, '\0', (size_t)(scanner->end - scanner->at)))
        return INPUT_ERROR(error, "this is not a text file");
    sim->program = next_token(scanner);
    sim->kernel = next_token(scanner);
    if (*sim->kernel == '\0')
        return INPUT_ERROR(error, "expected the names of a program file and of a kernel");
    return parse_sizes(scanner, "global size", sim->global_size, error) &&
           parse_sizes(scanner, "local size", sim->local_size, error) &&
           parse_arguments(scanner, error);
}

SimFile *sim_parse(const char *path, const char *text, size_t size, GError **error) {
    SimFile *sim = g_new0(SimFile, 1);
    sim->strings = g_string_chunk_new(4096);
    sim->path = g_string_chunk_insert(sim->strings, path);
    sim->arguments = g_array_new(FALSE, FALSE, sizeof(SimArgument));
    sim->values = g_ptr_array_new();
    Scanner scanner = {sim, text + byte_order_mark_size(text, size), text + size, 1};
    if (parse_file(&scanner, error))
        return sim;
    g_prefix_error(error, "%s:%u: ", path, scanner.line);
    sim_free(sim);
    return NULL;
}

void sim_free(SimFile *sim) {
    if (sim == NULL)
        return;
    g_string_chunk_free(sim->strings);
    g_array_unref(sim->arguments);
    g_ptr_array_unref(sim->values);
    g_free(sim);
}
