# The same libraries for WebAssembly. tools/playground/build.sh fills REHEARSE_WASM_SOURCES with the
# headers of those that need no build, and the sources of the others.
set(given "${REHEARSE_WASM_SOURCES}")
# Boost 1.74 still uses what C++17 removed.
add_compile_definitions(_LIBCPP_ENABLE_CXX17_REMOVED_UNARY_BINARY_FUNCTION FMT_HEADER_ONLY MUPARSER_STATIC)
# The native builds see to the warnings.
add_compile_options(-fwasm-exceptions -w)
# conda-forge's wasm-opt is too old for this Emscripten, and -O1 links without it.
add_link_options(-fwasm-exceptions -O1)
include_directories(SYSTEM "${given}/include" "${given}/yaml-cpp/include" "${given}/muparser/include")
foreach(name Boost::headers CLI11::CLI11 Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
  add_library(${name} INTERFACE IMPORTED)
endforeach()

function(add_given_library name alias)
  file(GLOB sources ${ARGN})
  list(FILTER sources EXCLUDE REGEX "Test|DLL")
  add_library(${name} STATIC ${sources})
  add_library(${alias} ALIAS ${name})
endfunction()
enable_language(C)
add_given_library(yaml yaml-cpp::yaml-cpp "${given}/yaml-cpp/src/*.cpp")
add_given_library(muparser muparser::muparser "${given}/muparser/src/*.cpp")
add_given_library(csv csv::csv "${given}/libcsv/libcsv.c")
add_given_library(zlib ZLIB::ZLIB "${given}/zlib/inf*.c" "${given}/zlib/*32.c" "${given}/zlib/zutil.c")
# Its headers have no guards.
set_target_properties(zlib PROPERTIES UNITY_BUILD OFF)
target_include_directories(zlib SYSTEM PUBLIC "${given}/zlib")
set(CSV_LIBRARY csv::csv)
set(CSV_INCLUDE "${given}/libcsv")
set(RAPIDJSON_INCLUDE "${given}/include")
set(TOML_INCLUDE "${given}/include")
set(FAST_FLOAT_INCLUDE "${given}/include")
