// A buffer or image after the run, and the ways to hand it to the user.
#ifndef KCHECK_COMMANDS_RUN_RESULT_H
#define KCHECK_COMMANDS_RUN_RESULT_H

#include "analyzer/search/search.h"
#include "commands/run/view.h"

#include <jansson.h>

typedef struct {
    const Run *run;
    IrObjectId id;
    const IrObject *object;
    const ImageShape *shape; // NULL unless it is an image
    uint64_t size;           // in bytes; up to the last element touched, if it has no end
    bool has_end;
} Result;

Result result_of(const Trial *trial, View view);

// A `brief` result shows only the start of a long buffer that has no end.
void result_print(const Result *result, bool brief, GString *out);
void result_add_json(const Result *result, bool brief, json_t *buffers);

// The file appears whole or not at all.
bool result_save(const Result *result, const char *path, GError **error);

#endif
