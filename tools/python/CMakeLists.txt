# The package, whole, in python/ of the build folder. A wheel takes the same files.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

set(package "${PROJECT_BINARY_DIR}/python/rehearse")
pybind11_add_module(_core NO_EXTRAS module.cpp)
target_link_libraries(_core PRIVATE rehearse_arguments Threads::Threads)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH_USE_LINK_PATH ON)

add_custom_target(rehearse_python ALL
  COMMAND "${CMAKE_COMMAND}" -E copy_directory "${CMAKE_CURRENT_SOURCE_DIR}/rehearse" "${package}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "$<TARGET_FILE:rehearse>" "${package}/bin/rehearse"
  DEPENDS _core rehearse)

if(SKBUILD)
  install(TARGETS _core DESTINATION rehearse)
  install(TARGETS rehearse DESTINATION rehearse/bin)
endif()
