# Also installed, and read by find_package(rc_ensemble): a static library brings its dependencies.
find_package(PkgConfig REQUIRED)
# The program itself links OpenBLAS, so the loader finds it before any other BLAS. ScaLAPACK and
# LAPACKE then call it too, whichever they were linked with and whichever the system prefers.
set(RC_SCIENCE_MODULES openblas sleef muparser zlib)
pkg_check_modules(RC_SCIENCE_PC REQUIRED IMPORTED_TARGET ${RC_SCIENCE_MODULES})
find_library(LAPACKE_LIBRARY NAMES lapacke openblas HINTS ${RC_SCIENCE_PC_LIBRARY_DIRS} REQUIRED)
set(RC_SCIENCE_LIBRARIES ${LAPACKE_LIBRARY} PkgConfig::RC_SCIENCE_PC m)

find_package(MPI REQUIRED COMPONENTS C)
# Debian keeps an HDF5 for each MPI. Its h5pcc may be the other's, and fails in a path with a space.
if(NOT HDF5_ROOT AND NOT DEFINED ENV{HDF5_ROOT}
   AND MPI_C_LIBRARIES MATCHES "^(/usr/lib/[^/]+)/openmpi/")
  if(EXISTS ${CMAKE_MATCH_1}/hdf5/openmpi)
    set(HDF5_ROOT ${CMAKE_MATCH_1}/hdf5/openmpi)
  endif()
endif()
set(HDF5_PREFER_PARALLEL TRUE)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "HDF5 was found without MPI support; point HDF5_ROOT at a parallel build")
endif()
# Debian's own CMake package for ScaLAPACK names a file that does not exist.
find_library(SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack REQUIRED)
pkg_check_modules(RC_JANSSON_PC REQUIRED IMPORTED_TARGET jansson)
set(RC_RUNTIME_LIBRARIES HDF5::HDF5 ${SCALAPACK_LIBRARY} MPI::MPI_C PkgConfig::RC_JANSSON_PC)
