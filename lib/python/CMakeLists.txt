find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

# nanobind compiles its own sources here, and they are not held to our warnings.
get_directory_property(warnings COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS module.cpp cuda.cpp devices.cpp files.cpp layouts.cpp pipelines.cpp)
target_compile_options(_core PRIVATE ${warnings})
target_link_libraries(_core PRIVATE clfilter::clfilter)

install(DIRECTORY "${clfilter_generated}/python/" DESTINATION clfilter)

# The module and the command each find a share/clfilter/cl above them.
install(TARGETS _core LIBRARY DESTINATION clfilter)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/cl" DESTINATION clfilter/share/clfilter)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/cl" "${PROJECT_SOURCE_DIR}/images" DESTINATION "${SKBUILD_DATA_DIR}/share/clfilter")
