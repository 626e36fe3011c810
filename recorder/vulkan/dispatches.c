// Turns what is bound when a dispatch is recorded into a launch.
#include "recorder/vulkan/layer.h"

#include <string.h>

static void given_clear(void *given) {
    g_bytes_unref(((Given *)given)->bytes);
}

static void dispatch_clear(void *data) {
    Dispatch *dispatch = data;
    pipeline_release(dispatch->pipeline);
    g_array_unref(dispatch->given);
    g_array_unref(dispatch->origins);
    g_clear_pointer(&dispatch->staging, staging_release);
}

void dispatch_release(void *dispatch) {
    g_rc_box_release_full(dispatch, dispatch_clear);
}

static void add(Dispatch *dispatch, Given given, Origin origin) {
    if (dispatch->given->len >= RECORDING_MAX_ARGUMENTS) {
        spool_unfollowed("descriptors past the first %d of a dispatch", RECORDING_MAX_ARGUMENTS);
        g_bytes_unref(given.bytes);
        return;
    }
    given.parameter = -1;
    g_array_append_val(dispatch->given, given);
    g_array_append_val(dispatch->origins, origin);
}

static void describe_range(Device *device, VkDescriptorBufferInfo range, uint32_t shift,
                           Given *given, Origin *origin) {
    const Buffer *buffer = FIND(device, BUFFERS, range.buffer);
    const Memory *memory = buffer ? FIND(device, MEMORIES, buffer->memory) : NULL;
    given->kind = !range.buffer ? GIVEN_NULL : memory ? GIVEN_BUFFER : GIVEN_UNKNOWN;
    if (!memory)
        return;
    // A range past the buffer's end is the host's fault, and what lies there is not the buffer's.
    VkDeviceSize start = MIN(range.offset + shift, buffer->size);
    given->size = MIN(range.range, buffer->size - start);
    given->allocation = memory->serial;
    given->offset = buffer->offset + start;
    origin->buffer = range.buffer;
    origin->offset = start;
    origin->is_read_by_host = origin->is_block && buffer->only_host_writes && memory->mapped;
}

static void describe_view(Device *device, const Descriptor *descriptor, Given *given,
                          Origin *origin) {
    bool of_buffer = descriptor->type >= VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    const View *view = of_buffer ? FIND(device, VIEWS, descriptor->texels)
                                 : FIND(device, VIEWS, descriptor->image.imageView);
    if (!view ||
        !(of_buffer ? FIND(device, BUFFERS, view->buffer) : FIND(device, IMAGES, view->image)))
        return;
    *given = view->given;
    if (view->can_be_copied)
        *origin =
            (Origin){.buffer = view->buffer,
                     .offset = view->offset,
                     .image = view->image,
                     .layout = descriptor->image.imageLayout,
                     .layers = view->layers,
                     .is_writable = descriptor->type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ||
                                    descriptor->type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER};
}

static void add_descriptor(const Commands *commands, Dispatch *dispatch, Slot slot,
                           const Binding *binding, uint32_t element, const Descriptor *descriptor) {
    Device *device = commands->device;
    VkDescriptorType type = descriptor->type;
    const GArray *shifts = commands->dynamic_offsets[slot.set];
    Given given = {.kind = type == VK_DESCRIPTOR_TYPE_SAMPLER ? GIVEN_SAMPLER : GIVEN_UNKNOWN};
    Origin origin = {0};
    if (type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER &&
        type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC) {
        bool is_shifted = type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC && shifts &&
                          binding->first_dynamic + element < shifts->len;
        origin.is_block = type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ||
                          type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
        origin.is_writable = !origin.is_block;
        describe_range(
            device, descriptor->buffer,
            is_shifted ? g_array_index(shifts, uint32_t, binding->first_dynamic + element) : 0,
            &given, &origin);
        origin.is_block &= given.size <= RECORDING_MAX_BLOCK;
    } else if (type != VK_DESCRIPTOR_TYPE_SAMPLER &&
               type <= VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) {
        describe_view(device, descriptor, &given, &origin);
    }
    const Sampler *sampler =
        type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
            ? FIND(device, SAMPLERS,
                   binding->samplers ? binding->samplers[element] : descriptor->image.sampler)
            : NULL;
    if (sampler) {
        given.sampling = sampler->sampling;
        given.is_inexact |= sampler->is_inexact;
    }
    if (given.kind == GIVEN_UNKNOWN)
        spool_unfollowed("the descriptor at set %u, binding %u: a sparse, planar or presented "
                         "resource, or one that is gone",
                         slot.set, slot.binding);
    given.set = (int32_t)slot.set;
    given.binding = (int32_t)slot.binding;
    given.element = element;
    add(dispatch, given, origin);
}

static void add_slot(const Commands *commands, Dispatch *dispatch, Slot slot) {
    const Set *set = slot.set < MAX_SETS ? commands->sets[slot.set] : NULL;
    int index = set ? set_find_binding(set, slot.binding) : -1;
    const Binding *binding =
        index >= 0 ? &g_array_index(set->layout->bindings, Binding, index) : NULL;
    const GArray *content = binding ? set->contents[index] : NULL;
    if (binding && binding->type == VK_DESCRIPTOR_TYPE_SAMPLER && binding->samplers) {
        for (uint32_t i = 0; i < binding->count; i++)
            add_descriptor(commands, dispatch, slot, binding, i,
                           &(Descriptor){.type = binding->type});
    } else if (!content) {
        spool_unfollowed("the descriptor at set %u, binding %u, which had not been written when "
                         "its dispatch was recorded",
                         slot.set, slot.binding);
    } else if (binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
        add(dispatch,
            (Given){.kind = GIVEN_BUFFER,
                    .set = (int32_t)slot.set,
                    .binding = (int32_t)slot.binding,
                    .size = binding->count,
                    .bytes = g_bytes_new(content->data, content->len)},
            (Origin){0});
    } else {
        for (guint i = 0; i < content->len; i++)
            if (g_array_index(content, Descriptor, i).is_written)
                add_descriptor(commands, dispatch, slot, binding, i,
                               &g_array_index(content, Descriptor, i));
    }
}

static int compare_addresses(const void *a, const void *b) {
    VkDeviceAddress left = ((const Buffer *)a)->address, right = ((const Buffer *)b)->address;
    return (left > right) - (left < right);
}

static bool points_into(const GByteArray *constants, const Buffer *buffer) {
    for (size_t at = 0; at + sizeof(uint64_t) <= constants->len; at += sizeof(uint64_t)) {
        uint64_t value;
        memcpy(&value, constants->data + at, sizeof value);
        if (value - buffer->address < buffer->size)
            return true;
    }
    return false;
}

// Whatever is read from memory later may hold any address that the host has asked for.
static void add_addressed(const Commands *commands, Dispatch *dispatch) {
    bool reads_memory = spool_wants_data();
    for (guint i = 0; i < dispatch->origins->len; i++)
        reads_memory |= g_array_index(dispatch->origins, Origin, i).is_block;
    GList *buffers =
        g_list_sort(g_hash_table_get_values(commands->device->tables[BUFFERS]), compare_addresses);
    for (const GList *each = buffers; each; each = each->next) {
        const Buffer *buffer = each->data;
        if (!buffer->address || !(reads_memory || points_into(commands->constants, buffer)))
            continue;
        Given given = {.binding = -1, .address = buffer->address};
        Origin origin = {.is_writable = true};
        describe_range(commands->device, (VkDescriptorBufferInfo){buffer->handle, 0, VK_WHOLE_SIZE},
                       0, &given, &origin);
        if (given.kind == GIVEN_BUFFER)
            add(dispatch, given, origin);
    }
    g_list_free(buffers);
}

static bool needs_memory(const Dispatch *dispatch) {
    bool needs = dispatch->is_indirect || spool_wants_data();
    for (guint i = 0; i < dispatch->origins->len; i++)
        needs |= g_array_index(dispatch->origins, Origin, i).is_block;
    return needs;
}

// `counts` says where an indirect dispatch has its counts. NULL if there is nothing to record.
static Dispatch *begin_dispatch(Commands *commands, const uint32_t groups[3],
                                VkDescriptorBufferInfo counts) {
    if (!commands->pipeline)
        return NULL;
    Dispatch *dispatch = g_rc_box_new0(Dispatch);
    dispatch->pipeline = g_rc_box_acquire(commands->pipeline);
    dispatch->given =
        g_array_sized_new(false, false, sizeof(Given), commands->pipeline->slots->len + 1);
    g_array_set_clear_func(dispatch->given, given_clear);
    dispatch->origins =
        g_array_sized_new(false, false, sizeof(Origin), commands->pipeline->slots->len + 2);
    if (commands->constants->len > 0)
        add(dispatch,
            (Given){.kind = GIVEN_VALUE,
                    .binding = -1,
                    .bytes = g_bytes_new(commands->constants->data, commands->constants->len)},
            (Origin){0});
    for (guint i = 0; i < commands->pipeline->slots->len; i++)
        add_slot(commands, dispatch, g_array_index(commands->pipeline->slots, Slot, i));
    if (commands->pipeline->uses_addresses)
        add_addressed(commands, dispatch);
    dispatch->launch = commands->pipeline->launch;
    dispatch->launch.given = (Given *)dispatch->given->data;
    dispatch->launch.count = dispatch->given->len;
    for (unsigned d = 0; d < 3; d++)
        dispatch->launch.global[d] = groups[d];
    Origin of_counts = {.is_block = true};
    dispatch->is_indirect = counts.buffer != VK_NULL_HANDLE;
    describe_range(commands->device, counts, 0, &(Given){0}, &of_counts);
    of_counts.is_block = dispatch->is_indirect;
    g_array_append_val(dispatch->origins, of_counts);
    if (needs_memory(dispatch) ? !launch_may_read(&dispatch->launch)
                               : launch_was_seen(&dispatch->launch)) {
        dispatch_release(dispatch);
        return NULL;
    }
    g_ptr_array_add(commands->dispatches, dispatch);
    staging_copy_inputs(commands, dispatch);
    return dispatch;
}

void dispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z) {
    Device *device = device_of(handle);
    HOLD(device);
    Commands *commands = commands_of(device, handle);
    const Dispatch *begun =
        begin_dispatch(commands, (uint32_t[]){x, y, z}, (VkDescriptorBufferInfo){0});
    device->CmdDispatch(handle, x, y, z);
    staging_copy_results(commands, begun);
}

void dispatch_base(VkCommandBuffer handle, uint32_t base_x, uint32_t base_y, uint32_t base_z,
                   uint32_t x, uint32_t y, uint32_t z) {
    if ((base_x | base_y | base_z) == 0) {
        dispatch(handle, x, y, z);
        return;
    }
    spool_unfollowed("dispatches that start at another group than the first (vkCmdDispatchBase)");
    device_of(handle)->CmdDispatchBase(handle, base_x, base_y, base_z, x, y, z);
}

void dispatch_indirect(VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset) {
    Device *device = device_of(handle);
    HOLD(device);
    Commands *commands = commands_of(device, handle);
    const Dispatch *begun =
        begin_dispatch(commands, (uint32_t[3]){0},
                       (VkDescriptorBufferInfo){buffer, offset, sizeof(VkDispatchIndirectCommand)});
    device->CmdDispatchIndirect(handle, buffer, offset);
    staging_copy_results(commands, begun);
}
