cmake_minimum_required(VERSION 3.18)
project(dilithium_lab C)

option(DL_PYTHON "Build the Python extension" OFF)
option(DL_WERROR "Treat warnings as errors" OFF)
option(DL_TESTS "Build the C tests and fuzzers in tests/c" OFF)
option(DL_EMULATE_AVX512 "Run the AVX-512 kernels on AVX2, slowly, for tests; needs SIMDe" OFF)
set(DL_SANITIZE "" CACHE STRING "address (with UBSan and the fuzzers), memory, thread or valgrind")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

set(warnings -Wall -Wextra -Wshadow -Wvla $<$<BOOL:${DL_WERROR}>:-Werror>)
include_directories(csrc csrc/include)

if(DL_SANITIZE STREQUAL "valgrind")
  # The release code, but for the marks of DL_DECLASSIFY.
  add_compile_options(-gdwarf-4 -DDL_VALGRIND "SHELL:-include ${PROJECT_SOURCE_DIR}/tests/c/marks.h")
elseif(DL_SANITIZE)
  set(sanitize -fsanitize=${DL_SANITIZE})
  if(DL_SANITIZE STREQUAL "address")
    list(APPEND sanitize -fsanitize=undefined)
    if(CMAKE_C_COMPILER_ID MATCHES "Clang")
      # Tracing every comparison would slow the kernels tenfold.
      add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
    endif()
  elseif(DL_SANITIZE STREQUAL "memory")
    add_compile_options("SHELL:-include ${PROJECT_SOURCE_DIR}/tests/c/plain_intrinsics.h")
  endif()
  add_compile_options(${sanitize} -fno-sanitize-recover=all -g1 -fno-omit-frame-pointer -UNDEBUG)
  add_link_options(${sanitize})
endif()

function(sources_in variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/csrc/\\1/*.c")
  file(GLOB found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# The freestanding core.
sources_in(core scheme sign hash product lowmem kernels kernels/ref)
add_library(dilithium STATIC ${core})
target_compile_options(dilithium PRIVATE ${warnings})
set_source_files_properties(csrc/kernels/ref/plain.c PROPERTIES COMPILE_OPTIONS
  "-fno-inline;-fno-unroll-loops;-fno-tree-vectorize;-fno-tree-slp-vectorize")

# Instruction sets are enabled file by file; csrc/kernels/dispatch.c checks the same features.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  sources_in(avx2 kernels/avx2)
  sources_in(avx512 kernels/avx512)
  target_sources(dilithium PRIVATE ${avx2} ${avx512})
  target_compile_definitions(dilithium PUBLIC DL_X86)
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt -maes)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  set(ifma_flags ${avx512_flags} -mavx512ifma -mavx512vnni -mavx512vbmi -mavx512vbmi2)
  if(DL_EMULATE_AVX512)
    target_compile_definitions(dilithium PUBLIC DL_EMULATE_AVX512)
    set(avx512_flags ${avx2_flags} -Og -UNDEBUG -Wno-psabi
        -isystem${PROJECT_SOURCE_DIR}/tests/c/emulated)
    set(ifma_flags ${avx512_flags} -DDL_EMULATE_IFMA)
  endif()
  set_source_files_properties(${avx2} PROPERTIES COMPILE_OPTIONS "${avx2_flags}")
  set_source_files_properties(${avx512} PROPERTIES COMPILE_OPTIONS "${avx512_flags}")
  set_source_files_properties(csrc/kernels/avx512/ifma.c PROPERTIES COMPILE_OPTIONS "${ifma_flags}")
endif()

# What Python calls: the core with a heap and threads around it.
sources_in(host host)
add_library(dilithium_host STATIC ${host})
target_compile_options(dilithium_host PRIVATE ${warnings})
find_package(Threads REQUIRED)
target_link_libraries(dilithium_host PUBLIC dilithium Threads::Threads)

if(DL_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
endif()

if(DL_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  file(GLOB headers CONFIGURE_DEPENDS csrc/host/*.h)
  list(PREPEND headers ${PROJECT_SOURCE_DIR}/csrc/include/dilithium_lab.h)
  add_custom_command(
    OUTPUT _native.c
    COMMAND Python::Interpreter ${PROJECT_SOURCE_DIR}/tools/emit_binding.py _native.c ${headers}
    DEPENDS tools/emit_binding.py ${headers})
  Python_add_library(_native MODULE ${CMAKE_CURRENT_BINARY_DIR}/_native.c)
  Python_add_library(_calls MODULE csrc/python/calls.c)
  target_compile_options(_calls PRIVATE ${warnings})
  foreach(module _native _calls)
    set_target_properties(${module} PROPERTIES SUFFIX ".abi3.so")
    target_compile_definitions(${module} PRIVATE Py_LIMITED_API=0x030B0000)
    target_link_libraries(${module} PRIVATE dilithium_host)
    install(TARGETS ${module} DESTINATION dilithium_lab/core)
  endforeach()
  # The published numbers, and the sources that `dilithium-lab memory` cross-compiles.
  install(DIRECTORY data csrc DESTINATION dilithium_lab)
endif()
