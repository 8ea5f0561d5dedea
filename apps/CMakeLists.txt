find_package(CLI11 2.1 REQUIRED)

# The programs see the library's public headers alone.
add_library(clfilter_apps STATIC common/arguments.cpp common/check_cases.cpp common/samples.cpp common/syntax.cpp)
target_include_directories(clfilter_apps PUBLIC .)
target_link_libraries(clfilter_apps PUBLIC clfilter::clfilter nlohmann_json::nlohmann_json Threads::Threads PRIVATE CLI11::CLI11)

file(GLOB sources CONFIGURE_DEPENDS command/*.cpp platform/*.cpp)
add_executable(clfilter_command ${sources})
set_target_properties(clfilter_command PROPERTIES OUTPUT_NAME clfilter)
target_link_libraries(clfilter_command PRIVATE clfilter_apps)

if(SKBUILD)
  install(TARGETS clfilter_command RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}")
else()
  add_executable(clfilter-benchmark benchmark/cases.cpp benchmark/main.cpp benchmark/measure.cpp benchmark/tables.cpp)
  target_link_libraries(clfilter-benchmark PRIVATE clfilter_apps)
  add_executable(clfilter-generate generate/main.cpp generate/manual.cpp generate/python.cpp)
  target_link_libraries(clfilter-generate PRIVATE clfilter_apps)
  add_custom_target(generate clfilter-generate "${PROJECT_SOURCE_DIR}")
  add_executable(clfilter-samples samples/main.cpp)
  target_link_libraries(clfilter-samples PRIVATE clfilter::clfilter)
endif()
