// A note with a topic is about a choice of the whole project, so a command gives it once.
#ifndef KCHECK_CLI_PROJECT_NOTES_H
#define KCHECK_CLI_PROJECT_NOTES_H

#include "cli/report.h"

bool is_project_note(const json_t *finding);

// Gives an array with the first of the `notes` on each topic, which names the files of the others.
json_t *project_notes_fold(const json_t *notes);

#endif
