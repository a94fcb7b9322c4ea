# What `cmake --install` and the Debian package hold.
set(made "${PROJECT_BINARY_DIR}/share")
file(MAKE_DIRECTORY "${made}")
add_custom_command(
  OUTPUT "${made}/rehearse.1" "${made}/rehearse.bash" "${made}/_rehearse" "${made}/rehearse.fish" "${made}/scenario.schema.json"
  COMMAND rehearse man > rehearse.1
  COMMAND rehearse completion bash > rehearse.bash
  COMMAND rehearse completion zsh > _rehearse
  COMMAND rehearse completion fish > rehearse.fish
  COMMAND rehearse schema > scenario.schema.json
  WORKING_DIRECTORY "${made}"
  DEPENDS rehearse
  COMMENT "Writing the manual page, the completions and the schema")
add_custom_target(rehearse_manual ALL DEPENDS "${made}/rehearse.1")

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/rehearse")
install(TARGETS rehearse)
install(TARGETS rehearse_library EXPORT rehearse)
install(EXPORT rehearse NAMESPACE rehearse:: FILE rehearse-config.cmake DESTINATION "${package_folder}")
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${made}/rehearse-config-version.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES "${made}/rehearse-config-version.cmake" DESTINATION "${package_folder}")
install(DIRECTORY include/rehearse TYPE INCLUDE)
install(FILES "${made}/rehearse.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${made}/rehearse.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME rehearse)
install(FILES "${made}/_rehearse" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
install(FILES "${made}/rehearse.fish" DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
install(FILES "${made}/scenario.schema.json" DESTINATION "${CMAKE_INSTALL_DATADIR}/rehearse")
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs configs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
  set(CPACK_PACKAGE_CONTACT "The rehearse developers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Simulates GPUs, TPUs, CPUs and their networks, and recommends hardware and a strategy.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
