// Follows buffers, images and samplers, and notes when the host changes a buffer.
#include "recorder/opencl/layer.h"

typedef struct {
    Given given;
    uint64_t version;
} Memory;

static GHashTable *memories, *samplers; // Memory and Sampling, by handle
static GHashTable *unfinished;          // the user events that the host has yet to complete
static uint64_t last_version;

static const char *const orders[] = {"r",
                                     "a",
                                     "rg",
                                     "ra",
                                     "rgb",
                                     "rgba",
                                     "bgra",
                                     "argb",
                                     "intensity",
                                     "luminance",
                                     [CL_DEPTH - CL_R] = "depth",
                                     [CL_sRGBA - CL_R] = "srgba",
                                     "sbgra",
                                     "abgr"};
static const char *const types[] = {"snorm8",   "snorm16",     "unorm8", "unorm16", "unorm565",
                                    "unorm555", "unorm101010", "int8",   "int16",   "int32",
                                    "uint8",    "uint16",      "uint32", "half",    "float"};

bool memory_describe(const void *handle, Given *given) {
    const Memory *memory = g_hash_table_lookup(memories, handle);
    if (memory)
        *given = memory->given;
    return memory != NULL;
}

// An allocation goes by the handle of the buffer that has no parent.
uint64_t *memory_version(uint64_t allocation) {
    Memory *memory = g_hash_table_lookup(memories, GSIZE_TO_POINTER(allocation));
    return memory ? &memory->version : &last_version;
}

bool sampler_describe(const void *handle, Given *given) {
    const Sampling *sampling = g_hash_table_lookup(samplers, handle);
    if (sampling)
        *given = (Given){.kind = GIVEN_SAMPLER, .sampling = *sampling};
    return sampling != NULL;
}

static size_t memory_info(cl_mem memory, cl_mem_info query, size_t size) {
    size_t answer = 0;
    driver->clGetMemObjectInfo(memory, query, size, &answer, NULL);
    return answer;
}

static void describe_image(cl_mem image, Given *given) {
    static const cl_image_info queries[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH,
                                            CL_IMAGE_ARRAY_SIZE};
    cl_image_format format = {0};
    driver->clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    driver->clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof(size_t), &given->size, NULL);
    for (size_t d = 0; d < G_N_ELEMENTS(queries); d++) {
        size_t side = 0;
        driver->clGetImageInfo(image, queries[d], sizeof side, &side, NULL);
        given->sides[d] = (uint32_t)MAX(side, 1);
        given->size *= given->sides[d];
    }
    size_t order = format.image_channel_order - CL_R,
           type = format.image_channel_data_type - CL_SNORM_INT8;
    given->order = order < G_N_ELEMENTS(orders) ? orders[order] : NULL;
    given->type = type < G_N_ELEMENTS(types) ? types[type] : NULL;
    given->kind = given->order && given->type ? GIVEN_IMAGE : GIVEN_UNKNOWN;
}

static cl_mem note(cl_mem handle, const void *content, bool is_fresh) {
    if (!handle)
        return NULL;
    cl_mem_flags flags = memory_info(handle, CL_MEM_FLAGS, sizeof flags);
    size_t parent = memory_info(handle, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem));
    Memory memory = {{.kind = GIVEN_BUFFER,
                      .allocation = (uintptr_t)handle,
                      .access = flags & CL_MEM_READ_ONLY    ? "read-only"
                                : flags & CL_MEM_WRITE_ONLY ? "write-only"
                                                            : NULL},
                     0};
    if (memory_info(handle, CL_MEM_TYPE, sizeof(cl_mem_object_type)) == CL_MEM_OBJECT_BUFFER) {
        memory.given.allocation = parent ?: memory.given.allocation;
        memory.given.offset = memory_info(handle, CL_MEM_OFFSET, sizeof(size_t));
        memory.given.size = memory_info(handle, CL_MEM_SIZE, sizeof(size_t));
    } else {
        describe_image(handle, &memory.given);
        content = NULL;
    }
    if (is_fresh && !parent && spool_wants_data())
        contents_mark_unset(handle, &memory.given);
    HOLD_TABLES();
    memory.version = content && memory.given.size <= RECORDING_MAX_BLOCK && flags & CL_MEM_READ_ONLY
                         ? hash_bytes(0, content, memory.given.size)
                         : ++last_version;
    g_hash_table_insert(memories, handle, g_memdup2(&memory, sizeof memory));
    return handle;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *error) {
    return note(driver->clCreateBuffer(context, flags, size, host, error), host, !host);
}

// With properties, the memory may be another API's.
static cl_mem create_buffer_with(cl_context context, const cl_mem_properties *properties,
                                 cl_mem_flags flags, size_t size, void *host, cl_int *error) {
    return note(driver->clCreateBufferWithProperties(context, properties, flags, size, host, error),
                host, !host && !(properties && *properties));
}

static cl_mem create_part(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                          const void *region, cl_int *error) {
    return note(driver->clCreateSubBuffer(buffer, flags, type, region, error), NULL, false);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *error) {
    return note(driver->clCreateImage(context, flags, format, shape, host, error), NULL, !host);
}

static cl_mem create_image_with(cl_context context, const cl_mem_properties *properties,
                                cl_mem_flags flags, const cl_image_format *format,
                                const cl_image_desc *shape, void *host, cl_int *error) {
    return note(
        driver->clCreateImageWithProperties(context, properties, flags, format, shape, host, error),
        NULL, !host && !(properties && *properties));
}

static cl_mem create_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                        size_t width, size_t height, size_t pitch, void *host, cl_int *error) {
    return note(driver->clCreateImage2D(context, flags, format, width, height, pitch, host, error),
                NULL, !host);
}

static cl_mem create_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                        size_t width, size_t height, size_t depth, size_t row_pitch,
                        size_t slice_pitch, void *host, cl_int *error) {
    return note(driver->clCreateImage3D(context, flags, format, width, height, depth, row_pitch,
                                        slice_pitch, host, error),
                NULL, !host);
}

static cl_mem adopt_buffer(cl_context context, cl_mem_flags flags, cl_GLuint buffer, int *error) {
    return note(driver->clCreateFromGLBuffer(context, flags, buffer, error), NULL, false);
}

static cl_mem adopt_texture(cl_context context, cl_mem_flags flags, cl_GLenum target,
                            cl_GLint level, cl_GLuint texture, cl_int *error) {
    return note(driver->clCreateFromGLTexture(context, flags, target, level, texture, error), NULL,
                false);
}

static cl_sampler note_sampler(cl_sampler handle) {
    static const char *const modes[] = {"none", "clamp-to-edge", "clamp", "repeat",
                                        "mirrored-repeat"};
    cl_uint is_normalized = 0, mode = CL_ADDRESS_NONE, filter = 0;
    if (!handle)
        return NULL;
    driver->clGetSamplerInfo(handle, CL_SAMPLER_NORMALIZED_COORDS, sizeof is_normalized,
                             &is_normalized, NULL);
    driver->clGetSamplerInfo(handle, CL_SAMPLER_ADDRESSING_MODE, sizeof mode, &mode, NULL);
    driver->clGetSamplerInfo(handle, CL_SAMPLER_FILTER_MODE, sizeof filter, &filter, NULL);
    Sampling sampling = {modes[(mode - CL_ADDRESS_NONE) % G_N_ELEMENTS(modes)], is_normalized,
                         filter == CL_FILTER_LINEAR};
    HOLD_TABLES();
    g_hash_table_remove(memories, handle);
    g_hash_table_insert(samplers, handle, g_memdup2(&sampling, sizeof sampling));
    return handle;
}

static cl_sampler create_sampler(cl_context context, cl_bool is_normalized, cl_addressing_mode mode,
                                 cl_filter_mode filter, cl_int *error) {
    return note_sampler(driver->clCreateSampler(context, is_normalized, mode, filter, error));
}

static cl_sampler create_sampler_with(cl_context context, const cl_sampler_properties *properties,
                                      cl_int *error) {
    return note_sampler(driver->clCreateSamplerWithProperties(context, properties, error));
}

// A host that writes the same small block again and again leaves its version as it is.
static void change(cl_mem handle, const void *content, size_t size) {
    HOLD_TABLES();
    Given given;
    if (!memory_describe(handle, &given))
        return;
    bool is_known = content && size == given.size && size <= UINT16_MAX &&
                    given.allocation == (uintptr_t)handle;
    *memory_version(given.allocation) = is_known ? hash_bytes(0, content, size) : ++last_version;
}

#define WAITING cl_uint count, const cl_event *waits, cl_event *event

static cl_int write_buffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset,
                           size_t size, const void *from, WAITING) {
    change(to, count == 0 ? from : NULL, size);
    return driver->clEnqueueWriteBuffer(queue, to, blocks, offset, size, from, count, waits, event);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem to, cl_bool blocks,
                              const size_t *origin, const size_t *host_origin, const size_t *region,
                              size_t row, size_t slice, size_t host_row, size_t host_slice,
                              const void *from, WAITING) {
    change(to, NULL, 0);
    return driver->clEnqueueWriteBufferRect(queue, to, blocks, origin, host_origin, region, row,
                                            slice, host_row, host_slice, from, count, waits, event);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem to, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, WAITING) {
    change(to, NULL, 0);
    return driver->clEnqueueFillBuffer(queue, to, pattern, pattern_size, offset, size, count, waits,
                                       event);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t size, WAITING) {
    change(to, NULL, 0);
    return driver->clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, count, waits,
                                       event);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to,
                             const size_t *from_origin, const size_t *to_origin,
                             const size_t *region, size_t from_row, size_t from_slice,
                             size_t to_row, size_t to_slice, WAITING) {
    change(to, NULL, 0);
    return driver->clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region,
                                           from_row, from_slice, to_row, to_slice, count, waits,
                                           event);
}

static cl_int copy_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *origin,
                         const size_t *region, size_t offset, WAITING) {
    change(to, NULL, 0);
    return driver->clEnqueueCopyImageToBuffer(queue, from, to, origin, region, offset, count, waits,
                                              event);
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *mapped, WAITING) {
    change(memory, NULL, 0);
    return driver->clEnqueueUnmapMemObject(queue, memory, mapped, count, waits, event);
}

static cl_event create_user_event(cl_context context, cl_int *error) {
    cl_event event = driver->clCreateUserEvent(context, error);
    HOLD_TABLES();
    if (event)
        g_hash_table_add(unfinished, event);
    return event;
}

static cl_int finish_user_event(cl_event event, cl_int status) {
    g_mutex_lock(&tables_lock);
    g_hash_table_remove(unfinished, event);
    g_mutex_unlock(&tables_lock);
    return driver->clSetUserEventStatus(event, status);
}

bool host_holds_events_back(void) {
    HOLD_TABLES();
    return g_hash_table_size(unfinished) > 0;
}

void hook_memory(cl_icd_dispatch *table) {
    memories = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    samplers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    unfinished = g_hash_table_new(NULL, NULL);
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with;
    table->clCreateSubBuffer = create_part;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with;
    table->clCreateImage2D = create_2d;
    table->clCreateImage3D = create_3d;
    table->clCreateFromGLBuffer = adopt_buffer;
    table->clCreateFromGLTexture = adopt_texture;
    table->clCreateSampler = create_sampler;
    table->clCreateSamplerWithProperties = create_sampler_with;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueWriteBufferRect = write_rectangle;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueCopyBufferRect = copy_rectangle;
    table->clEnqueueCopyImageToBuffer = copy_image;
    table->clEnqueueUnmapMemObject = unmap;
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = finish_user_event;
}
