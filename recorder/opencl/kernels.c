// Follows kernels' arguments, and records their launches.
#include "recorder/opencl/layer.h"

#include <string.h>

typedef struct {
    cl_mem memory;
    cl_kernel_arg_address_qualifier space; // 0 if the driver does not say
} Parameter;

// The host may use a kernel from one thread at a time, so only finding it needs the lock.
typedef struct {
    char *name;
    SpoolId program;
    cl_uint count;
    Given *given;
    Parameter *parameters;
    cl_device_id device; // of its last launch, and what follows from that
    SpoolId device_id;
    uint64_t key;
} Kernel;

static GHashTable *kernels;

static void kernel_free(void *data) {
    Kernel *kernel = data;
    for (cl_uint i = 0; i < kernel->count; i++)
        g_bytes_unref(kernel->given[i].bytes);
    g_free(kernel->name);
    g_free(kernel->given);
    g_free(kernel->parameters);
    g_free(kernel);
}

static Kernel *kernel_of(cl_kernel handle) {
    HOLD_TABLES();
    return g_hash_table_lookup(kernels, handle);
}

static cl_kernel note(cl_kernel handle) {
    if (!handle)
        return NULL;
    Kernel *kernel = g_new0(Kernel, 1);
    cl_program program = NULL;
    size_t size = 0;
    driver->clGetKernelInfo(handle, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    driver->clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof kernel->count, &kernel->count, NULL);
    driver->clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    kernel->name = g_malloc0(size + 1);
    driver->clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, size, kernel->name, NULL);
    kernel->program = program_id(program);
    kernel->given = g_new0(Given, kernel->count);
    kernel->parameters = g_new0(Parameter, kernel->count);
    for (cl_uint i = 0; i < kernel->count; i++) {
        cl_kernel_arg_address_qualifier *space = &kernel->parameters[i].space;
        kernel->given[i] = (Given){.parameter = (int32_t)i, .binding = -1};
        driver->clGetKernelArgInfo(handle, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof *space, space,
                                   NULL);
    }
    HOLD_TABLES();
    g_hash_table_insert(kernels, handle, kernel);
    return handle;
}

static cl_kernel create(cl_program program, const char *name, cl_int *error) {
    return note(driver->clCreateKernel(program, name, error));
}

static cl_int create_all(cl_program program, cl_uint room, cl_kernel *handles, cl_uint *count) {
    cl_uint own_count = 0;
    count = count ?: &own_count;
    cl_int error = driver->clCreateKernelsInProgram(program, room, handles, count);
    for (cl_uint i = 0; error == CL_SUCCESS && handles && i < *count; i++)
        note(handles[i]);
    return error;
}

static cl_kernel clone_kernel(cl_kernel original, cl_int *error) {
    cl_kernel handle = note(driver->clCloneKernel(original, error));
    const Kernel *from = kernel_of(original), *to = kernel_of(handle);
    for (cl_uint i = 0; from && to && i < MIN(from->count, to->count); i++) {
        to->parameters[i] = from->parameters[i];
        to->given[i] = from->given[i];
        if (to->given[i].bytes)
            g_bytes_ref(to->given[i].bytes);
    }
    return handle;
}

// Without the driver's word, a value that equals a handle is that handle.
static Given describe(Parameter *parameter, size_t size, const void *value) {
    Given given = {.kind = GIVEN_NULL};
    bool is_pointer = parameter->space == CL_KERNEL_ARG_ADDRESS_GLOBAL ||
                      parameter->space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    if (!value)
        return is_pointer ? given : (Given){.kind = GIVEN_LOCAL, .size = size};
    parameter->memory = NULL;
    if (size == sizeof(cl_mem))
        memcpy((void *)&parameter->memory, value, size);
    if (memory_describe(parameter->memory, &given) || sampler_describe(parameter->memory, &given))
        return given;
    if (is_pointer)
        return parameter->memory ? (Given){.kind = GIVEN_UNKNOWN} : given;
    return (Given){.kind = GIVEN_VALUE, .bytes = g_bytes_new(value, size)};
}

static void give(Kernel *kernel, cl_uint index, Given given) {
    g_bytes_unref(kernel->given[index].bytes);
    given.parameter = (int32_t)index;
    given.binding = -1;
    kernel->given[index] = given;
}

static cl_int set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value) {
    cl_int error = driver->clSetKernelArg(handle, index, size, value);
    HOLD_TABLES();
    Kernel *kernel = error == CL_SUCCESS ? g_hash_table_lookup(kernels, handle) : NULL;
    if (kernel && index < kernel->count)
        give(kernel, index, describe(&kernel->parameters[index], size, value));
    return error;
}

static cl_int set_shared_pointer(cl_kernel handle, cl_uint index, const void *pointer) {
    Kernel *kernel = kernel_of(handle);
    if (kernel && index < kernel->count)
        give(kernel, index, (Given){.kind = pointer ? GIVEN_UNKNOWN : GIVEN_NULL});
    return driver->clSetKernelArgSVMPointer(handle, index, pointer);
}

static bool is_block(const Kernel *kernel, cl_uint index) {
    return kernel->parameters[index].space == CL_KERNEL_ARG_ADDRESS_CONSTANT &&
           kernel->given[index].kind == GIVEN_BUFFER &&
           kernel->given[index].size <= RECORDING_MAX_BLOCK;
}

static bool has_content(const Given *given) {
    return given->kind == GIVEN_BUFFER || given->kind == GIVEN_IMAGE;
}

static bool may_be_written(const Kernel *kernel, cl_uint index) {
    return has_content(&kernel->given[index]) && !is_block(kernel, index) &&
           g_strcmp0(kernel->given[index].access, "read-only") != 0;
}

// Says which content each block has, and that whatever the launch may write will have another.
static void update_versions(Kernel *kernel) {
    HOLD_TABLES();
    for (cl_uint i = 0; i < kernel->count; i++) {
        Given *given = &kernel->given[i];
        if (is_block(kernel, i))
            given->version = *memory_version(given->allocation) + given->offset;
        else if (may_be_written(kernel, i))
            *memory_version(given->allocation) =
                hash_bytes(*memory_version(given->allocation), &kernel->key, sizeof kernel->key);
    }
}

static SpoolId keep_content(Turn turn, cl_mem memory, const Given *given) {
    g_autoptr(GBytes) bytes =
        spool_has_room(given->size) ? contents_read(turn, memory, given) : NULL;
    return bytes ? spool_content(g_bytes_get_data(bytes, NULL), given->size) : (SpoolId){0};
}

// Waiting for a command would hang a host that has yet to let it start.
static bool may_wait(const Kernel *kernel) {
    bool is_held = host_holds_events_back();
    if (is_held)
        spool_unfollowed("contents for '%s', which was launched while a user event was pending",
                         kernel->name);
    return !is_held;
}

static void read_inputs(const Kernel *kernel, Turn turn) {
    for (cl_uint i = 0; i < kernel->count; i++) {
        Given *given = &kernel->given[i];
        if (given->kind == GIVEN_UNKNOWN)
            spool_unfollowed(
                "parameter %u of '%s': shared virtual memory, a pipe, or another API's memory", i,
                kernel->name);
        if (spool_wants_data() && has_content(given) && may_wait(kernel))
            given->before = keep_content(turn, kernel->parameters[i].memory, given);
        else if (is_block(kernel, i) && may_wait(kernel))
            given->bytes = contents_read(turn, kernel->parameters[i].memory, given);
    }
}

static void forget_contents(Kernel *kernel) {
    for (Given *given = kernel->given; given < kernel->given + kernel->count; given++) {
        given->before.text[0] = given->after.text[0] = '\0';
        if (has_content(given))
            g_clear_pointer(&given->bytes, g_bytes_unref);
    }
}

static Launch begin_launch(Kernel *kernel, cl_command_queue queue) {
    cl_device_id device = NULL;
    driver->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    if (device && device != kernel->device) {
        kernel->device = device;
        kernel->device_id = device_id(device);
        kernel->key = hash_bytes(hash_bytes(0, kernel->name, strlen(kernel->name)),
                                 &kernel->program, sizeof kernel->program);
        kernel->key = hash_bytes(kernel->key, &kernel->device_id, sizeof kernel->device_id);
    }
    update_versions(kernel);
    return (Launch){.program = kernel->program,
                    .device = kernel->device_id,
                    .kernel = kernel->name,
                    .pipeline_key = kernel->key,
                    .given = kernel->given,
                    .count = kernel->count};
}

// Gives a ticket, or 0 if the launch is not kept.
static uint64_t record(const Kernel *kernel, const Launch *launch, Turn turn) {
    if (spool_wants_data() ? !launch_may_read(launch) : !launch_is_new(launch))
        return 0;
    read_inputs(kernel, turn);
    return !spool_wants_data() || launch_is_new(launch) ? launch_write(launch, 0) : 0;
}

static void record_results(const Kernel *kernel, const Launch *launch, Turn turn, uint64_t ticket) {
    if (host_holds_events_back())
        return;
    for (cl_uint i = 0; i < kernel->count; i++)
        if (may_be_written(kernel, i) && kernel->given[i].before.text[0])
            kernel->given[i].after =
                keep_content(turn, kernel->parameters[i].memory, &kernel->given[i]);
    launch_write(launch, ticket);
}

static cl_int enqueue(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                      const size_t *offset, const size_t *global, const size_t *local,
                      cl_uint count, const cl_event *waits, cl_event *event) {
    Kernel *kernel = kernel_of(handle);
    bool is_followed = kernel && kernel->program.text[0];
    if (kernel && !is_followed)
        spool_unfollowed("the launches of '%s', whose program came from a binary; a cache that is "
                         "emptied or turned off lets it be built from source",
                         kernel->name);
    if (!is_followed || !global || dimensions < 1 || dimensions > 3)
        return driver->clEnqueueNDRangeKernel(queue, handle, dimensions, offset, global, local,
                                              count, waits, event);
    Launch launch = begin_launch(kernel, queue);
    launch.dimensions = dimensions;
    for (cl_uint d = 0; d < dimensions; d++) {
        launch.global[d] = global[d];
        launch.local[d] = local ? local[d] : 0;
        launch.offset[d] = offset ? offset[d] : 0;
    }
    uint64_t ticket = record(kernel, &launch, (Turn){queue, count, waits});
    cl_event own = NULL;
    bool wants_results = ticket && spool_wants_data();
    event = event || !wants_results ? event : &own;
    cl_int error = driver->clEnqueueNDRangeKernel(queue, handle, dimensions, offset, global, local,
                                                  count, waits, event);
    if (ticket && error != CL_SUCCESS)
        launch_write_refusal(ticket, error);
    else if (wants_results)
        record_results(kernel, &launch, (Turn){queue, 1, event}, ticket);
    if (own)
        driver->clReleaseEvent(own);
    forget_contents(kernel);
    return error;
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count,
                           const cl_event *waits, cl_event *event) {
    static const size_t one = 1;
    return enqueue(queue, kernel, 1, NULL, &one, &one, count, waits, event);
}

// Extensions' functions go straight to the driver.
static void *find_extension(cl_platform_id platform, const char *name) {
    void *function = driver->clGetExtensionFunctionAddressForPlatform(platform, name);
    if (function && g_strcmp0(name, "clCreateProgramWithILKHR") == 0)
        spool_unfollowed("programs that clCreateProgramWithILKHR makes, if there are any");
    if (function && g_strcmp0(name, "clCommandNDRangeKernelKHR") == 0)
        spool_unfollowed("launches in command buffers (cl_khr_command_buffer), if there are any");
    return function;
}

void hook_kernels(cl_icd_dispatch *table) {
    kernels = g_hash_table_new_full(NULL, NULL, NULL, kernel_free);
    table->clCreateKernel = create;
    table->clCreateKernelsInProgram = create_all;
    table->clCloneKernel = clone_kernel;
    table->clSetKernelArg = set_argument;
    table->clSetKernelArgSVMPointer = set_shared_pointer;
    table->clEnqueueNDRangeKernel = enqueue;
    table->clEnqueueTask = enqueue_task;
    table->clGetExtensionFunctionAddressForPlatform = find_extension;
}
