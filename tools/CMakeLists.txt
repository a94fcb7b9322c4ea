add_executable(embed_configs "${PROJECT_SOURCE_DIR}/tools/build/embed_configs.cpp")
target_link_libraries(embed_configs PRIVATE nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp)
target_compile_options(embed_configs PRIVATE -O0)

set(configs "${PROJECT_SOURCE_DIR}/configs")
# A `.yaml` file is stored as JSON, and any other as it is, with its comments.
file(GLOB data CONFIGURE_DEPENDS "${configs}/starter.yml" "${configs}/*.yaml" "${configs}/catalog/*.yaml" "${configs}/lessons/*.yaml"
  "${configs}/frameworks/*.yaml" "${configs}/libraries/*.yaml" "${configs}/exports/*.yaml" "${configs}/exports/*.py"
  "${configs}/families/*.yaml" "${configs}/imports/*.yaml"
  "${configs}/platforms/*.yaml" "${configs}/runs/*.jsonl")
list(APPEND data "${CMAKE_CURRENT_SOURCE_DIR}/playground/page/dist/page.html")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp")
add_custom_command(OUTPUT "${embedded}"
  COMMAND embed_configs "${embedded}" "${configs}" ${data}
  DEPENDS embed_configs ${data}
  COMMENT "Embedding configs/"
  VERBATIM)

# These layers take most of a build's time and little of a command's. GCC's -Og halves the first.
# At -O1, Emscripten 4.0.9 writes a call that no browser accepts.
if(NOT EMSCRIPTEN)
  set(lightly_optimised $<$<CONFIG:Release>:$<IF:$<CXX_COMPILER_ID:GNU>,-Og,-O1>>)
endif()

file(CONFIGURE OUTPUT headers.cpp CONTENT "")
add_library(rehearse_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/headers.cpp")
target_link_libraries(rehearse_headers PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(rehearse_headers PRIVATE ${lightly_optimised})
target_precompile_headers(rehearse_headers PRIVATE <algorithm> <chrono> <cmath> <mutex> <regex> <set> <span> <variant>
  <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)
function(use_precompiled_headers target)
  target_compile_options(${target} PRIVATE ${lightly_optimised})
  target_precompile_headers(${target} REUSE_FROM rehearse_headers)
endfunction()

# But a command spends its time in these, to read the catalog and to search.
set(hot_files document fields json_parser spelling tree_builder features supports validation
  branch_and_bound objective offers plan_tree ranking search strategy_space)
list(JOIN hot_files "|" hot_files)
# One target for each folder, on top of the one before it.
set(below rehearse_models)
foreach(layer io interop analysis report api arguments playground cli)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(cli/main|playground/wasm)\\.cpp$")
  if(EMSCRIPTEN)
    list(FILTER sources EXCLUDE REGEX "/playground/server\\.cpp$")
  endif()
  set(hot ${sources})
  list(FILTER hot INCLUDE REGEX "/(${hot_files})\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "/(${hot_files})\\.cpp$")
  if(hot)
    add_library(rehearse_${layer}_hot OBJECT ${hot})
    target_link_libraries(rehearse_${layer}_hot PRIVATE ${below} Boost::headers fmt::fmt nlohmann_json::nlohmann_json)
    target_include_directories(rehearse_${layer}_hot SYSTEM PRIVATE "${FAST_FLOAT_INCLUDE}")
    list(APPEND sources $<TARGET_OBJECTS:rehearse_${layer}_hot>)
  endif()
  rehearse_layer(${layer} ${sources})
  target_link_libraries(rehearse_${layer} PUBLIC ${below} PRIVATE Boost::headers)
  use_precompiled_headers(rehearse_${layer})
  set(below rehearse_${layer})
endforeach()
# Its tables of keys compile slowly.
set_target_properties(rehearse_io PROPERTIES UNITY_BUILD_BATCH_SIZE 15)
add_library(rehearse_configs STATIC "${embedded}")
set_target_properties(rehearse_configs PROPERTIES UNITY_BUILD OFF)
target_include_directories(rehearse_configs PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(rehearse_io
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE rehearse_configs Threads::Threads muparser::muparser yaml-cpp::yaml-cpp ZLIB::ZLIB "${CSV_LIBRARY}")
target_include_directories(rehearse_io SYSTEM PRIVATE "${RAPIDJSON_INCLUDE}" "${CSV_INCLUDE}" "${TOML_INCLUDE}")
target_include_directories(rehearse_io SYSTEM PUBLIC "${FAST_FLOAT_INCLUDE}")
# A trace has gigabytes.
set_source_files_properties(interop/traces/trace_events.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
# RapidJSON 1.1 adds to a null pointer before its stack first grows.
set_property(SOURCE interop/traces/trace_events.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
target_include_directories(rehearse_interop SYSTEM PRIVATE "${RAPIDJSON_INCLUDE}")
target_link_libraries(rehearse_analysis PRIVATE Eigen3::Eigen)
target_link_libraries(rehearse_arguments PRIVATE CLI11::CLI11)
target_compile_definitions(rehearse_arguments PUBLIC REHEARSE_VERSION="${PROJECT_VERSION}")

if(EMSCRIPTEN)
  include(build/wasm_target.cmake)
  return()
endif()
target_link_libraries(rehearse_playground PRIVATE httplib::httplib)

add_executable(rehearse cli/main.cpp)
# First in the link, so that theirs are the copies of the templates that all layers use.
target_link_libraries(rehearse PRIVATE rehearse_analysis_hot rehearse_io_hot rehearse_cli)
target_compile_options(rehearse PRIVATE ${lightly_optimised})
# A search spends a seventh of its time in the system's allocator. Sanitizers bring their own.
find_library(MIMALLOC mimalloc)
if(MIMALLOC AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  target_link_libraries(rehearse PRIVATE "${MIMALLOC}")
  target_compile_definitions(rehearse PRIVATE REHEARSE_MIMALLOC)
endif()
set_target_properties(rehearse PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" INSTALL_RPATH_USE_LINK_PATH ON)

# It is shared, so that it can hide every symbol but those of the public header.
add_library(rehearse_library SHARED library/library.cpp library/commands.cpp)
add_library(rehearse::rehearse ALIAS rehearse_library)
target_link_libraries(rehearse_library PRIVATE rehearse_arguments)
use_precompiled_headers(rehearse_library)
target_compile_features(rehearse_library PUBLIC cxx_std_20)
target_include_directories(rehearse_library PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
set_target_properties(rehearse_library PROPERTIES
  OUTPUT_NAME rehearse EXPORT_NAME rehearse VERSION ${PROJECT_VERSION} 
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH_USE_LINK_PATH ON)

if(REHEARSE_PYTHON)
  add_subdirectory(python)
endif()
