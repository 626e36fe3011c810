// `kcheck record`: runs a program with the layers in it, and packs what they saw.
#ifndef KCHECK_CLI_RECORD_RECORD_H
#define KCHECK_CLI_RECORD_RECORD_H

#include "cli/command.h"

// Gives the program's exit code.
int record_command(const Command *command, GError **error);

#endif
