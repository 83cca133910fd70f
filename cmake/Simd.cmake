# Compiles cpp/simd/target.cpp into widemargin_core once for each instruction set.

find_package(xsimd 14 CONFIG QUIET)
if(xsimd_FOUND)
  get_target_property(XSIMD_INCLUDE xsimd INTERFACE_INCLUDE_DIRECTORIES)
elseif(NOT XSIMD_INCLUDE)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
      "from importlib.util import find_spec; print(*find_spec('pythran').submodule_search_locations)"
    OUTPUT_VARIABLE XSIMD_INCLUDE OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()

function(add_instruction_set name)
  add_library(simd_${name} OBJECT cpp/simd/target.cpp)
  target_include_directories(simd_${name} PRIVATE cpp)
  target_include_directories(simd_${name} SYSTEM PRIVATE ${XSIMD_INCLUDE})
  target_compile_definitions(simd_${name} PRIVATE
    WIDEMARGIN_TARGET="${name}" WIDEMARGIN_TARGET_SET=${name}_set)
  # Always optimised: helpers left out of line could be shared between instruction sets.
  target_compile_options(simd_${name} PRIVATE -O3 ${ARGN})
  target_sources(widemargin_core PRIVATE $<TARGET_OBJECTS:simd_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_instruction_set(baseline)
  add_instruction_set(avx2 -mavx2 -mfma)
  # GCC 12 warns about the undefined vectors inside its own AVX-512 intrinsics.
  add_instruction_set(avx512 -mavx512f -mavx512cd -mavx512dq -mfma
    -Wno-uninitialized $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_instruction_set(neon)
else()
  message(FATAL_ERROR "widemargin builds for x86-64 and 64-bit Arm, not ${CMAKE_SYSTEM_PROCESSOR}")
endif()
