// Reads buffers and images, and marks fresh ones as unset.
#include "recorder/opencl/layer.h"

static const size_t origin[3];

// An array's layers come after its last side.
static void region_of(cl_mem image, const Given *given, size_t region[3]) {
    cl_mem_object_type type = 0;
    driver->clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof type, &type, NULL);
    bool is_row = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    region[0] = given->sides[0];
    region[1] = is_row ? given->sides[3] : given->sides[1];
    region[2] = is_row ? 1 : (size_t)given->sides[2] * given->sides[3];
}

static cl_context context_of(cl_mem memory) {
    cl_context context = NULL;
    driver->clGetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    return context;
}

// The host may have forbidden itself to read this memory, but not to copy it.
static cl_int read_copy(Turn turn, cl_mem memory, const Given *given, const size_t *region,
                        void *bytes) {
    cl_int error = CL_SUCCESS;
    cl_mem copy =
        driver->clCreateBuffer(context_of(memory), CL_MEM_READ_WRITE, given->size, NULL, &error);
    if (!copy)
        return error;
    cl_event copied = NULL;
    error = given->kind == GIVEN_IMAGE
                ? driver->clEnqueueCopyImageToBuffer(turn.queue, memory, copy, origin, region, 0,
                                                     turn.count, turn.events, &copied)
                : driver->clEnqueueCopyBuffer(turn.queue, memory, copy, 0, 0, given->size,
                                              turn.count, turn.events, &copied);
    if (error == CL_SUCCESS) {
        error = driver->clEnqueueReadBuffer(turn.queue, copy, CL_TRUE, 0, given->size, bytes, 1,
                                            &copied, NULL);
        driver->clReleaseEvent(copied);
    }
    driver->clReleaseMemObject(copy);
    return error;
}

GBytes *contents_read(Turn turn, cl_mem memory, const Given *given) {
    g_autofree void *bytes = g_try_malloc(given->size);
    if (!bytes)
        return NULL;
    size_t region[3];
    region_of(memory, given, region);
    cl_int error = given->kind == GIVEN_IMAGE
                       ? driver->clEnqueueReadImage(turn.queue, memory, CL_TRUE, origin, region, 0,
                                                    0, bytes, turn.count, turn.events, NULL)
                       : driver->clEnqueueReadBuffer(turn.queue, memory, CL_TRUE, 0, given->size,
                                                     bytes, turn.count, turn.events, NULL);
    if (error == CL_INVALID_OPERATION)
        error = read_copy(turn, memory, given, region, bytes);
    return error == CL_SUCCESS ? g_bytes_new_take(g_steal_pointer(&bytes), given->size) : NULL;
}

void contents_mark_unset(cl_mem memory, const Given *given) {
    const uint32_t word = RECORDING_UNSET_WORD;
    cl_device_id devices[64] = {0};
    driver->clGetContextInfo(context_of(memory), CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    cl_command_queue queue =
        given->size <= RECORDING_MAX_BUFFER
            ? driver->clCreateCommandQueue(context_of(memory), devices[0], 0, NULL)
            : NULL;
    if (!queue)
        return;
    if (given->kind == GIVEN_IMAGE) {
        g_autofree void *bytes = g_malloc(given->size);
        size_t region[3];
        region_of(memory, given, region);
        fill_as_unset(bytes, given->size);
        driver->clEnqueueWriteImage(queue, memory, CL_TRUE, origin, region, 0, 0, bytes, 0, NULL,
                                    NULL);
    } else if (given->kind == GIVEN_BUFFER && given->size >= sizeof word) {
        driver->clEnqueueFillBuffer(queue, memory, &word, sizeof word, 0,
                                    given->size - given->size % sizeof word, 0, NULL, NULL);
    }
    driver->clFinish(queue);
    driver->clReleaseCommandQueue(queue);
}
