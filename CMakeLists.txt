cmake_minimum_required(VERSION 3.22)
project(rehearse VERSION 2.0.0 LANGUAGES CXX
        DESCRIPTION "Rehearse a training job before you rent the cluster")

option(REHEARSE_TESTS "Build the tests" OFF)
option(REHEARSE_BENCHMARKS "Build the benchmarks with the tests" ON)
option(REHEARSE_FUZZ "Link the fuzzer, with the tests and under Clang" OFF)
option(REHEARSE_PYTHON "Build the Python package" OFF)
set(REHEARSE_PYTEST python3 CACHE STRING "A Python of the same version that has pytest")
option(REHEARSE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Several sources at once build four times faster, since the libraries' templates are instantiated
# less often. More than this would slow the rebuild after one edit.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Build several sources as one")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20 CACHE STRING "Sources in one build")
# A compiler cache could not share what is built on them between folders.
if(CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()
include(GNUInstallDirs)
# GCC is an eighth faster if it collects no garbage in its first gigabyte.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)
# In a unity build, GCC takes each source for a header and warns of its unnamed namespaces.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
add_compile_options(-Wall -Wextra -Wpedantic $<$<BOOL:${REHEARSE_WERROR}>:-Werror>)

if(EMSCRIPTEN)
  include(tools/build/wasm_dependencies.cmake)
else()
  include(tools/build/dependencies.cmake)
endif()

file(GLOB_RECURSE checked CONFIGURE_DEPENDS sim/*pp models/*pp tools/*pp)
set(checker "${PROJECT_SOURCE_DIR}/tools/build/check_includes.cmake")
add_custom_command(OUTPUT includes.checked
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -P "${checker}"
  COMMAND "${CMAKE_COMMAND}" -E touch includes.checked
  DEPENDS ${checked} "${checker}"
  COMMENT "Checking that folders include one way"
  VERBATIM)
add_custom_target(rehearse_includes DEPENDS includes.checked)

function(rehearse_layer name)
  add_library(rehearse_${name} STATIC ${ARGN})
  target_include_directories(rehearse_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  add_dependencies(rehearse_${name} rehearse_includes)
endfunction()

add_subdirectory(sim)
add_subdirectory(models)
add_subdirectory(tools)
if(NOT EMSCRIPTEN AND NOT SKBUILD)
  include(tools/build/install.cmake)
endif()
if(REHEARSE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
