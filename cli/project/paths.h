// Paths, and the patterns of .gitignore.
#ifndef KCHECK_CLI_PROJECT_PATHS_H
#define KCHECK_CLI_PROJECT_PATHS_H

#include "base/paths.h"

// Matches a relative path as .gitignore does: a pattern with no slash but a last one matches at
// any depth, "**" stands for any folders, and a last slash matches only a folder.
bool glob_matches(const char *pattern, const char *path, bool is_folder);
// The same for a file or any folder above it.
bool glob_covers(const char *pattern, const char *path);

#endif
