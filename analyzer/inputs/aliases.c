#include "analyzer/inputs/aliases.h"

#include "analyzer/inputs/comment.h"
#include "analyzer/inputs/place.h"
#include "analyzer/inputs/refuse.h"

#include <string.h>

void alias_storage(IrKernel *kernel, IrObjectId view, IrObjectId owner) {
    IrObjectId old = kernel->objects[view].storage, storage = kernel->objects[owner].storage;
    for (IrObjectId id = 1; id < kernel->object_count; id++)
        if (kernel->objects[id].storage == old)
            kernel->objects[id].storage = storage;
}

// Reads "OTHER" or "OTHER+BYTES".
static IrObjectId find_owner(const IrKernel *kernel, const char *text, uint64_t *start) {
    g_auto(GStrv) halves = g_strsplit(text, "+", 2);
    guint64 bytes = 0;
    if (!halves[0] ||
        (halves[1] && !g_ascii_string_to_unsigned(halves[1], 10, 0, UINT32_MAX, &bytes, NULL)))
        return 0;
    *start = bytes;
    return object_find(kernel, halves[0], KIND_BUFFER);
}

static void share(IrKernel *kernel, const LaunchFact *fact) {
    if (!g_str_equal(fact->option, "alias") ||
        (fact->kernel && !g_str_equal(fact->kernel, kernel->name)))
        return;
    g_auto(GStrv) sides = g_strsplit(fact->value, "=", 2);
    uint64_t start = 0;
    IrObjectId owner = sides[0] && sides[1] ? find_owner(kernel, sides[1], &start) : 0;
    IrObjectId view = owner ? object_find(kernel, sides[0], KIND_BUFFER) : 0;
    if (view)
        alias_storage(kernel, view, owner);
}

void aliases_share_storage(IrKernel *kernel, const LaunchFact *facts, size_t count) {
    g_autoptr(GPtrArray) arena = arena_new();
    g_autoptr(GArray) comments = comment_facts(kernel->source, kernel->name, arena, NULL);
    for (guint i = 0; comments && i < comments->len; i++)
        share(kernel, &g_array_index(comments, CommentFact, i).fact);
    for (size_t i = 0; i < count; i++)
        share(kernel, &facts[i]);
}

bool alias_set(Launch *launch, const IrKernel *kernel, const char *name, const char *value,
               GError **error) {
    IrObjectId view = object_find(kernel, name, KIND_BUFFER);
    uint64_t start = 0;
    IrObjectId owner = view ? find_owner(kernel, value, &start) : 0;
    if (view == 0)
        return false;
    if (owner == 0 || owner == view || kernel->objects[view].storage == view)
        return INPUT_ERROR(error,
                           "expected NAME=OTHER or NAME=OTHER+BYTES, where OTHER is another "
                           "buffer of '%s'",
                           kernel->name);
    const IrObject *named = &kernel->objects[view];
    start += launch->objects[owner].window.start;
    for (IrObjectId id = 1; id < kernel->object_count; id++) {
        const IrObject *object = &kernel->objects[id];
        if (id == view || (named->binding >= 0 && object->binding == named->binding &&
                           object->set == named->set && object->element == named->element))
            launch->objects[id].window = (Slice){start, UINT64_MAX, start > 0};
    }
    return true;
}
