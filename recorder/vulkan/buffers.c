// Follows device memory, and the buffers that lie in it.
#include "recorder/vulkan/layer.h"

// Memory that is imported, or has any other extension that is not known here, may hold data.
static bool is_fresh(const VkMemoryAllocateInfo *info) {
    static const VkStructureType harmless[] = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                               VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                               VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT,
                                               VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO};
    size_t links = 0;
    for (const VkBaseInStructure *link = info->pNext; link; link = link->pNext)
        links++;
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        links -= find_in_chain(info->pNext, harmless[i]) != NULL;
    return links == 0;
}

static void mark_unset(const Device *device, VkDeviceMemory handle, VkDeviceSize size) {
    void *bytes = NULL;
    if (device->MapMemory(device->handle, handle, 0, VK_WHOLE_SIZE, 0, &bytes) != VK_SUCCESS)
        return;
    fill_as_unset(bytes, size);
    VkMappedMemoryRange range = {
        .sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, .memory = handle, .size = VK_WHOLE_SIZE};
    device->FlushMappedMemoryRanges(device->handle, 1, &range);
    device->UnmapMemory(device->handle, handle);
}

VkResult allocate_memory(VkDevice owner, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *handle) {
    Device *device = device_of(owner);
    VkResult result = device->AllocateMemory(owner, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    VkMemoryPropertyFlags traits = device->memory.memoryTypes[info->memoryTypeIndex].propertyFlags;
    Memory memory = {.size = info->allocationSize,
                     .is_visible = traits & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT};
    if (spool_wants_data() && memory.is_visible && memory.size <= RECORDING_MAX_DATA &&
        is_fresh(info))
        mark_unset(device, *handle, memory.size);
    HOLD(device);
    memory.serial = ++device->last_serial;
    ENTER(device, MEMORIES, *handle, g_memdup2(&memory, sizeof memory));
    return result;
}

void free_memory(VkDevice owner, VkDeviceMemory handle, const VkAllocationCallbacks *allocator) {
    Device *device = device_of(owner);
    HOLD(device);
    FORGET(device, MEMORIES, handle);
    device->FreeMemory(owner, handle, allocator);
}

// The lock keeps these two from meeting the layer's own mapping.
VkResult map_memory(VkDevice owner, VkDeviceMemory handle, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void **bytes) {
    Device *device = device_of(owner);
    HOLD(device);
    VkResult result = device->MapMemory(owner, handle, offset, size, flags, bytes);
    Memory *memory = result == VK_SUCCESS ? FIND(device, MEMORIES, handle) : NULL;
    if (memory) {
        memory->mapped = *bytes;
        memory->mapped_offset = offset;
        memory->mapped_size = MIN(size, memory->size - offset);
    }
    return result;
}

void unmap_memory(VkDevice owner, VkDeviceMemory handle) {
    Device *device = device_of(owner);
    HOLD(device);
    Memory *memory = FIND(device, MEMORIES, handle);
    if (memory)
        memory->mapped = NULL;
    device->UnmapMemory(owner, handle);
}

GBytes *buffer_read(Device *device, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size) {
    const Buffer *buffer = FIND(device, BUFFERS, handle);
    const Memory *memory = buffer ? FIND(device, MEMORIES, buffer->memory) : NULL;
    if (!memory || !memory->mapped)
        return NULL;
    offset += buffer->offset - memory->mapped_offset;
    return offset <= memory->mapped_size && size <= memory->mapped_size - offset
               ? g_bytes_new(memory->mapped + offset, size)
               : NULL;
}

VkResult create_buffer(VkDevice owner, const VkBufferCreateInfo *info,
                       const VkAllocationCallbacks *allocator, VkBuffer *handle) {
    const VkBufferUsageFlags written =
        VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
        VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    Device *device = device_of(owner);
    VkBufferCreateInfo copyable = *info;
    if (spool_wants_data() ||
        info->usage & (VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT))
        copyable.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    VkResult result = device->CreateBuffer(owner, &copyable, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    Buffer buffer = {
        .handle = *handle, .size = info->size, .only_host_writes = !(info->usage & written)};
    HOLD(device);
    ENTER(device, BUFFERS, *handle, g_memdup2(&buffer, sizeof buffer));
    return result;
}

void destroy_buffer(VkDevice owner, VkBuffer handle, const VkAllocationCallbacks *allocator) {
    Device *device = device_of(owner);
    HOLD(device);
    FORGET(device, BUFFERS, handle);
    device->DestroyBuffer(owner, handle, allocator);
}

static void place(Device *device, VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset) {
    HOLD(device);
    Buffer *buffer = FIND(device, BUFFERS, handle);
    if (buffer) {
        buffer->memory = memory;
        buffer->offset = offset;
    }
}

VkResult bind_buffer(VkDevice owner, VkBuffer handle, VkDeviceMemory memory, VkDeviceSize offset) {
    place(device_of(owner), handle, memory, offset);
    return device_of(owner)->BindBufferMemory(owner, handle, memory, offset);
}

VkResult bind_buffers(VkDevice owner, uint32_t count, const VkBindBufferMemoryInfo *infos) {
    for (uint32_t i = 0; i < count; i++)
        place(device_of(owner), infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return device_of(owner)->BindBufferMemory2(owner, count, infos);
}

VkDeviceAddress get_address(VkDevice owner, const VkBufferDeviceAddressInfo *info) {
    Device *device = device_of(owner);
    VkDeviceAddress address = device->GetBufferDeviceAddress(owner, info);
    HOLD(device);
    Buffer *buffer = FIND(device, BUFFERS, info->buffer);
    if (buffer)
        buffer->address = address;
    return address;
}

VkResult create_buffer_view(VkDevice owner, const VkBufferViewCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkBufferView *handle) {
    Device *device = device_of(owner);
    VkResult result = device->CreateBufferView(owner, info, allocator, handle);
    HOLD(device);
    const Buffer *buffer = FIND(device, BUFFERS, info->buffer);
    if (result != VK_SUCCESS || !buffer)
        return result;
    View view = {.given = {.allocation = ++device->last_serial, .sides = {1, 1, 1, 1}},
                 .buffer = info->buffer,
                 .offset = info->offset,
                 .can_be_copied = true};
    unsigned texel = describe_format(info->format, &view.given);
    view.given.sides[0] = (uint32_t)(MIN(info->range, buffer->size - info->offset) / MAX(texel, 1));
    view.given.size = (uint64_t)view.given.sides[0] * texel;
    ENTER(device, VIEWS, *handle, g_memdup2(&view, sizeof view));
    return result;
}

void destroy_buffer_view(VkDevice owner, VkBufferView handle,
                         const VkAllocationCallbacks *allocator) {
    Device *device = device_of(owner);
    HOLD(device);
    FORGET(device, VIEWS, handle);
    device->DestroyBufferView(owner, handle, allocator);
}
