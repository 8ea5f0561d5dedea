find_package(CLI11 2.1 REQUIRED)

# The programs see the library's public headers alone.
file(GLOB sources CONFIGURE_DEPENDS common/*.cpp platform/*.cpp platform/${clfilter_system}/*.cpp)
add_library(clfilter_apps STATIC ${sources})
target_include_directories(clfilter_apps PUBLIC .)
target_link_libraries(clfilter_apps PUBLIC clfilter::clfilter nlohmann_json::nlohmann_json Threads::Threads PRIVATE CLI11::CLI11)

file(GLOB sources CONFIGURE_DEPENDS command/*.cpp command/check/*.cpp)
add_executable(clfilter_command ${sources})
set_target_properties(clfilter_command PROPERTIES OUTPUT_NAME clfilter)
target_link_libraries(clfilter_command PRIVATE clfilter_apps OpenCL::OpenCL)

if(MSVC)
  target_sources(clfilter_apps INTERFACE platform/windows/clfilter.manifest)
  target_link_options(clfilter_command PRIVATE setargv.obj)
elseif(WIN32)
  target_sources(clfilter_apps INTERFACE platform/windows/clfilter.rc)
endif()

# The man page, the completion and the Python functions. In a cross build the generator needs an emulator.
if(NOT CMAKE_CROSSCOMPILING OR CLFILTER_BUILD_PYTHON)
  add_executable(clfilter-generate generate/main.cpp generate/manual.cpp generate/python.cpp)
  target_link_libraries(clfilter-generate PRIVATE clfilter_apps)
  set(generated completion.bash clfilter.1 steps.md python/_steps.py python/_operations.py python/dask.py)
  list(TRANSFORM generated PREPEND "${clfilter_generated}/")
  add_custom_command(OUTPUT ${generated} COMMAND clfilter-generate "${clfilter_generated}" DEPENDS clfilter-generate VERBATIM)
  add_custom_target(generated ALL DEPENDS ${generated})
  # This page is also kept with the manual, so that it can be read without a build.
  add_custom_target(steps-page "${CMAKE_COMMAND}" -E copy "${clfilter_generated}/steps.md" "${PROJECT_SOURCE_DIR}/docs" VERBATIM)
  add_dependencies(steps-page generated)
endif()

if(SKBUILD)
  install(TARGETS clfilter_command RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}")
else()
  add_executable(clfilter-benchmark benchmark/cases.cpp benchmark/main.cpp benchmark/measure.cpp benchmark/tables.cpp)
  target_link_libraries(clfilter-benchmark PRIVATE clfilter_apps)
  add_executable(clfilter-samples samples/main.cpp)
  target_link_libraries(clfilter-samples PRIVATE clfilter::clfilter)
endif()
