// The Vulkan layer's state, and the calls between its parts.
#ifndef KCHECK_RECORDER_VULKAN_LAYER_H
#define KCHECK_RECORDER_VULKAN_LAYER_H

#define VK_NO_PROTOTYPES
#include "recorder/launch.h"

#include <vulkan/vulkan.h>

enum {
    MAX_SETS = 32,
    MAX_PUSH_BYTES = 4096,
};

typedef enum {
    MEMORIES,
    BUFFERS,
    IMAGES,
    VIEWS, // of images and of buffers
    SAMPLERS,
    MODULES,
    PIPELINES,
    SET_LAYOUTS,
    PIPELINE_LAYOUTS,
    SETS,
    TEMPLATES,
    COMMANDS,
    TABLE_COUNT,
} Table;

typedef struct {
    VkDevice handle;
#define CALL(name) PFN_vk##name name;
#define HOOK(name, ours) CALL(name)
#include "recorder/vulkan/calls.def"
#undef CALL
#undef HOOK
    VkPhysicalDeviceMemoryProperties memory;
    SpoolId id;
    uint32_t subgroup_size; // or 0
    bool is_robust;
    GRecMutex lock; // for all below, and for all that the tables hold
    GHashTable *tables[TABLE_COUNT];
    GPtrArray *running; // Dispatch: those whose copies have yet to be read
    uint64_t last_serial;
} Device;

#define CALL(name)
#define HOOK(name, ours) typeof(*(PFN_vk##name)NULL) ours;
#include "recorder/vulkan/calls.def"
#undef CALL
#undef HOOK

// layer.c. Of a device, a queue or a command buffer.
Device *device_of(const void *dispatchable);
const void *find_in_chain(const void *next, VkStructureType type);
#define HOLD(device) g_autoptr(GRecMutexLocker) held = g_rec_mutex_locker_new(&(device)->lock)

#define KEY(handle) ((void *)(uintptr_t)(handle))
#define FIND(device, table, handle) g_hash_table_lookup((device)->tables[table], KEY(handle))
#define ENTER(device, table, handle, value)                                                        \
    g_hash_table_insert((device)->tables[table], KEY(handle), value)
#define FORGET(device, table, handle) g_hash_table_remove((device)->tables[table], KEY(handle))

// limits.c
typedef struct {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr find;
    uint32_t version;
    PFN_vkGetPhysicalDeviceProperties get_properties;
    PFN_vkGetPhysicalDeviceProperties2 get_more_properties;
    PFN_vkGetPhysicalDeviceFeatures get_features;
    PFN_vkGetPhysicalDeviceMemoryProperties get_memory;
} Instance;

void instance_find_queries(Instance *instance);
void device_describe(Device *device, const Instance *instance, VkPhysicalDevice physical,
                     const VkDeviceCreateInfo *info);

// buffers.c
typedef struct {
    uint64_t serial;
    VkDeviceSize size;
    bool is_visible; // to the host
    char *mapped;    // the host's own mapping, or NULL
    VkDeviceSize mapped_offset, mapped_size;
} Memory;

typedef struct {
    VkBuffer handle;
    VkDeviceSize size, offset;
    VkDeviceMemory memory;
    VkDeviceAddress address; // once the host has asked for it
    bool only_host_writes;
} Buffer;

// NULL if that memory is gone, or the host cannot see it.
GBytes *buffer_read(Device *device, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size);

// images.c
typedef struct {
    Given given;
    VkImage image; // or a null handle, for the view of a buffer
    VkImageSubresourceLayers layers;
    bool can_be_copied;
    VkBuffer buffer;
    VkDeviceSize offset;
} View;

typedef struct {
    Sampling sampling;
    bool is_inexact;
} Sampler;

// Sets the order and the type, and gives the bytes of a texel; 0 for a format that kcheck lacks.
unsigned describe_format(VkFormat format, Given *given);

// pipelines.c
typedef struct {
    uint32_t set, binding;
} Slot;

typedef struct {
    Launch launch; // with its program, device, kernel and pipeline
    GArray *slots; // that its code uses
    bool uses_addresses;
} Pipeline;

void pipeline_release(void *pipeline);

// descriptors.c
typedef struct {
    VkDescriptorType type;
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
    VkBufferView texels;
    bool is_written;
} Descriptor;

typedef struct {
    uint32_t number, count;
    VkDescriptorType type;
    uint32_t first_dynamic; // its place among the set's dynamic offsets
    VkSampler *samplers;    // immutable ones; or NULL
} Binding;

typedef struct {
    GArray *bindings; // in order
    uint32_t dynamic_count;
} SetLayout;

typedef struct {
    SetLayout *layout;
    GArray **contents; // per binding: Descriptor, or the bytes of an inline block; or NULL
} Set;

typedef struct {
    SetLayout *sets[MAX_SETS];
} PipelineLayout;

typedef struct {
    GArray *entries;
    VkPipelineBindPoint point;
} Template;

Set *set_new(SetLayout *layout);
void set_release(void *set);
void set_layout_release(void *layout);
void pipeline_layout_free(void *data);
void template_free(void *data);
void set_write(Set *set, const VkWriteDescriptorSet *write);
void set_write_template(Set *set, const Template *template, const void *data);
int set_find_binding(const Set *set, uint32_t number); // -1 if there is none

// commands.c
typedef struct Staging Staging;

typedef struct {
    Device *device;
    VkCommandBuffer handle;
    VkCommandPool pool;
    Pipeline *pipeline;
    Set *sets[MAX_SETS];
    bool is_pushed[MAX_SETS];
    GArray *dynamic_offsets[MAX_SETS];
    GByteArray *constants;
    GPtrArray *dispatches;
    Staging *staging; // the piece that copies go to now
} Commands;

Commands *commands_of(Device *device, VkCommandBuffer handle);
void commands_free(void *data);

// dispatches.c. Where an argument's content is to be had.
typedef struct {
    VkBuffer buffer;
    VkDeviceSize offset;
    VkImage image;
    VkImageLayout layout;
    VkImageSubresourceLayers layers;
    bool is_block, is_writable;
    bool is_read_by_host; // when it is submitted, so the device need copy nothing
    char *before, *after; // where the device copies it to; or NULL
} Origin;

typedef struct {
    Pipeline *pipeline;
    Launch launch;
    GArray *given;
    GArray *origins; // one for each, and a last for the counts of an indirect dispatch
    bool is_indirect, was_submitted;
    Staging *staging;
    volatile uint32_t *is_done; // the device sets it after its last copy; NULL if there is none
    uint64_t ticket;
} Dispatch;

void dispatch_release(void *dispatch);

// staging.c. Between the two, the host's own dispatch is recorded.
void staging_copy_inputs(Commands *commands, Dispatch *dispatch);
void staging_copy_results(Commands *commands, const Dispatch *dispatch);
void staging_restart(Commands *commands);
void staging_release(void *staging);

// submits.c. Records the dispatches that have finished.
void collect_finished(Device *device);

#endif
