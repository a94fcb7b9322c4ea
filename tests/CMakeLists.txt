find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SimGrid REQUIRED IMPORTED_TARGET simgrid)

rehearse_layer(tests support/harness.cpp support/random_scenario.cpp support/readers.cpp)
target_link_libraries(rehearse_tests PUBLIC rehearse_cli)
target_compile_definitions(rehearse_tests PRIVATE 
  REHEARSE_ROOT="${PROJECT_SOURCE_DIR}" REHEARSE_BUILD="${PROJECT_BINARY_DIR}")

# SimGrid keeps global state and runs one simulation for each process, so that it stands apart.
add_executable(simgrid_oracle support/simgrid_oracle.cpp)
target_link_libraries(simgrid_oracle PRIVATE PkgConfig::SimGrid)

set(suites unit property validation cli)
list(TRANSFORM suites APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
add_executable(run_tests support/main.cpp ${sources})
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(run_tests PRIVATE rehearse_tests doctest::doctest rapidcheck)
target_compile_definitions(run_tests PRIVATE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS SIMGRID_ORACLE="$<TARGET_FILE:simgrid_oracle>")
set_target_properties(run_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 14)
# The time is spent in the code under test, and optimising the tests only slows the build.
target_compile_options(run_tests PRIVATE -O0)
add_dependencies(run_tests simgrid_oracle rehearse)

function(add_cases name source filter)
  add_test(NAME "${name}" COMMAND run_tests "--source-file=*/${source}" "${filter}" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties("${name}" PROPERTIES
    ENVIRONMENT "RC_PARAMS=seed=20261225;ASAN_OPTIONS=malloc_context_size=2"
    FAIL_REGULAR_EXPRESSION "test cases: +0 "
    TIMEOUT 900)
endfunction()

foreach(source IN LISTS sources)
  file(RELATIVE_PATH name "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
  add_cases("${name}" "${name}" --test-suite-exclude=shared)
  # Cases that read ../shared are a test of their own, which shows as skipped without it.
  file(STRINGS "${source}" needs_shared REGEX "test_suite\\(\"shared\"\\)")
  if(needs_shared)
    add_cases("${name}:shared" "${name}" --test-suite=shared)
    set_tests_properties("${name}:shared" PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
  else()
    set_property(TEST "${name}" APPEND PROPERTY FAIL_REGULAR_EXPRESSION "skipped: ")
  endif()
endforeach()

file(GLOB browser_tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" browser/*.test.js)
foreach(name IN LISTS browser_tests)
  add_test(NAME "${name}" COMMAND node "tests/${name}" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties("${name}" PROPERTIES ENVIRONMENT "REHEARSE_PROGRAM=$<TARGET_FILE:rehearse>" TIMEOUT 900)
endforeach()

add_executable(commands consumer/commands.cpp)
target_link_libraries(commands PRIVATE rehearse::rehearse)
add_test(NAME consumer/commands.cpp COMMAND commands WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")

if(REHEARSE_PYTHON)
  add_test(NAME python COMMAND "${REHEARSE_PYTEST}" -m pytest -q -rs -p no:cacheprovider tests/python WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(python PROPERTIES ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1" TIMEOUT 900)
endif()

# They run exported jobs, and so need the frameworks.
file(GLOB training_tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" training/test_*.py)
foreach(name IN LISTS training_tests)
  add_test(NAME "${name}" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMAND sh -c
    "test -n \"$REHEARSE_PYTORCH\" || exit 77; exec \"$REHEARSE_PYTORCH/bin/python\" -m pytest -q -rs -p no:cacheprovider tests/${name}")
  set_tests_properties("${name}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
    ENVIRONMENT "REHEARSE_PROGRAM=$<TARGET_FILE:rehearse>;PYTHONDONTWRITEBYTECODE=1")
endforeach()

# These two are built for their own checks, and here so that warnings and the linter see them.
add_executable(example consumer/example.cpp)
target_link_libraries(example PRIVATE rehearse::rehearse)
if(REHEARSE_FUZZ)
  add_executable(fuzzer fuzz/fuzzer.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT fuzz/fuzzer.cpp)
endif()
target_link_libraries(fuzzer PRIVATE rehearse_tests)

if(REHEARSE_BENCHMARKS)
  find_package(benchmark REQUIRED)
  file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.cpp)
  add_executable(benchmarks ${benchmarks})
  target_link_libraries(benchmarks PRIVATE rehearse_tests benchmark::benchmark_main)
  add_executable(simgrid_peer support/simgrid_peer.cpp)
  target_link_libraries(simgrid_peer PRIVATE PkgConfig::SimGrid)
  target_include_directories(simgrid_peer PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_definitions(benchmarks PRIVATE
    SIMGRID_PEER="$<TARGET_FILE:simgrid_peer>" REHEARSE_PROGRAM="$<TARGET_FILE:rehearse>")
  add_dependencies(benchmarks simgrid_peer rehearse)
  set_target_properties(benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()
