// All groups count in one place, with an atomic for one group.
#version 450
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Count { uint count; };
layout(binding = 1) writeonly buffer Ranks { uint ranks[]; };

void main() {
    uint rank = atomicAdd(count, 1u, gl_ScopeWorkgroup, 0, 0); // expect: warning[data-race] confirmed
    ranks[gl_GlobalInvocationID.x] = rank + gl_WorkGroupID.x;
}
