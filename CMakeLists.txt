cmake_minimum_required(VERSION 3.26)
project(widemargin LANGUAGES CXX)

option(WIDEMARGIN_PYTHON "Build the Python module" ON)
option(WIDEMARGIN_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${WIDEMARGIN_WERROR})

# Fused multiply-adds are written out where they are meant. Left to the compiler, they would make
# a value depend on the loop that computed it, and break compensated sums.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off;-fno-math-errno>")

find_package(Threads REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)

file(GLOB core_sources CONFIGURE_DEPENDS
  cpp/base/*.cpp cpp/io/*.cpp cpp/kernel/*.cpp cpp/linear/*.cpp cpp/solver/*.cpp cpp/svm/*.cpp)
add_library(widemargin_core STATIC ${core_sources} cpp/simd/dispatch.cpp)
target_include_directories(widemargin_core PUBLIC cpp)
target_link_libraries(widemargin_core PUBLIC Threads::Threads)
include(cmake/Simd.cmake)

if(WIDEMARGIN_PYTHON)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  target_link_libraries(_core PRIVATE widemargin_core)
  install(TARGETS _core DESTINATION widemargin)
endif()
