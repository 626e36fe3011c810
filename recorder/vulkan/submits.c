// Records dispatches when they are submitted, and again with their contents once they are done.
#include "recorder/vulkan/layer.h"

#include <string.h>

static void take_counts(Dispatch *dispatch, const void *bytes) {
    uint32_t counts[3];
    memcpy(counts, bytes, sizeof counts);
    for (unsigned d = 0; d < 3; d++)
        dispatch->launch.global[d] = counts[d];
}

static bool has_work(const Launch *launch) {
    return launch->global[0] && launch->global[1] && launch->global[2];
}

static void take_copies(Dispatch *dispatch) {
    for (guint i = 0; i < dispatch->origins->len; i++) {
        const Origin *origin = &g_array_index(dispatch->origins, Origin, i);
        Given *given = dispatch->launch.given + i;
        if (!origin->before)
            continue;
        if (i == dispatch->launch.count) {
            take_counts(dispatch, origin->before);
        } else if (origin->is_block) {
            g_bytes_unref(given->bytes);
            given->bytes = g_bytes_new(origin->before, given->size);
        } else {
            bool fits = spool_has_room(given->size);
            given->before = fits ? spool_content(origin->before, given->size) : (SpoolId){0};
            given->after =
                fits && origin->after ? spool_content(origin->after, given->size) : (SpoolId){0};
        }
    }
}

void collect_finished(Device *device) {
    HOLD(device);
    guint kept = 0;
    for (guint i = 0; i < device->running->len; i++) {
        Dispatch *dispatch = device->running->pdata[i];
        if (!*dispatch->is_done) {
            device->running->pdata[i] = device->running->pdata[kept];
            device->running->pdata[kept++] = dispatch;
            continue;
        }
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        take_copies(dispatch);
        bool is_new = has_work(&dispatch->launch) && launch_is_new(&dispatch->launch);
        if (is_new || dispatch->ticket)
            launch_write(&dispatch->launch, dispatch->ticket);
        dispatch->ticket = 0;
    }
    g_ptr_array_set_size(device->running, (gint)kept);
}

static void read_from_host(Device *device, Dispatch *dispatch) {
    for (guint i = 0; i < dispatch->origins->len; i++) {
        const Origin *origin = &g_array_index(dispatch->origins, Origin, i);
        bool is_counts = i == dispatch->launch.count;
        if (!origin->is_read_by_host)
            continue;
        g_autoptr(GBytes) bytes = buffer_read(device, origin->buffer, origin->offset,
                                              is_counts ? sizeof(VkDispatchIndirectCommand)
                                                        : dispatch->launch.given[i].size);
        if (bytes && is_counts) {
            take_counts(dispatch, g_bytes_get_data(bytes, NULL));
        } else if (bytes) {
            g_bytes_unref(dispatch->launch.given[i].bytes);
            dispatch->launch.given[i].bytes = g_steal_pointer(&bytes);
        }
    }
}

// What is known is written at once, since this very dispatch may bring the host down.
static void start(Device *device, Dispatch *dispatch) {
    read_from_host(device, dispatch);
    if (!dispatch->is_done) {
        if (has_work(&dispatch->launch) && launch_is_new(&dispatch->launch))
            launch_write(&dispatch->launch, 0);
        return;
    }
    if (g_ptr_array_find(device->running, dispatch, NULL) ||
        (dispatch->was_submitted && !launch_may_read(&dispatch->launch)))
        return;
    if (!dispatch->was_submitted && has_work(&dispatch->launch) &&
        !launch_was_seen(&dispatch->launch))
        dispatch->ticket = launch_write(&dispatch->launch, 0);
    dispatch->was_submitted = true;
    *dispatch->is_done = 0;
    g_ptr_array_add(device->running, g_rc_box_acquire(dispatch));
}

static void start_all(Device *device, VkCommandBuffer handle) {
    HOLD(device);
    const GPtrArray *dispatches = commands_of(device, handle)->dispatches;
    for (guint i = 0; i < dispatches->len; i++)
        start(device, dispatches->pdata[i]);
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence) {
    Device *device = device_of(queue);
    collect_finished(device);
    for (uint32_t b = 0; b < count; b++)
        for (uint32_t i = 0; i < batches[b].commandBufferCount; i++)
            start_all(device, batches[b].pCommandBuffers[i]);
    return device->QueueSubmit(queue, count, batches, fence);
}

VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence) {
    Device *device = device_of(queue);
    collect_finished(device);
    for (uint32_t b = 0; b < count; b++)
        for (uint32_t i = 0; i < batches[b].commandBufferInfoCount; i++)
            start_all(device, batches[b].pCommandBufferInfos[i].commandBuffer);
    return device->QueueSubmit2(queue, count, batches, fence);
}

static VkResult after_wait(const void *dispatchable, VkResult result) {
    collect_finished(device_of(dispatchable));
    return result;
}

VkResult wait_for_queue(VkQueue queue) {
    return after_wait(queue, device_of(queue)->QueueWaitIdle(queue));
}

VkResult wait_for_device(VkDevice device) {
    return after_wait(device, device_of(device)->DeviceWaitIdle(device));
}

VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                         uint64_t timeout) {
    return after_wait(device,
                      device_of(device)->WaitForFences(device, count, fences, all, timeout));
}

VkResult get_fence_status(VkDevice device, VkFence fence) {
    return after_wait(device, device_of(device)->GetFenceStatus(device, fence));
}

VkResult wait_for_semaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    return after_wait(device, device_of(device)->WaitSemaphores(device, info, timeout));
}
