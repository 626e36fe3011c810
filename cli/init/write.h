// Spells drafts as a commented .kcheck.yaml.
#ifndef KCHECK_CLI_INIT_WRITE_H
#define KCHECK_CLI_INIT_WRITE_H

#include "cli/init/draft.h"

// Both arrays hold Draft.
void init_write(GString *out, const GPtrArray *drafts, const GPtrArray *fragments);

#endif
