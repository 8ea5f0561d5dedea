find_package(doctest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp values/*.cpp files/*.cpp context/*.cpp operations/*.cpp pipeline/*.cpp)
add_executable(clfilter-tests ${sources})
set_source_files_properties(support/main.cpp context/opencl_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(clfilter-tests PRIVATE . "${PROJECT_SOURCE_DIR}/lib")
target_link_libraries(clfilter-tests PRIVATE clfilter_apps doctest::doctest OpenCL::OpenCL Codecs::deflate)
# Their time goes into the library and the drivers, and they compile several times faster so.
target_compile_options(clfilter-tests PRIVATE -O0)

file(GLOB test_files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp)
foreach(file IN LISTS test_files)
  string(REPLACE "_test.cpp" "" name "${file}")
  add_test(NAME ${name} COMMAND clfilter-tests "--source-file=*/${file}")
endforeach()
