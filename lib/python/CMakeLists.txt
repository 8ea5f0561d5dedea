set(sources module.cpp cuda.cpp devices.cpp files.cpp layouts.cpp pipelines.cpp)

# FindPython and nanobind's own rules would have to run the other system's Python. cmake/cross/windows_wheel.sh comes here.
if(CLFILTER_TARGET_PYTHON)
  set(nanobind_sources "${CLFILTER_NANOBIND}/src/nb_combined.cpp")
  set_source_files_properties(${nanobind_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-w;-fno-strict-aliasing")
  add_library(_core MODULE ${sources} ${nanobind_sources})
  set_target_properties(_core PROPERTIES PREFIX "" SUFFIX .pyd)
  target_compile_definitions(_core PRIVATE Py_LIMITED_API=0x030C0000 MS_WIN64)
  target_include_directories(_core SYSTEM PRIVATE
    "${CLFILTER_TARGET_PYTHON}/include" "${CLFILTER_NANOBIND}/include" "${CLFILTER_NANOBIND}/ext/robin_map/include")
  target_link_libraries(_core PRIVATE clfilter::clfilter "${CLFILTER_TARGET_PYTHON}/libs/python3.lib" -static)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

# nanobind compiles its own sources here, and they are not held to our warnings.
get_directory_property(warnings COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(_core PRIVATE ${warnings})
target_link_libraries(_core PRIVATE clfilter::clfilter)

install(DIRECTORY "${clfilter_generated}/python/" DESTINATION clfilter)

# The module and the command each find a share/clfilter/cl above them.
install(TARGETS _core LIBRARY DESTINATION clfilter)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/cl" DESTINATION clfilter/share/clfilter)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/cl" "${PROJECT_SOURCE_DIR}/images" DESTINATION "${SKBUILD_DATA_DIR}/share/clfilter")
