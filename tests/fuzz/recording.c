// Fuzzes the reader of recordings: programs are put together, and launches are read and bound.
#include "driver/parts/part.h"
#include "tests/fuzz/sample_kernel.h"

enum {
    MOST_ENTRIES = 4,
};

static void read_launch(const Recording *recording, size_t number) {
    g_auto(Replayed) replayed = {0};
    g_autoptr(GError) error = NULL;
    if (!recording_launch(recording, number, &replayed, &error) || replayed.is_empty)
        return;
    Launch *launch = launch_new(&sample_kernel);
    if (recorded_apply(&replayed.launch, &sample_kernel, launch, &error))
        exercise(launch);
    launch_free(launch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Recording) recording = recording_parse("fuzz.kcheck", bytes, &error);
    g_assert((recording == NULL) == (error != NULL));
    if (!recording)
        return 0;
    g_autoptr(GString) list = g_string_new(NULL);
    recording_list(recording, list);
    for (size_t i = 1; i <= MIN(json_array_size(recording->programs), MOST_ENTRIES); i++) {
        g_autoptr(GError) damage = NULL;
        g_autoptr(Part) part = part_as_recorded(recording, i, &damage);
        g_assert((part == NULL) == (damage != NULL));
    }
    for (size_t i = 1; i <= MIN(json_array_size(recording->launches), MOST_ENTRIES); i++)
        read_launch(recording, i);
    return 0;
}
