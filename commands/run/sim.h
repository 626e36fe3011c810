// Oclgrind's .sim files: a program, a kernel, the sizes, then a <header> and values per argument.
#ifndef KCHECK_COMMANDS_RUN_SIM_H
#define KCHECK_COMMANDS_RUN_SIM_H

#include "analyzer/interp/interp.h"

typedef struct {
    unsigned line;
    uint64_t size;          // in bytes
    const IrLayout *scalar; // NULL to go by the parameter's type
    const char *fill, *range;
    bool has_size, dump, hex, is_null, no_init, read_only, write_only;
    guint first_value, value_count;
} SimArgument;

typedef struct {
    GStringChunk *strings;
    const char *path, *program, *kernel;
    uint32_t global_size[3], local_size[3];
    GArray *arguments; // SimArgument
    GPtrArray *values; // those of all arguments, as text
} SimFile;

// `path` only names the file in messages.
SimFile *sim_parse(const char *path, const char *text, size_t size, GError **error);
void sim_free(SimFile *sim);

// Replaces the launch's sizes and arguments with the file's.
bool sim_apply(const SimFile *sim, const IrKernel *kernel, Launch *launch, GError **error);

// Appends the `dump` arguments as oclgrind-kernel prints them.
void sim_dump(const SimFile *sim, const IrKernel *kernel, const Run *run, GString *out);

#endif
