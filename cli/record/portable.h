// Spells paths so that a recording holds nothing of the machine that it was made on.
#ifndef KCHECK_CLI_RECORD_PORTABLE_H
#define KCHECK_CLI_RECORD_PORTABLE_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *home;        // the recording's folder
    GPtrArray *roots;  // the project's folders; all of these are absolute
    GHashTable *names; // what each name of a folder outside them becomes
} Portable;

void portable_init(Portable *portable, const char *recording);
void portable_clear(Portable *portable);

void portable_add_root(Portable *portable, const char *folder);
// The folders in a relative #include must keep their names, or it would find nothing.
void portable_keep_names(Portable *portable, const char *spelled);

// From the recording's folder. Whatever is no part of the project goes under "outside".
char *portable_path(Portable *portable, const char *absolute, bool is_folder);

// The text, with the same done to the absolute paths of its #include and #line directives.
char *portable_text(Portable *portable, const char *text);

#endif
