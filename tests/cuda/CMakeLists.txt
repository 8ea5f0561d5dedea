# The simulated driver and NVRTC, under their real names in a folder of their own.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/simulated-cuda")
set(CMAKE_CXX_STANDARD 20)
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -idirafter OUTPUT_VARIABLE toolkit_headers)
add_compile_options(${toolkit_headers})

add_library(simulated-driver SHARED simulated/devices.cpp simulated/programs.cpp simulated/streams.cpp)
set_target_properties(simulated-driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(simulated-driver PRIVATE OpenCL::OpenCL)

add_library(simulated-compiler SHARED simulated/compiler.cpp)
string(REGEX REPLACE "^11$" "11.2" nvrtc_version ${CUDAToolkit_VERSION_MAJOR})
set_target_properties(simulated-compiler PROPERTIES OUTPUT_NAME nvrtc SOVERSION ${nvrtc_version})

add_executable(clfilter-cuda-tests borrowing.cpp)
target_link_libraries(clfilter-cuda-tests PRIVATE clfilter_apps test-main simulated-driver)
add_test(NAME cuda/borrowing COMMAND clfilter-cuda-tests)
set_tests_properties(cuda/borrowing PROPERTIES ENVIRONMENT
  "LD_LIBRARY_PATH=${CMAKE_LIBRARY_OUTPUT_DIRECTORY};CLFILTER_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache;POCL_WORK_GROUP_SPECIALIZATION=0")
