# MinGW-w64 on Debian. CMAKE_FIND_ROOT_PATH names the folder in which setup.sh has put the libraries.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

set(CMAKE_CXX_FLAGS_INIT -DSPNG_STATIC)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(ZLIB_INCLUDE_DIR /usr/x86_64-w64-mingw32/include CACHE PATH "")
set(ZLIB_LIBRARY /usr/x86_64-w64-mingw32/lib/libz.a CACHE FILEPATH "")
set(Codecs_z_INCLUDE_DIR "${ZLIB_INCLUDE_DIR}" CACHE PATH "")
set(Codecs_z_LIBRARY "${ZLIB_LIBRARY}" CACHE FILEPATH "")

include("${CMAKE_CURRENT_LIST_DIR}/search_paths.cmake")
