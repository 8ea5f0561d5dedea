# Debian's CMake package for it names /usr/include, which a cross build must not see.
find_path(DOCTEST_INCLUDE_DIR doctest/doctest.h REQUIRED)

# The tests' time goes into the library and the drivers, and they compile several times faster so.
add_compile_options($<IF:$<CXX_COMPILER_ID:MSVC>,/Od,-O0>)

add_library(test-main STATIC support/main.cpp)
target_include_directories(test-main SYSTEM PUBLIC "${DOCTEST_INCLUDE_DIR}")

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  support/*.cpp values/*.cpp files/*.cpp context/*.cpp graph/*.cpp operations/*.cpp execute/*.cpp)
list(REMOVE_ITEM sources support/main.cpp context/during_a_build.cpp)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(REMOVE_ITEM sources files/linux_test.cpp)
endif()
add_executable(clfilter-tests ${sources})
set_source_files_properties(context/opencl_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(clfilter-tests PRIVATE . "${PROJECT_SOURCE_DIR}/lib" "${PROJECT_SOURCE_DIR}/cl")
target_link_libraries(clfilter-tests PRIVATE clfilter_apps test-main OpenCL::OpenCL Codecs::z)

list(FILTER sources INCLUDE REGEX "_test.cpp$")
foreach(file IN LISTS sources)
  string(REPLACE "_test.cpp" "" name "${file}")
  add_test(NAME ${name} COMMAND clfilter-tests "--source-file=*/${file}")
endforeach()

# The command's tests, and their mock drivers, need Linux. portability/ has those for other systems.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

# If this fails, build the target `steps-page`.
add_test(NAME steps-page COMMAND diff "${PROJECT_SOURCE_DIR}/docs/steps.md" "${clfilter_generated}/steps.md")

add_executable(during-a-build context/during_a_build.cpp)
target_link_libraries(during-a-build PRIVATE clfilter_apps)
add_test(NAME context/during-a-build
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/context/during_a_build.sh" $<TARGET_FILE:during-a-build>)

# The tests of threads alone, for a build with ThreadSanitizer.
add_executable(thread-tests EXCLUDE_FROM_ALL
  support/support.cpp support/altered_backend.cpp context/dispatcher_test.cpp execute/rows_test.cpp)
target_include_directories(thread-tests PRIVATE . "${PROJECT_SOURCE_DIR}/lib" "${PROJECT_SOURCE_DIR}/cl")
target_link_libraries(thread-tests PRIVATE clfilter_apps test-main)

add_library(mock-driver MODULE command/mock_driver.cpp)
add_library(failing-launch MODULE command/failing_launch.cpp)
target_link_libraries(failing-launch PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_features(mock-driver PRIVATE cxx_std_20)
target_compile_features(failing-launch PRIVATE cxx_std_20)
add_custom_target(mocks DEPENDS mock-driver failing-launch)
set(mocks "MOCK_DRIVER=$<TARGET_FILE:mock-driver>" "FAILING_LIBRARY=$<TARGET_FILE:failing-launch>")
if(clfilter_has_cuda)
  add_library(mock-cuda MODULE command/mock_cuda.cpp)
  target_compile_features(mock-cuda PRIVATE cxx_std_20)
  target_include_directories(mock-cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  list(APPEND mocks "MOCK_CUDA=$<TARGET_FILE:mock-cuda>")
endif()
target_include_directories(mock-driver SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
file(GLOB scripts RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" command/*_test.sh)
foreach(script IN LISTS scripts)
  string(REPLACE "_test.sh" "" name "${script}")
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E env ${mocks}
                                bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
endforeach()

add_library(stand-in-driver MODULE portability/stand_in_driver.cpp)
target_link_libraries(stand-in-driver PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_features(stand-in-driver PRIVATE cxx_std_20)

add_executable(write-programs portability/write_programs.cpp)
target_link_libraries(write-programs PRIVATE clfilter_apps)
target_include_directories(write-programs PRIVATE "${PROJECT_SOURCE_DIR}/lib")
if(clfilter_has_cuda)
  target_compile_definitions(write-programs PRIVATE CLFILTER_HAS_CUDA)
  target_include_directories(write-programs SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  add_subdirectory(cuda)
endif()

# The second variable keeps PoCL from compiling each program twice.
get_property(all_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 900
  ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin"
  ENVIRONMENT "CLFILTER_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache;POCL_WORK_GROUP_SPECIALIZATION=0")
