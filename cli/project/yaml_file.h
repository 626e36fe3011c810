// A YAML file as single values, lists and mappings. The first error is kept, with its line.
#ifndef KCHECK_CLI_PROJECT_YAML_FILE_H
#define KCHECK_CLI_PROJECT_YAML_FILE_H

#include <glib.h>
#include <stdbool.h>
#include <yaml.h>

typedef struct {
    const char *path;
    yaml_document_t document;
    bool is_loaded;
    bool is_wide;
    bool was_mended; // it had bytes that are not UTF-8, which only comments may hold
    size_t visits;
    GError *error;
} YamlFile;

// Close the file either way. Closing hands over its error, and returns whether there was none.
bool yaml_file_open(YamlFile *file, const char *path, const char *text, size_t size);
bool yaml_file_close(YamlFile *file, GError **error);

// Returns false.
bool yaml_file_fail(YamlFile *file, yaml_mark_t at, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Nothing is written there.
bool yaml_is_blank(const yaml_node_t *node);
// Blank, or an unquoted `null` or `~`.
bool yaml_is_null(const yaml_node_t *node);
// "true" or "false", if the node is one of YAML 1.1's words for them; or else NULL.
const char *yaml_boolean(const yaml_node_t *node);

const char *yaml_file_scalar(YamlFile *file, const yaml_node_t *node);
// The elements of a list. Anything else stands for a list of itself.
GPtrArray *yaml_file_elements(YamlFile *file, const yaml_node_t *node);
// The keys and values of a mapping, in turn, with those that `<<` merges into it.
GPtrArray *yaml_file_entries(YamlFile *file, const yaml_node_t *node);

#endif
