set(generated ${PROJECT_BINARY_DIR}/generated)

# rc_plot looks for its package in ../share/rc_ensemble, so these two folders are fixed.
install(TARGETS rc_ensemble rc_dde DESTINATION bin)
file(READ tools/rc_plot launcher)
string(REGEX REPLACE "^#![^\n]*" "#!${RC_PYTHON}" launcher "${launcher}")
file(WRITE ${generated}/rc_plot "${launcher}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tools/rc_plot)
install(PROGRAMS ${generated}/rc_plot tools/rc_requeue DESTINATION bin)
install(DIRECTORY python inputs jobs examples DESTINATION share/rc_ensemble
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE PATTERN *.h5* EXCLUDE PATTERN *.out EXCLUDE)
# The package finds its library by a link, and Debian's Python finds the package by a path file.
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_PREFIX}/share/rc_ensemble/python/rc_ensemble
     ${CMAKE_INSTALL_FULL_LIBDIR})
file(CREATE_LINK ${libraries}/librc_core.so.${PROJECT_VERSION_MAJOR} ${generated}/librc_core.so
     SYMBOLIC)
file(WRITE ${generated}/rc_ensemble.pth "../../../share/rc_ensemble/python\n")
install(FILES ${generated}/librc_core.so DESTINATION share/rc_ensemble/python/rc_ensemble)
install(FILES ${generated}/rc_ensemble.pth DESTINATION lib/python3/dist-packages)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)

# The words after the purpose name what else the help depends on.
function(rc_manual_page name purpose)
  set(page ${generated}/${name}.1)
  add_custom_command(
    OUTPUT ${page} VERBATIM
    DEPENDS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} cmake/manual_page.cmake ${ARGN}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DPURPOSE=${purpose} -DVERSION=${PROJECT_VERSION}
            -DPROGRAM=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} -DPYTHON=${RC_PYTHON} -DPAGE=${page}
            -P ${PROJECT_SOURCE_DIR}/cmake/manual_page.cmake)
  add_custom_target(${name}_manual ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
endfunction()
rc_manual_page(rc_ensemble "train ensembles of reservoir computers and count their clusters" rc_ensemble)
rc_manual_page(rc_dde "fold, run and train networks as delay equations" rc_dde)
rc_manual_page(rc_plot "draw the results of rc_ensemble and rc_dde" python/rc_ensemble/plot/cli.py)
rc_manual_page(rc_requeue "carry a SLURM job on past its time limit")
