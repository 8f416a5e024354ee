# Each layer may use only those above it. docs/architecture.md says what each holds.

add_subdirectory(timer)
scratchmark_record_layer(timer "${CMAKE_CURRENT_SOURCE_DIR}/timer")

scratchmark_layer(cli FOLDER cli USES common backends core suite)
target_link_libraries(scratchmark_cli PRIVATE Boost::program_options)
# The commit is looked up at every build, and the header changes only when it does.
set(commit_header "${CMAKE_CURRENT_BINARY_DIR}/generated/commit.hpp")
add_custom_target(scratchmark_commit
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DHEADER=${commit_header}"
          -P "${PROJECT_SOURCE_DIR}/cmake/WriteCommit.cmake"
  BYPRODUCTS "${commit_header}" VERBATIM)
add_dependencies(scratchmark_cli scratchmark_commit)
file(CONFIGURE OUTPUT generated/build_facts.hpp CONTENT [[
#define SCRATCHMARK_VERSION "@PROJECT_VERSION@"
#define SCRATCHMARK_CXX_COMPILER "@CMAKE_CXX_COMPILER_ID@ @CMAKE_CXX_COMPILER_VERSION@"
#define SCRATCHMARK_CUDA_BUILD R"(@SCRATCHMARK_CUDA_SUMMARY@)"
#define SCRATCHMARK_HIP_BUILD R"(@SCRATCHMARK_HIP_SUMMARY@)"
]] @ONLY)
set_property(SOURCE cli/build_info.cpp PROPERTY INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/generated")

scratchmark_layer(results FOLDER results USES common core suite runner cli)

scratchmark_layer(import FOLDER import USES common backends core)
target_link_libraries(scratchmark_import PRIVATE re2::re2)

scratchmark_layer(health FOLDER health USES common backends core suite cli results)
file(GLOB expected_values CONFIGURE_DEPENDS health/expected/*.json)
scratchmark_embed_texts(generated/expected_values.inc ${expected_values})
set_property(SOURCE health/expected_values.cpp PROPERTY INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/generated")

scratchmark_layer(export FOLDER export USES common core cli results health)

scratchmark_layer(compare FOLDER compare USES common cli results health)

scratchmark_layer(fleet FOLDER fleet USES common cli results health)

scratchmark_layer(trace FOLDER trace USES common cli results)
target_link_libraries(scratchmark_trace PRIVATE scratchmark_rapidjson SQLite::SQLite3 ZLIB::ZLIB)
if(TARGET scratchmark_otf2)
  target_link_libraries(scratchmark_trace PRIVATE scratchmark_otf2)
  set_property(SOURCE trace/readers/otf2/absent.cpp trace/readers/otf2/archive.cpp trace/readers/otf2/events.cpp
               PROPERTY COMPILE_DEFINITIONS SCRATCHMARK_WITH_OTF2)
endif()

scratchmark_layer(report FOLDER report USES common core cli results health compare fleet trace)

scratchmark_layer(output FOLDER output USES common cli results trace)

scratchmark_layer(measure FOLDER measure USES common backends core runner timer cli results health export compare fleet
                                              report output)

scratchmark_layer(commands FOLDER commands USES common backends core suite runner cli results import health export
                                                compare fleet trace report output measure)
get_target_property(command_sources scratchmark_commands SOURCES)
list(FILTER command_sources EXCLUDE REGEX "/main.cpp$")
set_property(TARGET scratchmark_commands PROPERTY SOURCES ${command_sources})
add_executable(scratchmark commands/main.cpp)
target_link_libraries(scratchmark PRIVATE scratchmark_commands)

foreach(layer cli results import health export compare fleet trace report output measure commands)
  scratchmark_precompile(scratchmark_${layer} scratchmark_standard_headers)
endforeach()
