// The C face of glslang, whose own C API has no way to say where included files come from.
#ifndef KCHECK_FRONTENDS_GLSLANG_H
#define KCHECK_FRONTENDS_GLSLANG_H

#include <glib.h>

G_BEGIN_DECLS

#include "analyzer/source/source.h"

typedef struct {
    const char *name; // what positions call it
    const char *text;
    size_t size;
} GlslangText;

typedef struct {
    GlslangText shader; // without a #version line
    unsigned version;
    bool is_es;
    bool relaxed;      // accept what OpenGL allows and Vulkan does not
    bool map_bindings; // give a binding to whatever lacks one
    unsigned spirv_minor;
    const char *hlsl_entry; // NULL for GLSL
    bool keep_uncalled;     // keep the functions that main does not reach

    // Finds what `includer` means by `header`, or says in `found->text` why it cannot.
    bool (*include)(void *context, const char *header, const char *includer, size_t depth,
                    GlslangText *found);
    void *context;
} GlslangJob;

// Each of these appends glslang's messages to `log`.

// NULL on an error. Free the result with g_free.
char *glslang_preprocess(const GlslangJob *job, GString *log);

// Gives the source a module if the shader parses and links, or if recursion is its only fault.
void glslang_compile(const GlslangJob *job, Source *source, GString *log);

// Gives the source one module with the entry points of all these, each a GBytes; or else none.
void glslang_link(const GPtrArray *modules, Source *source, GString *log);

const char *glslang_version(void);

G_END_DECLS

#endif
