// Works out, by trial, what one file needs in order to compile with its kernels.
#ifndef KCHECK_CLI_INIT_DRAFT_H
#define KCHECK_CLI_INIT_DRAFT_H

#include "cli/options.h"
#include "cli/project/tree.h"
#include "cli/report.h"

typedef struct {
    const char *key; // of the configuration
    const char *value;
    const char *reason; // where it came from, or that it is a guess
    bool is_guess;
} Need; // the strings are interned

typedef struct {
    char *path;
    GArray *needs;  // Need, in the order in which they are to be given
    json_t *report; // of the file under those
} Draft;

// Looks first at what it needs alone.
Draft *draft_new(const char *path);
void draft_free(Draft *draft);
void draft_complete(Draft *draft, Tree *tree, KcheckSession *session);

bool draft_compiles(const Draft *draft);
// Why it does not, or has none of its kernels; NULL if all is well.
char *draft_lack(const Draft *draft);

#endif
