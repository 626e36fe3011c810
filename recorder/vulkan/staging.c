// Has the device copy what a dispatch reads and writes to memory of the layer's own. A word that it
// sets afterwards says when the copies are there, so the layer never waits for the device.
#include "recorder/vulkan/layer.h"

#include "base/bytes.h"

enum {
    LEAST_STAGING = 256 << 10,
    COPY_ALIGNMENT = 16,
};

struct Staging {
    Device *device;
    VkBuffer buffer;
    VkDeviceMemory memory;
    char *bytes;
    VkDeviceSize size, used;
};

static void staging_clear(void *data) {
    const Staging *staging = data;
    staging->device->DestroyBuffer(staging->device->handle, staging->buffer, NULL);
    staging->device->FreeMemory(staging->device->handle, staging->memory, NULL);
}

void staging_release(void *staging) {
    g_rc_box_release_full(staging, staging_clear);
}

// Cached memory is far quicker to read.
static uint32_t choose_type(const Device *device, uint32_t allowed) {
    const VkMemoryPropertyFlags needed =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t best = UINT32_MAX;
    for (uint32_t i = 0; i < device->memory.memoryTypeCount; i++) {
        VkMemoryPropertyFlags traits = device->memory.memoryTypes[i].propertyFlags;
        if (!(allowed >> i & 1) || (traits & needed) != needed)
            continue;
        if (traits & VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
            return i;
        best = MIN(best, i);
    }
    return best;
}

static Staging *staging_new(Device *device, VkDeviceSize size) {
    Staging *staging = g_rc_box_new0(Staging);
    *staging = (Staging){.device = device, .size = size};
    VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                 .size = size,
                                 .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs = {0};
    if (device->CreateBuffer(device->handle, &buffer, NULL, &staging->buffer) == VK_SUCCESS)
        device->GetBufferMemoryRequirements(device->handle, staging->buffer, &needs);
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .allocationSize = needs.size,
                                   .memoryTypeIndex = choose_type(device, needs.memoryTypeBits)};
    if (memory.memoryTypeIndex != UINT32_MAX &&
        device->AllocateMemory(device->handle, &memory, NULL, &staging->memory) == VK_SUCCESS &&
        device->BindBufferMemory(device->handle, staging->buffer, staging->memory, 0) ==
            VK_SUCCESS &&
        device->MapMemory(device->handle, staging->memory, 0, size, 0, (void **)&staging->bytes) ==
            VK_SUCCESS)
        return staging;
    spool_unfollowed("contents for which the device had no memory left");
    staging_release(staging);
    return NULL;
}

void staging_restart(Commands *commands) {
    if (commands->staging)
        commands->staging->used = 0;
}

static char *take(Staging *staging, VkDeviceSize size) {
    char *start = staging->bytes + staging->used;
    staging->used += round_up(size, COPY_ALIGNMENT);
    return start;
}

// An image may change its layout at the same time.
static void order(const Commands *commands, const VkImageMemoryBarrier *change) {
    VkMemoryBarrier all = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                           .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                           .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT |
                                            VK_ACCESS_HOST_READ_BIT};
    commands->device->CmdPipelineBarrier(commands->handle, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT |
                                             VK_PIPELINE_STAGE_HOST_BIT,
                                         0, 1, &all, 0, NULL, change != NULL, change);
}

static void change_layout(const Commands *commands, const Origin *origin, VkImageLayout from,
                          VkImageLayout to) {
    const VkImageSubresourceLayers *layers = &origin->layers;
    VkImageMemoryBarrier change = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                   .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT,
                                   .oldLayout = from,
                                   .newLayout = to,
                                   .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .image = origin->image,
                                   .subresourceRange = {layers->aspectMask, layers->mipLevel, 1,
                                                        layers->baseArrayLayer,
                                                        layers->layerCount}};
    if (from != to)
        order(commands, &change);
}

static void copy(const Commands *commands, const Staging *staging, const Origin *origin,
                 const Given *given, VkDeviceSize size, const char *to) {
    const Device *device = commands->device;
    VkDeviceSize offset = (VkDeviceSize)(to - staging->bytes);
    if (!origin->image) {
        device->CmdCopyBuffer(commands->handle, origin->buffer, staging->buffer, 1,
                              &(VkBufferCopy){origin->offset, offset, size});
        return;
    }
    VkImageLayout layout = origin->layout == VK_IMAGE_LAYOUT_GENERAL
                               ? origin->layout
                               : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    VkBufferImageCopy region = {.bufferOffset = offset,
                                .imageSubresource = origin->layers,
                                .imageExtent = {given->sides[0], given->sides[1], given->sides[2]}};
    change_layout(commands, origin, origin->layout, layout);
    device->CmdCopyImageToBuffer(commands->handle, origin->image, layout, staging->buffer, 1,
                                 &region);
    change_layout(commands, origin, layout, origin->layout);
}

// 0 if the device need not copy it.
static VkDeviceSize size_to_copy(const Dispatch *dispatch, guint index) {
    const Origin *origin = &g_array_index(dispatch->origins, Origin, index);
    VkDeviceSize size = index < dispatch->launch.count ? dispatch->launch.given[index].size
                                                       : sizeof(VkDispatchIndirectCommand);
    if (origin->is_read_by_host || (!origin->buffer && !origin->image))
        return 0;
    return origin->is_block || (spool_wants_data() && spool_has_room(size)) ? size : 0;
}

static void mark_done(const Commands *commands, const Dispatch *dispatch) {
    order(commands, NULL);
    commands->device->CmdFillBuffer(
        commands->handle, dispatch->staging->buffer,
        (VkDeviceSize)((const char *)dispatch->is_done - dispatch->staging->bytes),
        sizeof(uint32_t), 1);
    order(commands, NULL);
}

void staging_copy_inputs(Commands *commands, Dispatch *dispatch) {
    VkDeviceSize needed = 0;
    for (guint i = 0; i < dispatch->origins->len; i++)
        needed += round_up(size_to_copy(dispatch, i), COPY_ALIGNMENT) *
                  (1 + g_array_index(dispatch->origins, Origin, i).is_writable);
    if (needed == 0)
        return;
    needed += COPY_ALIGNMENT;
    if (!commands->staging || commands->staging->size - commands->staging->used < needed) {
        g_clear_pointer(&commands->staging, staging_release);
        commands->staging = staging_new(commands->device, MAX(needed, LEAST_STAGING));
    }
    if (!commands->staging)
        return;
    Staging *staging = dispatch->staging = g_rc_box_acquire(commands->staging);
    dispatch->is_done = (uint32_t *)take(staging, sizeof(uint32_t));
    order(commands, NULL);
    for (guint i = 0; i < dispatch->origins->len; i++) {
        Origin *origin = &g_array_index(dispatch->origins, Origin, i);
        VkDeviceSize size = size_to_copy(dispatch, i);
        if (size == 0)
            continue;
        origin->before = take(staging, size);
        origin->after = origin->is_writable ? take(staging, size) : NULL;
        copy(commands, staging, origin, dispatch->launch.given + i, size, origin->before);
    }
    if (spool_wants_data())
        order(commands, NULL);
    else
        mark_done(commands, dispatch);
}

void staging_copy_results(Commands *commands, const Dispatch *dispatch) {
    if (!dispatch || !dispatch->staging || !spool_wants_data())
        return;
    order(commands, NULL);
    for (guint i = 0; i < dispatch->launch.count; i++) {
        const Origin *origin = &g_array_index(dispatch->origins, Origin, i);
        if (origin->after)
            copy(commands, dispatch->staging, origin, &dispatch->launch.given[i],
                 dispatch->launch.given[i].size, origin->after);
    }
    mark_done(commands, dispatch);
}
