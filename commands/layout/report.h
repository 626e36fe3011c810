// The result of `kcheck layout`: where each member of a file's buffers and structs lies.
#ifndef KCHECK_COMMANDS_LAYOUT_REPORT_H
#define KCHECK_COMMANDS_LAYOUT_REPORT_H

#include "analyzer/source/source.h"

#include <jansson.h>

// Appends offsets, strides and padding or, with `as_c`, C declarations with static assertions.
// The source must have compiled. `specialisations` is as for ir_module_read.
bool layout_report(const Source *source, const char *const *specialisations, bool as_c,
                   GString *out, GError **error);
// Sets the field "layout" of `report` instead.
bool layout_report_json(const Source *source, const char *const *specialisations, json_t *report,
                        GError **error);

// Assertions about the host's own types. `pairs` is NULL-terminated; see layout_assert.
bool layout_report_against(const Source *source, const char *const *specialisations,
                           const char *const *pairs, GString *out, GError **error);

#endif
