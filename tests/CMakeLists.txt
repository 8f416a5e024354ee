find_package(GTest 1.12 CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

scratchmark_precompiled_header(scratchmark_test_headers <gmock/gmock.h>)
target_link_libraries(scratchmark_test_headers PRIVATE GTest::gmock)
target_compile_options(scratchmark_test_headers PRIVATE -O0)

# A test program of the *_test.cpp files in a folder and below. Cases in suites whose names start with Gpu carry the
# label "gpu", and skip where there is none.
function(scratchmark_test name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(NOT SCRATCHMARK_WITH_HIP)
    list(FILTER sources EXCLUDE REGEX "/tests/backends/hip/")
  endif()
  if(NOT SCRATCHMARK_WITH_CUDA)
    list(FILTER sources EXCLUDE REGEX "/tests/backends/cuda/")
  endif()
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE scratchmark_test_support ${ARGN})
  # Tests compile in half the time without optimisation, and what they test is optimised.
  target_compile_options(${name} PRIVATE -O0)
  scratchmark_precompile(${name} scratchmark_test_headers)
  gtest_discover_tests(${name} TEST_FILTER "-Gpu*" DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
  gtest_discover_tests(${name} TEST_FILTER "Gpu*" DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 300 LABELS gpu RESOURCE_LOCK gpu)
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(scratchmark_test_support STATIC ${support_sources})
target_link_libraries(scratchmark_test_support PUBLIC scratchmark_runner scratchmark_suite GTest::gmock_main rapidcheck)
target_compile_options(scratchmark_test_support PRIVATE -O0)
scratchmark_precompile(scratchmark_test_support scratchmark_test_headers)
# It runs the memory test's kernels thousands of times.
set_source_files_properties(support/simulated_memory.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
set_property(SOURCE support/program.cpp PROPERTY COMPILE_DEFINITIONS
             SCRATCHMARK_EXECUTABLE="${PROJECT_BINARY_DIR}/bin/scratchmark")

# These two come before the stand-ins, which compile every kernel family that is declared by then.
file(GLOB test_families CONFIGURE_DEPENDS backends/family/*_kernels.cpp)
add_library(scratchmark_test_kernels STATIC ${test_families})
target_link_libraries(scratchmark_test_kernels PUBLIC scratchmark_backends)
scratchmark_add_kernels(scratchmark_test_kernels)
add_subdirectory(example)

add_subdirectory(stand_in)
add_dependencies(scratchmark_test_support scratchmark_stand_ins)
target_link_libraries(scratchmark_test_support PUBLIC scratchmark_stand_in_settings)
list(JOIN SCRATCHMARK_HIP_TARGETS " " hip_targets)
set_property(SOURCE support/stand_in_hip.cpp PROPERTY COMPILE_DEFINITIONS
             SCRATCHMARK_STAND_INS="${CMAKE_CURRENT_BINARY_DIR}/stand_in" SCRATCHMARK_HIP_TARGETS="${hip_targets}")

scratchmark_test(common_tests common)
scratchmark_test(backends_tests backends scratchmark_test_kernels)
if(SCRATCHMARK_WITH_CUDA)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -idirafter OUTPUT_VARIABLE cuda_headers)
  set_property(SOURCE backends/cuda/cuda_status_test.cpp PROPERTY COMPILE_OPTIONS ${cuda_headers})
endif()
# The linker keeps one copy of an inline function. One from these objects could end up running on any processor.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_test(NAME simd_loops_share_no_code
           COMMAND "${CMAKE_NM}" --extern-only --defined-only --demangle
                   "$<FILTER:$<TARGET_OBJECTS:scratchmark_suite>,INCLUDE,_simd_avx>" COMMAND_EXPAND_LISTS)
  set_tests_properties(simd_loops_share_no_code PROPERTIES FAIL_REGULAR_EXPRESSION " [TW] ")
endif()
scratchmark_test(benchmarks_tests benchmarks)
add_subdirectory(tools)

# Where the vendors' headers are installed, our declarations of their libraries are held against them.
find_file(SCRATCHMARK_HIP_HEADER hip/hip_runtime_api.h PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
find_file(SCRATCHMARK_NVML_HEADER nvml.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
find_file(SCRATCHMARK_NCCL_HEADER nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(SCRATCHMARK_NCCL_HEADER AND SCRATCHMARK_WITH_CUDA)
  # It includes CUDA's headers.
  get_filename_component(nccl_headers "${SCRATCHMARK_NCCL_HEADER}" DIRECTORY)
  set_property(SOURCE backends/collective/nccl_api_test.cpp PROPERTY COMPILE_OPTIONS "-idirafter${nccl_headers}"
                                                                                     ${cuda_headers})
endif()
if(SCRATCHMARK_HIP_HEADER)
  # Searched last, so that the other libraries in that folder replace none of ours.
  get_filename_component(hip_headers "${SCRATCHMARK_HIP_HEADER}/../.." ABSOLUTE)
  set_property(SOURCE backends/hip/hip_api_test.cpp PROPERTY COMPILE_OPTIONS "-idirafter${hip_headers}")
endif()
if(SCRATCHMARK_NVML_HEADER)
  get_filename_component(nvml_headers "${SCRATCHMARK_NVML_HEADER}" DIRECTORY)
  set_property(SOURCE backends/telemetry/nvml_api_test.cpp PROPERTY COMPILE_OPTIONS "-idirafter${nvml_headers}")
endif()
