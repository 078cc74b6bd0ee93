cmake_minimum_required(VERSION 3.20)
project(rc_ensemble VERSION 2.0.0 LANGUAGES C
        DESCRIPTION "Ensembles of reservoir computers and their synchronous clusters")

option(RC_CORE_ONLY "Build librc_core alone, without MPI, HDF5 and ScaLAPACK" OFF)
option(RC_WERROR "Treat warnings as errors" OFF)
option(RC_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(RC_TESTS "Build the unit tests (needs cmocka), the benchmarks and the examples" OFF)
set(RC_PYTHON /usr/bin/python3 CACHE STRING "The interpreter of the installed rc_plot")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Installed programs find the libraries of modules even where those are not loaded.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Otherwise CMake ends the built programs' search path with a colon, which names the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_definitions(_GNU_SOURCE RC_VERSION="${PROJECT_VERSION}")
# Without implicit fused multiply-adds, our own arithmetic gives the same bits on every processor.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla $<$<BOOL:${RC_WERROR}>:-Werror>)
if(RC_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(include src)

include(cmake/dependencies.cmake)
include(cmake/algebra_headers.cmake)

function(rc_sources variable)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  file(GLOB files CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# Each source is compiled once, for the programs and the libraries alike. A library exports what
# include/rc declares, and keeps only the code and the dependencies which that needs.
function(rc_objects name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_compile_options(${name} PRIVATE -ffunction-sections -fdata-sections)
endfunction()
function(rc_shared_library target name)
  add_library(${target} SHARED)
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--gc-sections,--as-needed,-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

# The science is compiled without the MPI and HDF5 headers, so it cannot come to depend on them.
rc_sources(science src/base src/kernels src/subspace src/matrix src/dynamics src/reservoir
           src/forecast src/dde src/criticality src/fit src/config src/replica src/pilot src/search
           src/api)
rc_objects(rc_science ${science})
target_link_libraries(rc_science PUBLIC ${RC_SCIENCE_LIBRARIES})
rc_shared_library(rc_core rc_core rc_science)
add_library(rc_core_static STATIC $<TARGET_OBJECTS:rc_science>)
set_target_properties(rc_core_static PROPERTIES OUTPUT_NAME rc_core)
if(RC_CORE_ONLY)
  include(cmake/install_libraries.cmake)
  return()
endif()

rc_sources(storage src/hdf5 src/table src/journal src/result)
rc_objects(rc_storage ${storage})
target_link_libraries(rc_storage PUBLIC ${RC_RUNTIME_LIBRARIES} ${RC_SCIENCE_LIBRARIES})
rc_shared_library(rc_library rc_ensemble rc_storage rc_science)

# All of the code, for the programs and the unit tests.
rc_sources(parallel src/ensemble)
add_library(rc STATIC ${parallel} $<TARGET_OBJECTS:rc_storage> $<TARGET_OBJECTS:rc_science>)
target_link_libraries(rc PUBLIC ${RC_RUNTIME_LIBRARIES} ${RC_SCIENCE_LIBRARIES})

rc_sources(cli src/cli)
add_library(rc_cli OBJECT ${cli})
target_link_libraries(rc_cli PUBLIC rc)
foreach(program ensemble dde)
  rc_sources(sources src/cli/${program})
  add_executable(rc_${program} ${sources})
  target_link_libraries(rc_${program} PRIVATE rc_cli)
endforeach()
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
foreach(script rc_plot rc_requeue)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tools/${script} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${script}
       SYMBOLIC)
endforeach()

file(GLOB small_programs CONFIGURE_DEPENDS tools/bench_*.c examples/*.c)
foreach(source ${small_programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE rc)
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL $<NOT:$<BOOL:${RC_TESTS}>>)
endforeach()

if(RC_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()

include(cmake/install_libraries.cmake)
include(cmake/install.cmake)
include(cmake/package.cmake)
