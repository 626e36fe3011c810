// Writes a result to a file, as its raw bytes or as a NumPy array.
#include "analyzer/inputs/npy.h"
#include "analyzer/inputs/place.h"
#include "analyzer/inputs/refuse.h"
#include "analyzer/inputs/scalars.h"
#include "analyzer/inputs/shape.h"
#include "commands/run/result.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define MAX_SAVED_BYTES (UINT64_C(1) << 31)

static void append_bytes(const Result *result, GString *file) {
    gsize start = file->len;
    g_string_set_size(file, start + result->size);
    run_read(result->run, result->id, 0, (uint8_t *)file->str + start, result->size);
}

// Planes if there are several, rows, columns, then channels if there are several.
static void append_image(const Result *result, GString *file) {
    const ImageShape *image = result->shape;
    TexelStorage texel = shape_storage(image);
    uint64_t shape[] = {(uint64_t)image->depth * image->layers, image->height, image->width,
                        texel.channels};
    unsigned first = shape[0] > 1 ? 0 : 1;
    npy_append_header(file, texel.scalar, shape + first, (texel.channels > 1 ? 4 : 3) - first);
    append_bytes(result, file);
}

// One row per element, without padding. Content of mixed types is saved as bytes.
static void append_array(const Result *result, GString *file) {
    Elements elements = object_elements(result->object);
    const IrLayout *scalar = layout_sole_scalar(elements.element);
    if (scalar == NULL || elements.start != 0 || elements.stride > result->size + 64 ||
        result->size % elements.stride != 0) {
        npy_append_header(file, scalar_layout(IR_I8, false), &result->size, 1);
        append_bytes(result, file);
        return;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    append_bytes(result, bytes);
    g_autoptr(GArray) scalars = layout_scalars(elements.element, 0, elements.stride);
    uint64_t shape[] = {result->size / elements.stride, scalars->len};
    npy_append_header(file, scalar, shape, scalars->len > 1 ? 2 : 1);
    for (uint64_t at = 0; at < result->size; at += elements.stride)
        for (guint i = 0; i < scalars->len; i++)
            g_string_append_len(file, bytes->str + at + g_array_index(scalars, ScalarRun, i).offset,
                                (gssize)scalar->size);
}

// A device or a pipe must be written to, not replaced.
static bool write_in_place(const char *path, const GString *file, GError **error) {
    FILE *stream = fopen(path, "wb");
    bool written = stream && fwrite(file->str, 1, file->len, stream) == file->len;
    if ((stream && fclose(stream) != 0) || !written)
        return INPUT_ERROR(error, "cannot write '%s': %s", path, g_strerror(errno));
    return true;
}

bool result_save(const Result *result, const char *path, GError **error) {
    if (result->size > MAX_SAVED_BYTES)
        return INPUT_ERROR(error, "'%s' spans %" PRIu64 " bytes, and --save writes at most 2 GiB",
                           result->object->name, result->size);
    g_autoptr(GString) file = g_string_new(NULL);
    if (!npy_is_path(path))
        append_bytes(result, file);
    else if (result->shape)
        append_image(result, file);
    else
        append_array(result, file);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return write_in_place(path, file, error);
    g_autofree char *target = realpath(path, NULL); // a link keeps pointing at the file
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents(target ? target : path, file->str, (gssize)file->len, &cause) ||
           INPUT_ERROR(error, "cannot save '%s': %s", path, cause->message);
}
