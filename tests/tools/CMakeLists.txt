# A test program for each layer. Most of the tests run the executable.
foreach(layer cli results import health export compare fleet trace report output measure commands)
  scratchmark_test(${layer}_tests "${CMAKE_CURRENT_SOURCE_DIR}/${layer}" scratchmark_commands)
  add_dependencies(${layer}_tests scratchmark)
endforeach()
add_subdirectory(timer)

target_sources(trace_tests PRIVATE trace/made_up_traces.cpp)
target_link_libraries(trace_tests PRIVATE SQLite::SQLite3 ZLIB::ZLIB)
if(TARGET scratchmark_otf2)
  target_link_libraries(trace_tests PRIVATE scratchmark_otf2)
  set_property(SOURCE trace/otf2_test.cpp trace/samples_test.cpp PROPERTY COMPILE_DEFINITIONS SCRATCHMARK_WITH_OTF2)
endif()

set(SCRATCHMARK_SAMPLES "" CACHE PATH "Other tools' real output. Tests that read it skip where it is absent")
set_property(SOURCE import/import_test.cpp trace/samples_test.cpp APPEND PROPERTY COMPILE_DEFINITIONS
             SCRATCHMARK_SAMPLES="${SCRATCHMARK_SAMPLES}")
set_property(SOURCE export/consumers_test.cpp PROPERTY COMPILE_DEFINITIONS
             SCRATCHMARK_SCHEMA="${PROJECT_SOURCE_DIR}/docs/results.schema.json")
set_property(SOURCE results/released_test.cpp results/json_outputs_test.cpp report/report_charts_test.cpp
                    export/result_csv_test.cpp cli/terminal_test.cpp
             PROPERTY COMPILE_DEFINITIONS SCRATCHMARK_RELEASED="${PROJECT_SOURCE_DIR}/tests/released")
set_property(SOURCE measure/nightly/nightly_test.cpp PROPERTY COMPILE_DEFINITIONS
             SCRATCHMARK_NIGHTLY="${PROJECT_SOURCE_DIR}/ci/nightly")

add_executable(scratchmark-brief measure/accept/brief_main.cpp)
target_link_libraries(scratchmark-brief PRIVATE scratchmark_commands)
add_dependencies(measure_tests scratchmark-brief)
set_property(SOURCE measure/accept/accept_command_test.cpp PROPERTY COMPILE_DEFINITIONS
             SCRATCHMARK_BRIEF_EXECUTABLE="$<TARGET_FILE:scratchmark-brief>")
