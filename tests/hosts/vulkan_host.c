// Dispatches one shader, and prints the start of its first buffer.
//
//   vulkan_host MODULE WAY GROUPS WORD...
//
// WAY is how descriptors are set: update, template, push or dynamic; or indirect, for an update and
// an indirect dispatch. The words are, in the order of the bindings or push constants:
//   ramp=N  N floats, 0, 1, 2...     unset=N  N floats that the host never writes
//   same=B  the buffer of binding B  uniform=V  a uniform block with that integer
//   int=V   a push constant          address=N  a push constant that points to N floats of a ramp
//   spec=V  constant 0
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define MUST(call) must((call), #call)

enum {
    MOST = 8,
    LEAD = 256, // bytes before each range, so that offsets matter
};

typedef struct {
    VkBuffer handle;
    void *range;
} Buffer;

typedef struct {
    const char *way;
    VkDescriptorSetLayoutBinding bindings[MOST];
    VkDescriptorBufferInfo ranges[MOST];
    uint32_t binding_count, pushed[4 * MOST], pushed_count, constant;
    bool has_constant;
    const float *shown;
} Job;

static VkPhysicalDevice physical;
static VkDevice device;

static void must(VkResult result, const char *call) {
    if (result != VK_SUCCESS) {
        fprintf(stderr, "%s: error %d\n", call, result);
        exit(3);
    }
}

static bool is(const Job *job, const char *way) {
    return strcmp(job->way, way) == 0;
}

static void open_device(void) {
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstance instance;
    MUST(vkCreateInstance(&(VkInstanceCreateInfo){.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                  .pApplicationInfo = &application},
                          NULL, &instance));
    uint32_t count = 1;
    vkEnumeratePhysicalDevices(instance, &count, &physical);
    must(count == 1 ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED, "finding a device");
    VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .bufferDeviceAddress = true};
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames =
                                   (const char *[]){VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME}};
    MUST(vkCreateDevice(physical, &info, NULL, &device));
}

// There is room after the range too, so that a planted overrun harms nothing.
static Buffer make_buffer(VkDeviceSize size, VkBufferUsageFlags usage) {
    Buffer buffer;
    MUST(vkCreateBuffer(device,
                        &(VkBufferCreateInfo){.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                              .size = LEAD + size,
                                              .usage = usage},
                        NULL, &buffer.handle));
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
    vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
    uint32_t kind = 0;
    while (!(needs.memoryTypeBits >> kind & 1) ||
           !(kinds.memoryTypes[kind].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        kind++;
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkDeviceMemory memory;
    MUST(vkAllocateMemory(device,
                          &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags,
                                                  needs.size + BUFSIZ, kind},
                          NULL, &memory));
    MUST(vkBindBufferMemory(device, buffer.handle, memory, 0));
    MUST(vkMapMemory(device, memory, LEAD, size, 0, &buffer.range));
    return buffer;
}

static Buffer make_floats(uint32_t count, bool is_set, VkBufferUsageFlags usage) {
    Buffer buffer = make_buffer(count * sizeof(float), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | usage);
    for (uint32_t i = 0; is_set && i < count; i++)
        ((float *)buffer.range)[i] = (float)i;
    return buffer;
}

static void bind(Job *job, VkBuffer buffer, VkDeviceSize size, VkDescriptorType type) {
    uint32_t index = job->binding_count++;
    if (is(job, "dynamic"))
        type += VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC - VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    job->bindings[index] =
        (VkDescriptorSetLayoutBinding){index, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    job->ranges[index] = (VkDescriptorBufferInfo){buffer, is(job, "dynamic") ? 0 : LEAD, size};
}

static void push_address(Job *job, uint32_t count) {
    Buffer buffer = make_floats(count, true, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    uint64_t address =
        LEAD + vkGetBufferDeviceAddress(
                   device, &(VkBufferDeviceAddressInfo){
                               VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer.handle});
    memcpy(job->pushed + job->pushed_count, &address, sizeof address);
    job->pushed_count += 2;
}

static void read_word(Job *job, char *word) {
    const char *name = strsep(&word, "=");
    uint32_t value = (uint32_t)strtoul(word ?: "0", NULL, 10);
    if (strcmp(name, "ramp") == 0 || strcmp(name, "unset") == 0) {
        Buffer buffer = make_floats(value, *name == 'r', 0);
        job->shown = job->shown ?: buffer.range;
        bind(job, buffer.handle, value * sizeof(float), VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    } else if (strcmp(name, "same") == 0) {
        bind(job, job->ranges[value].buffer, job->ranges[value].range,
             VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    } else if (strcmp(name, "uniform") == 0) {
        Buffer buffer = make_buffer(sizeof value, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
        memcpy(buffer.range, &value, sizeof value);
        bind(job, buffer.handle, sizeof value, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
    } else if (strcmp(name, "address") == 0) {
        push_address(job, value);
    } else if (strcmp(name, "spec") == 0) {
        job->has_constant = true;
        job->constant = value;
    } else {
        job->pushed[job->pushed_count++] = value;
    }
}

static VkPipeline make_pipeline(const Job *job, const char *path, VkPipelineLayout layout) {
    static uint32_t words[1 << 18];
    FILE *file = fopen(path, "rb");
    must(file ? VK_SUCCESS : VK_ERROR_UNKNOWN, path);
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = fread(words, 1, sizeof words, file),
                                     .pCode = words};
    fclose(file);
    VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){0, 0, sizeof job->constant},
                                      sizeof job->constant, &job->constant};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .layout = layout,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main",
                  .pSpecializationInfo = job->has_constant ? &constants : NULL}};
    VkPipeline pipeline;
    MUST(vkCreateShaderModule(device, &code, NULL, &info.stage.module));
    MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(device, info.stage.module, NULL);
    return pipeline;
}

static void update_by_template(const Job *job, VkDescriptorSetLayout layout, VkDescriptorSet set) {
    VkDescriptorUpdateTemplateEntry entries[MOST];
    for (uint32_t i = 0; i < job->binding_count; i++)
        entries[i] = (VkDescriptorUpdateTemplateEntry){
            i, 0, 1, job->bindings[i].descriptorType, i * sizeof *job->ranges, 0};
    VkDescriptorUpdateTemplateCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = job->binding_count,
        .pDescriptorUpdateEntries = entries,
        .descriptorSetLayout = layout};
    VkDescriptorUpdateTemplate template;
    MUST(vkCreateDescriptorUpdateTemplate(device, &info, NULL, &template));
    vkUpdateDescriptorSetWithTemplate(device, set, template, job->ranges);
}

static VkDescriptorSet make_set(const Job *job, VkDescriptorSetLayout layout) {
    VkDescriptorPoolSize sizes[MOST];
    for (uint32_t i = 0; i < job->binding_count; i++)
        sizes[i] = (VkDescriptorPoolSize){job->bindings[i].descriptorType, 1};
    VkDescriptorPool pool;
    VkDescriptorSet set;
    MUST(vkCreateDescriptorPool(
        device,
        &(VkDescriptorPoolCreateInfo){VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1,
                                      job->binding_count, sizes},
        NULL, &pool));
    MUST(vkAllocateDescriptorSets(
        device,
        &(VkDescriptorSetAllocateInfo){VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool,
                                       1, &layout},
        &set));
    return set;
}

static void set_descriptors(const Job *job, VkCommandBuffer commands,
                            VkDescriptorSetLayout set_layout, VkPipelineLayout layout) {
    VkDescriptorSet set = is(job, "push") ? VK_NULL_HANDLE : make_set(job, set_layout);
    VkWriteDescriptorSet writes[MOST];
    uint32_t offsets[MOST];
    for (uint32_t i = 0; i < job->binding_count; i++) {
        offsets[i] = LEAD;
        writes[i] = (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = set,
                                           .dstBinding = i,
                                           .descriptorCount = 1,
                                           .descriptorType = job->bindings[i].descriptorType,
                                           .pBufferInfo = &job->ranges[i]};
    }
    PFN_vkCmdPushDescriptorSetKHR push =
        (PFN_vkCmdPushDescriptorSetKHR)vkGetDeviceProcAddr(device, "vkCmdPushDescriptorSetKHR");
    if (is(job, "push"))
        push(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, job->binding_count, writes);
    else if (is(job, "template"))
        update_by_template(job, set_layout, set);
    else
        vkUpdateDescriptorSets(device, job->binding_count, writes, 0, NULL);
    if (set)
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set,
                                is(job, "dynamic") ? job->binding_count : 0, offsets);
}

static void record(const Job *job, VkCommandBuffer commands, const char *module, uint32_t groups) {
    VkDescriptorSetLayoutCreateInfo set_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
        is(job, "push") ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0,
        job->binding_count, job->bindings};
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                 job->pushed_count * sizeof *job->pushed};
    MUST(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set_layout));
    MUST(vkCreatePipelineLayout(
        device,
        &(VkPipelineLayoutCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1,
                                      &set_layout, range.size > 0, &range},
        NULL, &layout));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, make_pipeline(job, module, layout));
    set_descriptors(job, commands, set_layout, layout);
    if (range.size > 0)
        vkCmdPushConstants(commands, layout, range.stageFlags, 0, range.size, job->pushed);
    if (is(job, "indirect")) {
        Buffer counts =
            make_buffer(sizeof(VkDispatchIndirectCommand), VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
        *(VkDispatchIndirectCommand *)counts.range = (VkDispatchIndirectCommand){groups, 1, 1};
        vkCmdDispatchIndirect(commands, counts.handle, LEAD);
    } else {
        vkCmdDispatch(commands, groups, 1, 1);
    }
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &to_host, 0, NULL, 0, NULL);
}

int main(int argc, char **argv) {
    must(argc > 4 && argc <= 4 + MOST ? VK_SUCCESS : VK_ERROR_UNKNOWN, "reading the arguments");
    open_device();
    Job job = {.way = argv[2]};
    for (int i = 4; i < argc; i++)
        read_word(&job, argv[i]);
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkQueue queue;
    MUST(vkCreateCommandPool(
        device, &(VkCommandPoolCreateInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO},
        NULL, &pool));
    MUST(vkAllocateCommandBuffers(
        device,
        &(VkCommandBufferAllocateInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool,
                                       VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1},
        &commands));
    MUST(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){
                                            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    record(&job, commands, argv[1], (uint32_t)strtoul(argv[3], NULL, 10));
    MUST(vkEndCommandBuffer(commands));
    vkGetDeviceQueue(device, 0, 0, &queue);
    MUST(vkQueueSubmit(queue, 1,
                       &(VkSubmitInfo){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                       .commandBufferCount = 1,
                                       .pCommandBuffers = &commands},
                       VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(queue));
    if (job.shown)
        printf("%g %g\n", job.shown[0], job.shown[1]);
    return 0;
}
