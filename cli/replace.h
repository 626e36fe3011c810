// Gives a file new contents, and changes nothing else about it.
#ifndef KCHECK_CLI_REPLACE_H
#define KCHECK_CLI_REPLACE_H

#include <glib.h>
#include <stdbool.h>

// Keeps its mode, owner, attributes and links, or creates it. A failure leaves it as it was.
bool replace_file(const char *path, const char *data, size_t size, GError **error);

#endif
