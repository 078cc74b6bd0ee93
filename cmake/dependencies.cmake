include(CheckLibraryExists)
include(CheckSymbolExists)
find_package(PkgConfig REQUIRED)
set(RC_SCIENCE_MODULES sleef muparser jansson zlib)
pkg_check_modules(RC_SCIENCE_PC REQUIRED IMPORTED_TARGET ${RC_SCIENCE_MODULES})

# The first folder that has any of the names wins, so a loaded module comes before the system.
pkg_check_modules(RC_OPENBLAS_PC QUIET openblas)
macro(rc_find_library variable)
  find_library(${variable} NAMES ${ARGN} NAMES_PER_DIR
               HINTS ENV LIBRARY_PATH ${RC_OPENBLAS_PC_LIBRARY_DIRS} REQUIRED)
endmacro()

# The program itself links the BLAS, so the loader finds it before any other. ScaLAPACK and LAPACKE
# then call it too, whichever they were linked with and whichever the system prefers.
rc_find_library(BLAS_LIBRARY flexiblas openblas mkl_rt blis blas)
set(RC_ALGEBRA_LIBRARIES ${BLAS_LIBRARY})
foreach(interface cblas_dgemm LAPACKE_dsyev)
  string(REGEX REPLACE "_.*" "" name ${interface})
  string(TOUPPER ${name} upper)
  string(TOLOWER ${name} lower)
  string(MAKE_C_IDENTIFIER "RC_${upper}_IN_${BLAS_LIBRARY}" included)
  check_library_exists(${BLAS_LIBRARY} ${interface} "" ${included})
  if(NOT ${included})
    rc_find_library(${upper}_LIBRARY ${lower})
    list(APPEND RC_ALGEBRA_LIBRARIES ${${upper}_LIBRARY})
  endif()
endforeach()
set(RC_SCIENCE_LIBRARIES ${RC_ALGEBRA_LIBRARIES} PkgConfig::RC_SCIENCE_PC ${CMAKE_DL_LIBS} m)
if(RC_CORE_ONLY)
  return()
endif()

# Debian keeps an HDF5 and a ScaLAPACK for each MPI, under that MPI's name.
find_package(MPI REQUIRED COMPONENTS C)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
check_symbol_exists(OPEN_MPI mpi.h RC_OPEN_MPI)
unset(CMAKE_REQUIRED_LIBRARIES)
set(RC_MPI_NAME mpich)
if(RC_OPEN_MPI)
  set(RC_MPI_NAME openmpi)
endif()
# Its h5pcc may be the other MPI's, and fails in a path with a space.
set(RC_DEBIAN_LIBRARIES /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
if(NOT HDF5_ROOT AND NOT DEFINED ENV{HDF5_ROOT} AND MPI_C_LIBRARIES MATCHES "^${RC_DEBIAN_LIBRARIES}/"
   AND EXISTS ${RC_DEBIAN_LIBRARIES}/hdf5/${RC_MPI_NAME})
  set(HDF5_ROOT ${RC_DEBIAN_LIBRARIES}/hdf5/${RC_MPI_NAME})
endif()
set(HDF5_PREFER_PARALLEL TRUE)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "HDF5 was found without MPI support; point HDF5_ROOT at a parallel build")
endif()
# Debian's own CMake package for ScaLAPACK names a file that does not exist.
rc_find_library(SCALAPACK_LIBRARY scalapack-${RC_MPI_NAME} scalapack)
message(STATUS "Algebra: ${RC_ALGEBRA_LIBRARIES};${SCALAPACK_LIBRARY}")
find_package(Threads REQUIRED)
set(RC_RUNTIME_LIBRARIES HDF5::HDF5 ${SCALAPACK_LIBRARY} MPI::MPI_C Threads::Threads rt)
