scratchmark_layer(backends SOURCES all/*.cpp collective/*.cpp gpu/*.cpp host/*.cpp telemetry/*.cpp USES common)
target_sources(scratchmark_backends PRIVATE device.cpp device_info.cpp kernel.cpp nvtx_range.cpp)
target_link_libraries(scratchmark_backends PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
# Imported results are looked up in this table, with or without the HIP backend.
target_sources(scratchmark_backends PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/hip/amd_products.cpp")

# NVTX 3 is only headers, which a small toolkit lacks. Its folder is searched last, so it replaces no other library.
find_path(SCRATCHMARK_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(SCRATCHMARK_NVTX_INCLUDE_DIR)
  set_source_files_properties(nvtx_range.cpp PROPERTIES COMPILE_DEFINITIONS SCRATCHMARK_WITH_NVTX
                                                        COMPILE_OPTIONS "-idirafter${SCRATCHMARK_NVTX_INCLUDE_DIR}")
endif()

# Each of these adds its sources to scratchmark_backends.
foreach(backend CUDA HIP)
  if(SCRATCHMARK_WITH_${backend})
    string(TOLOWER ${backend} folder)
    include(${folder}/Sources.cmake)
    set_property(SOURCE all/all_backends.cpp APPEND PROPERTY COMPILE_DEFINITIONS SCRATCHMARK_WITH_${backend})
  endif()
endforeach()
