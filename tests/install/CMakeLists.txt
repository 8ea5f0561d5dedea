# A user's project. It takes clfilter from CLFILTER_GIT_URL if that is set, and otherwise from an installed package.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

if(CLFILTER_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(clfilter GIT_REPOSITORY "${CLFILTER_GIT_URL}" GIT_TAG "${CLFILTER_GIT_TAG}")
  FetchContent_MakeAvailable(clfilter)
  get_target_property(options clfilter COMPILE_OPTIONS)
  if(TARGET clfilter-tests OR "-Wall" IN_LIST options)
    message(FATAL_ERROR "clfilter's tests or warning flags have come along")
  endif()
else()
  find_package(clfilter 0.1 REQUIRED)
endif()

add_executable(blur blur.cpp)
target_link_libraries(blur PRIVATE clfilter::clfilter)
