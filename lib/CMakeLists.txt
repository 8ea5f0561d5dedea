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
  if(clfilter_has_cuda)
    list(FILTER sources EXCLUDE REGEX "/cuda_absent.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "/cuda_(api|backend|queue).cpp$")
  endif()
  target_sources(clfilter PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endforeach()

set_target_properties(clfilter PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  POSITION_INDEPENDENT_CODE ON WINDOWS_EXPORT_ALL_SYMBOLS ON UNITY_BUILD_MODE GROUP)
target_compile_features(clfilter PUBLIC cxx_std_20)
# A contracted or reordered sum would change the reference's bytes. The references compile some .cl files, with
# their pragmas.
if(MSVC)
  target_compile_options(clfilter PRIVATE /fp:precise /Zc:preprocessor /wd4068 /wd5030)
else()
  target_compile_options(clfilter PRIVATE -ffp-contract=off -fno-fast-math -Wno-unknown-pragmas)
endif()
target_compile_definitions(clfilter PRIVATE CLFILTER_VERSION="${PROJECT_VERSION}")
target_include_directories(clfilter
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE . "${PROJECT_SOURCE_DIR}/cl")
target_include_directories(clfilter SYSTEM PRIVATE "${CLHPP_INCLUDE_DIR}" "${STB_INCLUDE_DIR}")
target_link_libraries(clfilter PRIVATE
  OpenCL::OpenCL JPEG::JPEG ${clfilter_codecs} Threads::Threads ${CMAKE_DL_LIBS}
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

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
