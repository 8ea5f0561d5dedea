cmake_minimum_required(VERSION 3.22)
project(clfilter VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Image filters that give the same bytes on every OpenCL and CUDA device")

option(CLFILTER_BUILD_APPS "Build the command and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(CLFILTER_BUILD_PYTHON "Build the Python module" OFF)
option(CLFILTER_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(CLFILTER_WERROR "Make compiler warnings errors" OFF)
set(CLFILTER_CUDA AUTO CACHE STRING "The CUDA backend: AUTO, ON or OFF")

include(GNUInstallDirs)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
  endif()
  set(CMAKE_CXX_EXTENSIONS OFF)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${CLFILTER_WERROR}>:-Werror>)

  # The build folder is laid out like a prefix, with a link to the .cl files, so that an edit needs no build.
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/clfilter")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/cl" "${PROJECT_BINARY_DIR}/share/clfilter/cl" SYMBOLIC)
endif()

include(dependencies)
add_subdirectory(lib)
if(CLFILTER_BUILD_APPS)
  add_subdirectory(apps)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CLFILTER_INSTALL)
  include(install)
endif()
