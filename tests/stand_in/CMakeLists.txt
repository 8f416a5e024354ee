# Libraries that take the place of the vendors' own, so that the shipped executable can be tested without a GPU.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# A library that is found in the folder `folder` under the name `file`.
function(scratchmark_stand_in name folder file)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE scratchmark_options)
  set_target_properties(${name} PROPERTIES PREFIX "" OUTPUT_NAME ${file} SUFFIX ""
                                           LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${folder}")
  add_dependencies(scratchmark_stand_ins ${name})
endfunction()
add_custom_target(scratchmark_stand_ins)

scratchmark_stand_in(scratchmark_stand_in_nvml nvml libnvidia-ml.so.1 nvml/nvml.cpp)
scratchmark_stand_in(scratchmark_stand_in_old_nvml old-nvml libnvidia-ml.so.1 nvml/nvml.cpp)
target_compile_definitions(scratchmark_stand_in_old_nvml PRIVATE SCRATCHMARK_OLD_DRIVER)

add_library(scratchmark_stand_in_settings STATIC hip/settings.cpp)
target_link_libraries(scratchmark_stand_in_settings PRIVATE scratchmark_options)
target_compile_options(scratchmark_stand_in_settings PRIVATE -O0)

if(SCRATCHMARK_WITH_HIP)
  add_library(scratchmark_stand_in_hip OBJECT hip/address_space.cpp hip/arithmetic.cpp hip/code_object.cpp
              hip/device_calls.cpp hip/execution.cpp hip/gpu.cpp hip/message_pack.cpp hip/runtime.cpp
              hip/timeline.cpp hip/work_calls.cpp)
  target_link_libraries(scratchmark_stand_in_hip PUBLIC scratchmark_stand_in_settings Threads::Threads ${CMAKE_DL_LIBS}
                                                 PRIVATE scratchmark_options)
  # Every kernel family that is built for AMD, with the stand-in's own vendor layer and entry points.
  get_property(families GLOBAL PROPERTY SCRATCHMARK_HIP_FAMILIES)
  target_sources(scratchmark_stand_in_hip PRIVATE hip/block_scheduler.cpp ${families})
  set_property(SOURCE ${families} PROPERTY COMPILE_DEFINITIONS
               SCRATCHMARK_VENDOR_HEADER="tests/stand_in/hip/vendor.hpp"
               SCRATCHMARK_ENTRY_POINTS_HEADER="tests/stand_in/hip/entry_points.hpp")
  # -O1 would more than double the time that the kernels take to compile.
  target_compile_options(scratchmark_stand_in_hip PRIVATE -Og)
  set_property(SOURCE hip/arithmetic.cpp PROPERTY COMPILE_OPTIONS -O2)
  # AddressSanitizer does not know the fibers' stacks, and reports false errors once an exception has unwound one.
  if(SCRATCHMARK_SANITIZE)
    target_compile_options(scratchmark_stand_in_hip PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=asan-stack=0>
                                                            $<$<CXX_COMPILER_ID:Clang>:-mllvm=-asan-stack=0>)
  endif()
  foreach(major 5 6 7)
    scratchmark_stand_in(scratchmark_stand_in_rocm${major} rocm${major}/lib libamdhip64.so.${major} hip/rocm_version.cpp)
    target_compile_definitions(scratchmark_stand_in_rocm${major} PRIVATE SCRATCHMARK_ROCM_MAJOR=${major})
    target_link_libraries(scratchmark_stand_in_rocm${major} PRIVATE scratchmark_stand_in_hip)
    target_link_options(scratchmark_stand_in_rocm${major} PRIVATE LINKER:-soname,libamdhip64.so.${major})
  endforeach()

  scratchmark_stand_in(scratchmark_stand_in_rccl rccl librccl.so.1 rccl/calls.cpp rccl/rank.cpp)
  target_link_libraries(scratchmark_stand_in_rccl PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endif()
