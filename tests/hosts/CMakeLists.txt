# Programs to record, and a faulty driver's stand-in. Real drivers are not built with sanitizers.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(vulkan_host vulkan_host.c)
target_link_libraries(vulkan_host PRIVATE vulkan)
add_library(corrupting_layer MODULE corrupting_layer.c)
