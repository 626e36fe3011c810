// Describes a device as `clinfo --json` would, as far as kcheck reads that.
#include "recorder/opencl/layer.h"

#include <CL/cl_ext.h>

#define NAMED(query)                                                                               \
    { query, #query }

typedef struct {
    cl_device_info query;
    const char *name;
} Query;

static const Query texts[] = {
    NAMED(CL_DEVICE_NAME),       NAMED(CL_DEVICE_VENDOR),           NAMED(CL_DEVICE_VERSION),
    NAMED(CL_DRIVER_VERSION),    NAMED(CL_DEVICE_OPENCL_C_VERSION), NAMED(CL_DEVICE_PROFILE),
    NAMED(CL_DEVICE_EXTENSIONS),
};

static const Query numbers[] = {
    NAMED(CL_DEVICE_LOCAL_MEM_SIZE),
    NAMED(CL_DEVICE_MAX_WORK_GROUP_SIZE),
    NAMED(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
    NAMED(CL_DEVICE_MAX_CONSTANT_ARGS),
    NAMED(CL_DEVICE_MAX_PARAMETER_SIZE),
    NAMED(CL_DEVICE_MAX_READ_IMAGE_ARGS),
    NAMED(CL_DEVICE_MAX_WRITE_IMAGE_ARGS),
    NAMED(CL_DEVICE_IMAGE_SUPPORT),
    NAMED(CL_DEVICE_WARP_SIZE_NV),
    NAMED(CL_DEVICE_WAVEFRONT_WIDTH_AMD),
};

static const Query named_versions[] = {NAMED(CL_DEVICE_OPENCL_C_FEATURES),
                                       NAMED(CL_DEVICE_OPENCL_C_ALL_VERSIONS)};

static const Query lists[] = {NAMED(CL_DEVICE_MAX_WORK_ITEM_SIZES),
                              NAMED(CL_DEVICE_SUB_GROUP_SIZES_INTEL)};

// The answer with zeros after it, or NULL.
static void *ask(cl_device_id device, cl_device_info query, size_t *size) {
    if (driver->clGetDeviceInfo(device, query, 0, NULL, size) != CL_SUCCESS)
        return NULL;
    void *answer = g_malloc0(*size + sizeof(uint64_t));
    driver->clGetDeviceInfo(device, query, *size, answer, NULL);
    return answer;
}

static json_t *describe(cl_device_id device) {
    json_t *report = json_object();
    size_t size = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *text = ask(device, texts[i].query, &size);
        json_object_set_new(report, texts[i].name, json_text(text ?: ""));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        g_autofree uint64_t *number = ask(device, numbers[i].query, &size);
        if (number)
            json_object_set_new(report, numbers[i].name,
                                json_integer((json_int_t)MIN(*number, INT64_MAX)));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(named_versions); i++) {
        g_autofree cl_name_version *names = ask(device, named_versions[i].query, &size);
        json_t *object = names ? json_object() : NULL;
        for (size_t n = 0; names && n < size / sizeof *names; n++)
            json_object_set_new(object, names[n].name, json_integer(names[n].version));
        json_object_set_new(report, named_versions[i].name, object);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree size_t *sizes = ask(device, lists[i].query, &size);
        json_t *list = sizes ? json_array() : NULL;
        for (size_t n = 0; sizes && n < size / sizeof *sizes; n++)
            json_array_append_new(list, json_integer((json_int_t)sizes[n]));
        json_object_set_new(report, lists[i].name, list);
    }
    return json_pack("{s:{s:[], s:[{s:[o]}]}}", "report", "platforms", "devices", "online", report);
}

SpoolId device_id(cl_device_id device) {
    static GHashTable *ids;
    g_mutex_lock(&tables_lock);
    ids = ids ?: g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const SpoolId *known = g_hash_table_lookup(ids, device);
    SpoolId id = known ? *known : (SpoolId){0};
    g_mutex_unlock(&tables_lock);
    if (known)
        return id;
    id = spool_named_event("device", describe(device));
    HOLD_TABLES();
    g_hash_table_insert(ids, device, g_memdup2(&id, sizeof id));
    return id;
}
