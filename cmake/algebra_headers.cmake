# Lets the sources say <cblas.h> and <lapacke.h>, wherever the chosen library keeps them and
# whatever it calls them. Those beside the library come first.
get_filename_component(blas_folder ${BLAS_LIBRARY} DIRECTORY)
foreach(header cblas lapacke)
  string(TOUPPER ${header}_HEADER variable)
  set(names ${header}.h)
  if(BLAS_LIBRARY MATCHES "mkl[^/]*$")
    set(names mkl_${header}.h)
  endif()
  find_file(${variable} ${names} PATH_SUFFIXES flexiblas openblas blis mkl REQUIRED
            HINTS ${blas_folder}/../include ${blas_folder}/../../include ENV CPATH
                  ${RC_OPENBLAS_PC_INCLUDE_DIRS})
  file(CONFIGURE OUTPUT algebra/${header}.h CONTENT "#include \"${${variable}}\"\n")
endforeach()
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/algebra)
