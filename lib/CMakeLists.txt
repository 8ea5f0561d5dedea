file(GLOB_RECURSE programs CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/cl/*.cl" "${PROJECT_SOURCE_DIR}/cl/*.c")
add_custom_command(
  OUTPUT embedded_sources.cpp
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${PROJECT_SOURCE_DIR}/cl" -DOUTPUT=embedded_sources.cpp
          -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${programs} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  VERBATIM)

add_library(clfilter "${CMAKE_CURRENT_BINARY_DIR}/embedded_sources.cpp")
add_library(clfilter::clfilter ALIAS clfilter)

# With CMAKE_UNITY_BUILD, each layer is one unit.
foreach(layer platform values files backends lowering context graph primitives methods operations execute)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${layer}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/platform/${clfilter_other_system}/[^/]*$")
  list(FILTER sources EXCLUDE REGEX "/loops/table.cpp$")
  if(clfilter_has_cuda)
    list(FILTER sources EXCLUDE REGEX "/cuda_absent.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "/cuda_(api|backend|capture|queue).cpp$")
  endif()
  if(TARGET Codecs::nifti2)
    list(FILTER sources EXCLUDE REGEX "/nifti/header_absent.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "/nifti/header.cpp$")
  endif()
  if(CLFILTER_CODECS STREQUAL "stb")
    list(FILTER sources EXCLUDE REGEX "/files/(tiff/.*|nifti/.*|jpeg_.*|png_reader|deflate|gzip|inks|gdal|xmp)\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "/files/small/[^/]*$")
  endif()
  target_sources(clfilter PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endforeach()

# libnifti's header defines macros with common names, and stb is compiled a second time with other formats.
set_source_files_properties(files/nifti/header.cpp files/small/stb_calls.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set_target_properties(clfilter PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  POSITION_INDEPENDENT_CODE ON WINDOWS_EXPORT_ALL_SYMBOLS ON UNITY_BUILD_MODE GROUP)
target_compile_features(clfilter PUBLIC cxx_std_20)
# A contracted or reordered sum would change the host's bytes. The host compiles some .cl files, with their pragmas.
if(MSVC)
  set(exact_arithmetic /fp:precise /Zc:preprocessor /wd4068 /wd5030)
else()
  set(exact_arithmetic -ffp-contract=off -fno-fast-math -Wno-unknown-pragmas)
endif()
target_compile_options(clfilter PRIVATE ${exact_arithmetic})

# The host's innermost loops, for a level of vectors. They are optimised in every kind of build, because a call that
# stayed behind could be linked into code for another level.
function(add_host_loops level)
  add_library(clfilter_${level} OBJECT values/loops/table.cpp)
  set_target_properties(clfilter_${level} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
  target_compile_features(clfilter_${level} PRIVATE cxx_std_20)
  target_compile_definitions(clfilter_${level} PRIVATE CLFILTER_LEVEL=${level})
  target_compile_options(clfilter_${level} PRIVATE ${exact_arithmetic} ${ARGN} "$<$<NOT:$<BOOL:${MSVC}>>:-O3;-fno-trapping-math>")
  target_include_directories(clfilter_${level} PRIVATE . include "${PROJECT_SOURCE_DIR}/cl")
  target_sources(clfilter PRIVATE $<TARGET_OBJECTS:clfilter_${level}>)
endfunction()
add_host_loops(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT MSVC AND NOT CMAKE_OSX_ARCHITECTURES)
  # GCC does not align Windows' stack for wide vectors.
  set(avx2 -mavx2 -mfma -mpopcnt "$<$<AND:$<BOOL:${WIN32}>,$<CXX_COMPILER_ID:GNU>>:-Wa$<COMMA>-muse-unaligned-vector-move>")
  add_host_loops(avx2 ${avx2})
  add_host_loops(avx512 ${avx2} -mavx512bw -mavx512dq -mavx512vl)
  target_compile_definitions(clfilter PRIVATE CLFILTER_HAS_X86_LOOPS)
endif()
target_compile_definitions(clfilter PRIVATE CLFILTER_VERSION="${PROJECT_VERSION}")
target_include_directories(clfilter
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE . "${PROJECT_SOURCE_DIR}/cl")
target_include_directories(clfilter SYSTEM PRIVATE "${CLHPP_INCLUDE_DIR}" "${STB_INCLUDE_DIR}")
target_link_libraries(clfilter PRIVATE
  OpenCL::OpenCL ${clfilter_codecs} Threads::Threads ${CMAKE_DL_LIBS}
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
if(MSVC)
  target_link_libraries(clfilter PUBLIC delayimp)
  target_link_options(clfilter PUBLIC /DELAYLOAD:OpenCL.dll)
endif()

if(clfilter_has_cuda)
  # After the system's, because the toolkit has OpenCL headers of its own.
  foreach(folder IN LISTS CUDAToolkit_INCLUDE_DIRS)
    if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
      target_compile_options(clfilter PRIVATE "-idirafter${folder}")
    endif()
  endforeach()
  target_compile_definitions(clfilter PRIVATE CLFILTER_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
endif()

if(CLFILTER_BUILD_PYTHON)
  add_subdirectory(python)
endif()
