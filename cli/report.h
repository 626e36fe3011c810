// Reading the JSON report that the library gives. docs/output.md describes its fields.
#ifndef KCHECK_CLI_REPORT_H
#define KCHECK_CLI_REPORT_H

#include "base/json.h"

#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

// Visits the elements of the array `object[key]`, which may be absent.
#define FOR_EACH_IN(element, object, key)                                                          \
    for (size_t element##_index = 0;                                                               \
         ((element) = json_array_get(json_object_get(object, key), element##_index));              \
         element##_index++)

// The position of a finding, a related place or an edit. Columns count bytes from 1.
typedef struct {
    const char *file; // as from field_path
    unsigned line;    // 0 if unknown
    unsigned column;
    unsigned end_column;     // 0 if unknown
    const char *source_line; // NULL if unknown
} Place;

Place place_of(const json_t *object);
// One past the last byte: where the end is unknown, that of the word at the place.
unsigned place_end_column(const Place *place);
// How many UTF-16 code units of the place's line come before a byte column.
unsigned place_utf16_offset(const Place *place, unsigned column);
// Appends "file:line:column", leaving out what is unknown.
void append_place(GString *out, const Place *place);

// A number, or an array's length; 0 if the field is absent.
size_t field_count(const json_t *object, const char *key);
// A file's name as the system spells it, which may not be UTF-8. NULL if the field is absent.
const char *field_path(const json_t *object, const char *key);
bool field_is(const json_t *object, const char *key, const char *text);
// Whether the array of strings `object[key]` holds `text`.
bool field_has(const json_t *object, const char *key, const char *text);

// Appends indented JSON and a line end.
void append_json(GString *out, const json_t *json);

json_t *report_new(void);
// The entry of the first file, which is the only one in a report from the library.
json_t *report_file(const json_t *report);

// Equal for the same finding met twice, as in a header that two files include.
char *finding_identity(const json_t *finding);
// The finding's line of source without white space, which stays the same when code moves.
char *finding_anchor(const json_t *finding);
// The lines that follow a finding's message, such as "help: ...". Related places are left out.
GPtrArray *finding_remarks(const json_t *finding);
// The message and those lines as one text.
char *finding_full_message(const json_t *finding);

#endif
