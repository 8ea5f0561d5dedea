# Finds libdeflate and libspng, which have no CMake packages on Debian, as Codecs::deflate and Codecs::spng.
find_path(Codecs_deflate_INCLUDE_DIR libdeflate.h)
find_library(Codecs_deflate_LIBRARY deflate)
find_path(Codecs_spng_INCLUDE_DIR spng.h)
find_library(Codecs_spng_LIBRARY spng)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Codecs REQUIRED_VARS
  Codecs_deflate_LIBRARY Codecs_deflate_INCLUDE_DIR Codecs_spng_LIBRARY Codecs_spng_INCLUDE_DIR)

foreach(codec deflate spng)
  if(Codecs_FOUND AND NOT TARGET Codecs::${codec})
    add_library(Codecs::${codec} UNKNOWN IMPORTED)
    set_target_properties(Codecs::${codec} PROPERTIES
      IMPORTED_LOCATION "${Codecs_${codec}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${Codecs_${codec}_INCLUDE_DIR}")
  endif()
endforeach()
