# Zig's clang, which brings the C and C++ libraries' headers for macOS, on Arm. setup.sh has put it in the folder
# that CMAKE_FIND_ROOT_PATH names.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_FIND_ROOT_PATH)
set(CMAKE_CXX_COMPILER "${CMAKE_FIND_ROOT_PATH}/zig/bin/zig" c++ -target aarch64-macos.14.0)
set(CMAKE_INSTALL_NAME_TOOL true)
foreach(kind CREATE APPEND)
  set(CMAKE_CXX_ARCHIVE_${kind} "${CMAKE_FIND_ROOT_PATH}/zig/bin/zig ar --format=darwin qcs <TARGET> <OBJECTS>")
endforeach()
set(CMAKE_CXX_ARCHIVE_FINISH "")

# No libraries for image files are to be had for it.
set(CLFILTER_CODECS stb CACHE STRING "")
set(OpenCL_LIBRARY "${CMAKE_FIND_ROOT_PATH}/usr/lib/libOpenCL.tbd" CACHE FILEPATH "")
set(OpenCL_INCLUDE_DIR "${CMAKE_FIND_ROOT_PATH}/usr/include" CACHE PATH "")
include("${CMAKE_CURRENT_LIST_DIR}/search_paths.cmake")
