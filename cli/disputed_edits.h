// Each file is judged alone, but an edit also reaches the other files that include its file.
#ifndef KCHECK_CLI_DISPUTED_EDITS_H
#define KCHECK_CLI_DISPUTED_EDITS_H

#include "cli/file_check.h"

// Takes the edits from each finding of the finished FileChecks that another of them may not bear.
void withdraw_disputed_edits(const GPtrArray *checks);

#endif
