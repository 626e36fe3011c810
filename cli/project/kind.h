// What a file is, judged by its name and its text.
#ifndef KCHECK_CLI_PROJECT_KIND_H
#define KCHECK_CLI_PROJECT_KIND_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    FILE_UNKNOWN,
    FILE_SOURCE,
    FILE_HEADER,
    FILE_OTHER_STAGE,
    FILE_HOST, // C, C++ or Python
} FileKind;

FileKind file_kind_by_name(const char *path);

// Also looks at the text where the name leaves it open, since any GLSL may be called .glsl.
// With no `text`, the file is read.
FileKind file_kind(const char *path, const char *text);

// Adds to the set the names, without folders, of the files that this one includes.
void collect_included_names(const char *path, GHashTable *names);

bool may_hold_kernel(const char *path);

// Whether one of a host file's string literals defines a kernel. `text` is as for file_kind.
bool holds_kernel_string(const char *path, const char *text);

#endif
