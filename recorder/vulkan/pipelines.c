// Follows shader modules and compute pipelines.
#include "recorder/vulkan/layer.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum {
    HEADER_WORDS = 5,
};

VkResult create_module(VkDevice owner, const VkShaderModuleCreateInfo *info,
                       const VkAllocationCallbacks *allocator, VkShaderModule *handle) {
    Device *device = device_of(owner);
    VkResult result = device->CreateShaderModule(owner, info, allocator, handle);
    HOLD(device);
    if (result == VK_SUCCESS)
        ENTER(device, MODULES, *handle, g_bytes_new(info->pCode, info->codeSize));
    return result;
}

void destroy_module(VkDevice owner, VkShaderModule handle, const VkAllocationCallbacks *allocator) {
    Device *device = device_of(owner);
    HOLD(device);
    FORGET(device, MODULES, handle);
    device->DestroyShaderModule(owner, handle, allocator);
}

static int compare_slots(const void *a, const void *b) {
    const Slot *left = a, *right = b;
    return left->set != right->set
               ? (left->set > right->set) - (left->set < right->set)
               : (left->binding > right->binding) - (left->binding < right->binding);
}

// Looks at the words of an instruction that can be a pointer to a resource.
static void note_uses(const uint32_t *at, GHashTable *declared, GArray *used) {
    SpvOp op = *at & SpvOpCodeMask;
    uint32_t length = *at >> SpvWordCountShift;
    uint32_t first = op == SpvOpStore || op == SpvOpCopyMemory || op == SpvOpAtomicStore ? 1 : 3;
    bool passes_pointers = op == SpvOpFunctionCall || op == SpvOpSelect || op == SpvOpPhi;
    uint32_t end = passes_pointers ? length : MIN(length, op == SpvOpCopyMemory ? 3 : first + 1);
    for (uint32_t word = first; word < end && op != SpvOpLine && op != SpvOpLoopMerge; word++) {
        const Slot *slot = g_hash_table_lookup(declared, GUINT_TO_POINTER(at[word]));
        if (slot && !g_array_binary_search(used, slot, compare_slots, NULL)) {
            g_array_append_val(used, *slot);
            g_array_sort(used, compare_slots);
        }
    }
}

// A descriptor that the code never uses need not be valid, and so must not be touched.
static void study(Pipeline *pipeline, GBytes *code) {
    size_t size = 0;
    const uint32_t *words = g_bytes_get_data(code, &size), *end = words + size / sizeof *words;
    g_autoptr(GHashTable) declared = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    bool in_function = false;
    uint32_t length = 0;
    for (const uint32_t *at = words + HEADER_WORDS;
         at < end && (length = *at >> SpvWordCountShift) > 0 && length <= end - at; at += length) {
        SpvOp op = *at & SpvOpCodeMask;
        in_function |= op == SpvOpFunction;
        pipeline->uses_addresses |= op == SpvOpCapability && length == 2 &&
                                    at[1] == SpvCapabilityPhysicalStorageBufferAddresses;
        if (in_function)
            note_uses(at, declared, pipeline->slots);
        if (op != SpvOpDecorate || length != 4 ||
            (at[2] != SpvDecorationBinding && at[2] != SpvDecorationDescriptorSet))
            continue;
        if (!g_hash_table_contains(declared, GUINT_TO_POINTER(at[1])))
            g_hash_table_insert(declared, GUINT_TO_POINTER(at[1]), g_new0(Slot, 1));
        Slot *slot = g_hash_table_lookup(declared, GUINT_TO_POINTER(at[1]));
        *(at[2] == SpvDecorationBinding ? &slot->binding : &slot->set) = at[3];
    }
}

static json_t *describe_stage(const Device *device, const VkPipelineShaderStageCreateInfo *stage) {
    const VkSpecializationInfo *given = stage->pSpecializationInfo;
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required = find_in_chain(
        stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    json_t *fields = json_object();
    json_auto_t *constants = json_object();
    for (uint32_t i = 0; given && i < given->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &given->pMapEntries[i];
        g_autofree char *id = g_strdup_printf("%u", entry->constantID);
        if (entry->size <= sizeof(uint64_t) && entry->offset + entry->size <= given->dataSize)
            json_object_set_new(constants, id,
                                json_hex((const char *)given->pData + entry->offset, entry->size));
    }
    if (json_object_size(constants) > 0)
        json_object_set(fields, "constants", constants);
    if (required || device->subgroup_size)
        json_object_set_new(
            fields, "subgroup_size",
            json_integer(required ? required->requiredSubgroupSize : device->subgroup_size));
    if (device->is_robust)
        json_object_set_new(fields, "robust", json_true());
    return fields;
}

static void pipeline_clear(void *data) {
    Pipeline *pipeline = data;
    g_free((char *)pipeline->launch.kernel);
    json_decref(pipeline->launch.pipeline);
    g_array_unref(pipeline->slots);
}

void pipeline_release(void *pipeline) {
    g_rc_box_release_full(pipeline, pipeline_clear);
}

static Pipeline *describe(Device *device, const VkPipelineShaderStageCreateInfo *stage) {
    const VkShaderModuleCreateInfo *inline_code =
        find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    GBytes *known = FIND(device, MODULES, stage->module);
    g_autoptr(GBytes) code = known         ? g_bytes_ref(known)
                             : inline_code ? g_bytes_new(inline_code->pCode, inline_code->codeSize)
                                           : NULL;
    if (!code) {
        spool_unfollowed("pipelines that came from a cache or a binary, without their SPIR-V");
        return NULL;
    }
    Pipeline *pipeline = g_rc_box_new0(Pipeline);
    Launch *launch = &pipeline->launch;
    SpoolId spirv = spool_bytes(g_bytes_get_data(code, NULL), g_bytes_get_size(code));
    launch->program = spool_named_event(
        "program", json_pack("{s:s, s:[{s:s}]}", "api", "vulkan", "units", "spirv", spirv.text));
    launch->device = device->id;
    launch->kernel = g_strdup(stage->pName);
    launch->pipeline = describe_stage(device, stage);
    spool_event("built", json_pack("{s:s, s:s}", "program", launch->program.text, "device",
                                   device->id.text));
    char *fields = json_dumps(launch->pipeline, JSON_COMPACT);
    g_autofree char *key =
        g_strjoin(" ", launch->program.text, device->id.text, launch->kernel, fields, NULL);
    free(fields);
    launch->pipeline_key = hash_bytes(0, key, strlen(key));
    pipeline->slots = g_array_new(false, false, sizeof(Slot));
    study(pipeline, code);
    return pipeline;
}

VkResult create_pipelines(VkDevice owner, VkPipelineCache cache, uint32_t count,
                          const VkComputePipelineCreateInfo *infos,
                          const VkAllocationCallbacks *allocator, VkPipeline *handles) {
    Device *device = device_of(owner);
    VkResult result =
        device->CreateComputePipelines(owner, cache, count, infos, allocator, handles);
    HOLD(device);
    for (uint32_t i = 0; i < count && result >= VK_SUCCESS; i++) {
        Pipeline *pipeline = handles[i] ? describe(device, &infos[i].stage) : NULL;
        if (pipeline)
            ENTER(device, PIPELINES, handles[i], pipeline);
    }
    return result;
}

void destroy_pipeline(VkDevice owner, VkPipeline handle, const VkAllocationCallbacks *allocator) {
    Device *device = device_of(owner);
    HOLD(device);
    FORGET(device, PIPELINES, handle);
    device->DestroyPipeline(owner, handle, allocator);
}
