// The commands that look things up: `kcheck explain` and `kcheck list`.
#ifndef KCHECK_CLI_REFERENCE_H
#define KCHECK_CLI_REFERENCE_H

#include "cli/command.h"

bool reference_explain(const Command *command, GString *out, GError **error);
bool reference_list(const Command *command, GString *out, GError **error);

void reference_version(const Command *command, GString *out);

#endif
