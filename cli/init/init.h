// `kcheck init`: drafts a .kcheck.yaml under which a folder's kernels compile.
#ifndef KCHECK_CLI_INIT_INIT_H
#define KCHECK_CLI_INIT_INIT_H

#include "cli/command.h"

bool init_command(const Command *command, GString *out, GError **error);

#endif
