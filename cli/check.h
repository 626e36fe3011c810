// The commands that take files: checking, `run`, `contract`, `layout` and --emit.
#ifndef KCHECK_CLI_CHECK_H
#define KCHECK_CLI_CHECK_H

#include "cli/command.h"

// Gives the exit status, unless `error` is set.
KcheckStatus check_files(const Command *command, GError **error);

#endif
