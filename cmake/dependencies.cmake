find_package(PkgConfig REQUIRED)
pkg_check_modules(SCIENCE REQUIRED IMPORTED_TARGET openblas arpack sleef nlopt muparser inih zlib)
find_library(LAPACKE_LIBRARY NAMES lapacke openblas REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
include_directories(SYSTEM ${RANDOM123_INCLUDE_DIR})
set(RC_SCIENCE_LIBRARIES ${LAPACKE_LIBRARY} PkgConfig::SCIENCE m)

find_package(MPI REQUIRED COMPONENTS C)
set(HDF5_PREFER_PARALLEL TRUE)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "HDF5 was found without MPI support; point HDF5_ROOT at a parallel build")
endif()
# Debian's own CMake package for ScaLAPACK names a file that does not exist.
find_library(SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack REQUIRED)
find_library(CSV_LIBRARY NAMES csv REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
set(RC_RUNTIME_LIBRARIES HDF5::HDF5 ${SCALAPACK_LIBRARY} MPI::MPI_C ${CSV_LIBRARY}
                         PkgConfig::JANSSON)
