// What the Vulkan loader calls to put this layer before the driver.
#include "recorder/vulkan/layer.h"

#include <string.h>
#include <vulkan/vk_layer.h>

static GRWLock lock;
static GHashTable *owners; // an Instance or a Device, by the loader's table that its handles share

static void *owner_of(const void *dispatchable) {
    g_autoptr(GRWLockReaderLocker) held = g_rw_lock_reader_locker_new(&lock);
    return g_hash_table_lookup(owners, *(void *const *)dispatchable);
}

static void set_owner(const void *key, void *owner) {
    g_autoptr(GRWLockWriterLocker) held = g_rw_lock_writer_locker_new(&lock);
    owners = owners ?: g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(owners, (void *)key, owner);
}

Device *device_of(const void *dispatchable) {
    return owner_of(dispatchable);
}

const void *find_in_chain(const void *next, VkStructureType type) {
    const VkBaseInStructure *link = next;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

// The loader's structs for instances and devices begin alike.
static void *find_link(const void *next, VkStructureType type) {
    const VkLayerInstanceCreateInfo *link = find_in_chain(next, type);
    while (link && link->function != VK_LAYER_LINK_INFO)
        link = find_in_chain(link->pNext, type);
    return (void *)link;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *handle) {
    VkLayerInstanceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    if (!link || !spool_is_open())
        return VK_ERROR_INITIALIZATION_FAILED;
    Instance instance = {.find = link->u.pLayerInfo->pfnNextGetInstanceProcAddr,
                         .version =
                             info->pApplicationInfo ? info->pApplicationInfo->apiVersion : 0};
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result =
        ((PFN_vkCreateInstance)instance.find(NULL, "vkCreateInstance"))(info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    instance.handle = *handle;
    instance_find_queries(&instance);
    set_owner(*(void **)*handle, g_memdup2(&instance, sizeof instance));
    spool_event("layer", json_pack("{s:s}", "api", "Vulkan"));
    return result;
}

static PFN_vkVoidFunction find_call(PFN_vkGetDeviceProcAddr find, VkDevice device,
                                    const char *name) {
    g_autofree char *khr = g_strconcat(name, "KHR", NULL);
    g_autofree char *ext = g_strconcat(name, "EXT", NULL);
    return find(device, name) ?: find(device, khr) ?: find(device, ext);
}

static void name_unfollowed_extensions(const VkDeviceCreateInfo *info) {
    static const char *const unfollowed[] = {"VK_EXT_descriptor_buffer", "VK_EXT_shader_object",
                                             "VK_KHR_maintenance6",
                                             "VK_EXT_device_generated_commands", NULL};
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (g_strv_contains(unfollowed, info->ppEnabledExtensionNames[i]))
            spool_unfollowed("what is bound or dispatched through %s, if anything is",
                             info->ppEnabledExtensionNames[i]);
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *handle) {
    static const GDestroyNotify destructors[TABLE_COUNT] = {
        [MODULES] = (GDestroyNotify)g_bytes_unref,
        [PIPELINES] = pipeline_release,
        [SET_LAYOUTS] = set_layout_release,
        [PIPELINE_LAYOUTS] = pipeline_layout_free,
        [SETS] = set_release,
        [TEMPLATES] = template_free,
        [COMMANDS] = commands_free};
    VkLayerDeviceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const Instance *instance = owner_of(physical);
    if (!link || !instance)
        return VK_ERROR_INITIALIZATION_FAILED;
    PFN_vkGetDeviceProcAddr find = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(
        instance->handle, "vkCreateDevice");
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = create(physical, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    Device *device = g_new0(Device, 1);
    device->handle = *handle;
#define CALL(name) device->name = (PFN_vk##name)find_call(find, *handle, "vk" #name);
#define HOOK(name, ours) CALL(name)
#include "recorder/vulkan/calls.def"
#undef CALL
#undef HOOK
    device->GetDeviceProcAddr = find;
    g_rec_mutex_init(&device->lock);
    for (Table table = 0; table < TABLE_COUNT; table++)
        device->tables[table] =
            g_hash_table_new_full(NULL, NULL, NULL, destructors[table] ?: g_free);
    device->running = g_ptr_array_new_with_free_func(dispatch_release);
    device_describe(device, instance, physical, info);
    name_unfollowed_extensions(info);
    set_owner(*(void **)*handle, device);
    return result;
}

void destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator) {
    if (!handle)
        return;
    Device *device = device_of(handle);
    collect_finished(device);
    g_ptr_array_unref(device->running);
    for (Table table = 0; table < TABLE_COUNT; table++)
        g_hash_table_unref(device->tables[table]);
    g_rec_mutex_clear(&device->lock);
    PFN_vkDestroyDevice destroy = device->DestroyDevice;
    set_owner(*(void **)handle, NULL);
    destroy(handle, allocator);
}

static PFN_vkVoidFunction find_hook(const char *name) {
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } hooks[] = {
#define CALL(name)
#define HOOK(name, ours) {"vk" #name, (PFN_vkVoidFunction)(ours)},
#include "recorder/vulkan/calls.def"
#undef CALL
#undef HOOK
    };
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++) {
        const char *rest =
            g_str_has_prefix(name, hooks[i].name) ? name + strlen(hooks[i].name) : NULL;
        if (rest && (!*rest || g_str_equal(rest, "KHR") || g_str_equal(rest, "EXT")))
            return hooks[i].function;
    }
    return NULL;
}

// Only a function that the driver has may seem to exist.
static PFN_vkVoidFunction find_for_device(VkDevice handle, const char *name) {
    if (g_str_equal(name, "vkGetDeviceProcAddr"))
        return (PFN_vkVoidFunction)find_for_device;
    PFN_vkVoidFunction next = device_of(handle)->GetDeviceProcAddr(handle, name);
    return next ? find_hook(name) ?: next : NULL;
}

static PFN_vkVoidFunction find_for_instance(VkInstance handle, const char *name) {
    if (g_str_equal(name, "vkGetInstanceProcAddr"))
        return (PFN_vkVoidFunction)find_for_instance;
    if (g_str_equal(name, "vkCreateInstance"))
        return (PFN_vkVoidFunction)create_instance;
    if (g_str_equal(name, "vkCreateDevice"))
        return (PFN_vkVoidFunction)create_device;
    if (g_str_equal(name, "vkGetDeviceProcAddr"))
        return (PFN_vkVoidFunction)find_for_device;
    const Instance *instance = handle ? owner_of(handle) : NULL;
    return instance ? instance->find(handle, name) : NULL;
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct) {
    pVersionStruct->loaderLayerInterfaceVersion =
        MIN(pVersionStruct->loaderLayerInterfaceVersion, 2);
    pVersionStruct->pfnGetInstanceProcAddr = find_for_instance;
    pVersionStruct->pfnGetDeviceProcAddr = find_for_device;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
