# The layers that `kcheck record` loads into a host. They need the APIs' headers, and no loader.
foreach(api opencl vulkan)
  file(GLOB sources CONFIGURE_DEPENDS *.c ${api}/*.c)
  add_library(kcheck-${api} MODULE ${sources})
  target_link_libraries(kcheck-${api} PRIVATE PkgConfig::GLIB PkgConfig::JANSSON)
  # A host that unloads and loads a layer keeps its state. Hosts have no sanitizer's runtime.
  target_link_options(kcheck-${api} PRIVATE -Wl,-z,nodelete -fno-sanitize=all)
  target_compile_options(kcheck-${api} PRIVATE -fno-sanitize=all)
  set_target_properties(kcheck-${api} PROPERTIES C_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kcheck)
endforeach()
configure_file(vulkan/kcheck-layer.json ${PROJECT_BINARY_DIR}/lib/kcheck/kcheck-layer.json COPYONLY)
