// What the two readers of Vulkan's JSON share. Private to this folder.
#ifndef KCHECK_ANALYZER_TARGET_VULKAN_H
#define KCHECK_ANALYZER_TARGET_VULKAN_H

#include "analyzer/target/profile.h"

// What some structs of features and properties state. The rest is TARGET_UNKNOWN.
typedef struct {
    int64_t facts[FACT_COUNT];
    int64_t subgroup_size; // a device's usual one, or the least that a profile allows
} VulkanFacts;

VulkanFacts vulkan_no_facts(void);

// Raises `stated` to what the structs anywhere in `object` say.
bool vulkan_read_structs(const ProfileReader *reader, json_t *object, VulkanFacts *stated);

// Adds the target of one device. `structs` holds its name and its driver's, if anything does.
bool vulkan_add_device(const ProfileReader *reader, const char *name, json_t *structs,
                       const VulkanFacts *stated);

#endif
