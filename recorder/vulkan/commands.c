// Follows what a command buffer has bound for compute work.
#include "recorder/vulkan/layer.h"

#include <string.h>

Commands *commands_of(Device *device, VkCommandBuffer handle) {
    Commands *commands = FIND(device, COMMANDS, handle);
    if (commands)
        return commands;
    commands = g_new(Commands, 1);
    *commands = (Commands){.device = device,
                           .handle = handle,
                           .constants = g_byte_array_new(),
                           .dispatches = g_ptr_array_new_with_free_func(dispatch_release)};
    ENTER(device, COMMANDS, handle, commands);
    return commands;
}

static void forget_state(Commands *commands) {
    g_clear_pointer(&commands->pipeline, pipeline_release);
    for (unsigned i = 0; i < MAX_SETS; i++) {
        g_clear_pointer(&commands->sets[i], set_release);
        g_clear_pointer(&commands->dynamic_offsets[i], g_array_unref);
    }
    g_byte_array_set_size(commands->constants, 0);
    g_ptr_array_set_size(commands->dispatches, 0);
}

void commands_free(void *data) {
    Commands *commands = data;
    forget_state(commands);
    g_byte_array_unref(commands->constants);
    g_ptr_array_unref(commands->dispatches);
    g_clear_pointer(&commands->staging, staging_release);
    g_free(commands);
}

VkResult allocate_commands(VkDevice owner, const VkCommandBufferAllocateInfo *info,
                           VkCommandBuffer *handles) {
    Device *device = device_of(owner);
    VkResult result = device->AllocateCommandBuffers(owner, info, handles);
    HOLD(device);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++)
        commands_of(device, handles[i])->pool = info->commandPool;
    return result;
}

void free_commands(VkDevice owner, VkCommandPool pool, uint32_t count,
                   const VkCommandBuffer *handles) {
    Device *device = device_of(owner);
    HOLD(device);
    device->FreeCommandBuffers(owner, pool, count, handles);
    for (uint32_t i = 0; i < count; i++)
        FORGET(device, COMMANDS, handles[i]);
}

static gboolean is_in_pool(void *handle, void *commands, void *pool) {
    (void)handle;
    return KEY(((const Commands *)commands)->pool) == pool;
}

void destroy_pool(VkDevice owner, VkCommandPool pool, const VkAllocationCallbacks *allocator) {
    Device *device = device_of(owner);
    HOLD(device);
    device->DestroyCommandPool(owner, pool, allocator);
    g_hash_table_foreach_remove(device->tables[COMMANDS], is_in_pool, KEY(pool));
}

VkResult begin_commands(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info) {
    Device *device = device_of(handle);
    VkResult result = device->BeginCommandBuffer(handle, info);
    collect_finished(device);
    HOLD(device);
    forget_state(commands_of(device, handle));
    staging_restart(commands_of(device, handle));
    return result;
}

void bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline) {
    Device *device = device_of(handle);
    device->CmdBindPipeline(handle, point, pipeline);
    if (point != VK_PIPELINE_BIND_POINT_COMPUTE)
        return;
    HOLD(device);
    Commands *commands = commands_of(device, handle);
    Pipeline *known = FIND(device, PIPELINES, pipeline);
    g_clear_pointer(&commands->pipeline, pipeline_release);
    commands->pipeline = known ? g_rc_box_acquire(known) : NULL;
}

void bind_sets(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
               uint32_t first, uint32_t count, const VkDescriptorSet *sets, uint32_t offset_count,
               const uint32_t *offsets) {
    Device *device = device_of(handle);
    device->CmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count, offsets);
    if (point != VK_PIPELINE_BIND_POINT_COMPUTE)
        return;
    HOLD(device);
    Commands *commands = commands_of(device, handle);
    for (uint32_t at = first, used = 0; at < MIN(first + count, MAX_SETS); at++) {
        Set *set = FIND(device, SETS, sets[at - first]);
        g_clear_pointer(&commands->sets[at], set_release);
        g_clear_pointer(&commands->dynamic_offsets[at], g_array_unref);
        commands->sets[at] = set ? g_rc_box_acquire(set) : NULL;
        commands->is_pushed[at] = false;
        uint32_t own = set ? MIN(set->layout->dynamic_count, offset_count - used) : 0;
        if (own > 0)
            commands->dynamic_offsets[at] = g_array_append_vals(
                g_array_new(false, false, sizeof *offsets), offsets + used, own);
        used += own;
    }
}

void push_constants(VkCommandBuffer handle, VkPipelineLayout layout, VkShaderStageFlags stages,
                    uint32_t offset, uint32_t size, const void *values) {
    Device *device = device_of(handle);
    device->CmdPushConstants(handle, layout, stages, offset, size, values);
    if (!(stages & VK_SHADER_STAGE_COMPUTE_BIT) || (uint64_t)offset + size > MAX_PUSH_BYTES)
        return;
    HOLD(device);
    GByteArray *constants = commands_of(device, handle)->constants;
    guint known = constants->len;
    g_byte_array_set_size(constants, MAX(known, offset + size));
    memset(constants->data + known, 0, constants->len - known);
    memcpy(constants->data + offset, values, size);
}

// Pushed descriptors add to those that were pushed before.
static Set *pushed_set(Commands *commands, VkPipelineLayout handle, uint32_t number) {
    const PipelineLayout *layout = FIND(commands->device, PIPELINE_LAYOUTS, handle);
    if (!layout || number >= MAX_SETS || !layout->sets[number])
        return NULL;
    Set **set = &commands->sets[number];
    if (!*set || !commands->is_pushed[number] || (*set)->layout != layout->sets[number]) {
        g_clear_pointer(set, set_release);
        *set = set_new(layout->sets[number]);
    }
    commands->is_pushed[number] = true;
    return *set;
}

void push_set(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
              uint32_t number, uint32_t count, const VkWriteDescriptorSet *writes) {
    Device *device = device_of(handle);
    device->CmdPushDescriptorSetKHR(handle, point, layout, number, count, writes);
    HOLD(device);
    for (uint32_t i = 0; i < count && point == VK_PIPELINE_BIND_POINT_COMPUTE; i++)
        set_write(pushed_set(commands_of(device, handle), layout, number), &writes[i]);
}

void push_with_template(VkCommandBuffer handle, VkDescriptorUpdateTemplate template,
                        VkPipelineLayout layout, uint32_t number, const void *data) {
    Device *device = device_of(handle);
    device->CmdPushDescriptorSetWithTemplateKHR(handle, template, layout, number, data);
    HOLD(device);
    const Template *known = FIND(device, TEMPLATES, template);
    if (known && known->point == VK_PIPELINE_BIND_POINT_COMPUTE)
        set_write_template(pushed_set(commands_of(device, handle), layout, number), known, data);
}

void execute_commands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries) {
    Device *device = device_of(handle);
    device->CmdExecuteCommands(handle, count, secondaries);
    HOLD(device);
    for (uint32_t i = 0; i < count; i++) {
        const GPtrArray *dispatches = commands_of(device, secondaries[i])->dispatches;
        for (guint d = 0; d < dispatches->len; d++)
            g_ptr_array_add(commands_of(device, handle)->dispatches,
                            g_rc_box_acquire(dispatches->pdata[d]));
    }
}
