# For the toolchain files: libraries and headers come only from the folder that CMAKE_FIND_ROOT_PATH names.
set(CMAKE_PREFIX_PATH /usr)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
