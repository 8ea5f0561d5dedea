# Finds the libraries behind the file formats, not all of which have CMake packages on Debian, as Codecs::NAME.
# clfilter_codecs lists those targets.
set(codec_names spng tiff isal z lcms2 pugixml)
set(codec_headers spng.h tiffio.h isa-l.h zlib.h lcms2.h pugixml.hpp)
set(codec_variables "")
foreach(codec header IN ZIP_LISTS codec_names codec_headers)
  find_path(Codecs_${codec}_INCLUDE_DIR ${header})
  find_library(Codecs_${codec}_LIBRARY ${codec})
  list(APPEND codec_variables Codecs_${codec}_LIBRARY Codecs_${codec}_INCLUDE_DIR)
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Codecs REQUIRED_VARS ${codec_variables})

# A build without libnifti has no NIfTI.
find_path(Codecs_nifti2_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti)
find_library(Codecs_nifti2_LIBRARY nifti2)
if(Codecs_nifti2_INCLUDE_DIR AND Codecs_nifti2_LIBRARY)
  list(APPEND codec_names nifti2)
endif()

list(TRANSFORM codec_names PREPEND Codecs:: OUTPUT_VARIABLE clfilter_codecs)
foreach(codec IN LISTS codec_names)
  if(Codecs_FOUND AND NOT TARGET Codecs::${codec})
    add_library(Codecs::${codec} UNKNOWN IMPORTED)
    set_target_properties(Codecs::${codec} PROPERTIES
      IMPORTED_LOCATION "${Codecs_${codec}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${Codecs_${codec}_INCLUDE_DIR}")
  endif()
endforeach()
# Static libraries do not say what they need.
if(Codecs_FOUND)
  set_target_properties(Codecs::spng Codecs::tiff PROPERTIES INTERFACE_LINK_LIBRARIES Codecs::z)
endif()
