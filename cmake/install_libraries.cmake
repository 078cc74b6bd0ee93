# The public headers and the libraries, with their descriptions for CMake and pkg-config.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rc_ensemble)

# The words after the exported name are what a static link needs.
function(rc_install_library target exported)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${exported})
  install(TARGETS ${target} EXPORT libraries INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  get_target_property(name ${target} OUTPUT_NAME)
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(JOIN ARGN " " private_libraries)
  configure_file(cmake/library.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(DIRECTORY include/rc DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS rc_core_static)
rc_install_library(rc_core core ${RC_ALGEBRA_LIBRARIES} ${RC_SCIENCE_PC_LDFLAGS} -ldl -lm)
if(NOT RC_CORE_ONLY)
  rc_install_library(rc_library rc)
endif()
# The wheel's only part; see pyproject.toml.
install(FILES $<TARGET_FILE:rc_core> DESTINATION rc_ensemble RENAME librc_core.so COMPONENT wheel
        EXCLUDE_FROM_ALL)
install(EXPORT libraries NAMESPACE rc_ensemble:: FILE rc_ensemble-config.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(${generated}/rc_ensemble-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/rc_ensemble-config-version.cmake DESTINATION ${package_folder})
