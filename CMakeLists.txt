cmake_minimum_required(VERSION 3.18)
project(dilithium_lab C)

option(DL_PYTHON "Build the Python extension" OFF)
option(DL_WERROR "Treat warnings as errors" OFF)
option(DL_TESTS "Build the C tests and fuzzers in tests/c" OFF)
option(DL_EMULATE_AVX512 "Run the AVX-512 kernels on AVX2, slowly, for tests; needs SIMDe" OFF)
set(DL_SANITIZE "" CACHE STRING "address (with UBSan and the fuzzers), memory, thread or valgrind")
set(DL_KERNELS auto CACHE STRING "On Cortex-M: tuned, portable, or auto for tuned where they can run")
option(DL_KECCAK_HOOK "Call the firmware's dl_keccak_hook for every Keccak permutation" OFF)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
if(top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(DL_PYTHON)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()

set(warnings -Wall -Wextra -Wshadow -Wvla $<$<BOOL:${DL_WERROR}>:-Werror>)
include_directories(csrc csrc/include)

if(DL_SANITIZE STREQUAL "valgrind")
  # The release code, but for the marks of DL_DECLASSIFY.
  add_compile_options(-gdwarf-4 -g1 -DDL_VALGRIND
                      "SHELL:-include ${PROJECT_SOURCE_DIR}/tests/c/marks.h")
elseif(DL_SANITIZE)
  set(sanitize -fsanitize=${DL_SANITIZE})
  if(DL_SANITIZE STREQUAL "address")
    list(APPEND sanitize -fsanitize=undefined)
    if(CMAKE_C_COMPILER_ID MATCHES "Clang")
      # Tracing every comparison would slow the kernels tenfold.
      add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
    endif()
  endif()
  if(DL_SANITIZE STREQUAL "memory") # optimised as a release is, since that may add a branch
    add_compile_options("SHELL:-include ${PROJECT_SOURCE_DIR}/tests/c/plain_intrinsics.h")
  else() # unrolled kernels take minutes to instrument
    add_compile_options(-O1 -DDL_KEEP_LOOPS)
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
add_library(dilithium_lab::dilithium ALIAS dilithium)
target_include_directories(dilithium INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/csrc/include> $<INSTALL_INTERFACE:include>)
target_compile_options(dilithium PRIVATE ${warnings})
target_compile_definitions(dilithium PRIVATE $<$<BOOL:${DL_KECCAK_HOOK}>:DL_KECCAK_HOOK>)
if(CMAKE_SYSTEM_NAME MATCHES "^Generic")
  target_compile_options(dilithium PRIVATE -ffreestanding -ffunction-sections -fdata-sections)
endif()
set_source_files_properties(csrc/kernels/ref/plain.c PROPERTIES COMPILE_OPTIONS
  "-fno-inline;-fno-unroll-loops;-fno-tree-vectorize;-fno-tree-slp-vectorize")

# Whether the preprocessor finds the condition true. The compiler knows its target, where
# CMAKE_SYSTEM_PROCESSOR may name the host. A universal build for macOS must meet it on every CPU.
function(check_target variable condition)
  include(CheckCSourceCompiles)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_REQUIRED_QUIET ON)
  get_directory_property(inherited COMPILE_OPTIONS) # where a parent project may have its -mcpu
  list(FILTER inherited INCLUDE REGEX "^-m")
  list(JOIN inherited " " CMAKE_REQUIRED_FLAGS)
  check_c_source_compiles("#if !(${condition})
    #error
    #endif
    int main(void) { return 0; }" ${variable})
endfunction()

check_target(DL_HAS_X86 "__x86_64__ && __SIZEOF_POINTER__ == 8")
check_target(DL_HAS_NEON "__AARCH64EL__ && __ARM_NEON && __SIZEOF_POINTER__ == 8")
if(CMAKE_OSX_ARCHITECTURES MATCHES ";" AND NOT DL_HAS_X86 AND NOT DL_HAS_NEON)
  message(WARNING "dilithium_lab: a universal build has only the portable back end. For the vector "
                  "ones, build for one architecture, as with ARCHFLAGS='-arch arm64'.")
endif()

# Instruction sets are enabled file by file; csrc/kernels/dispatch.c checks the same features.
if(DL_HAS_X86)
  sources_in(avx2 kernels/avx2)
  sources_in(avx512 kernels/avx512)
  target_sources(dilithium PRIVATE ${avx2} ${avx512})
  target_compile_definitions(dilithium PUBLIC DL_X86)
  # gcc would clear and copy small structures with `rep`, which takes longer to start than memset.
  target_compile_options(dilithium PRIVATE $<$<C_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt -maes)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  set(ifma_flags ${avx512_flags} -mavx512ifma -mavx512vnni -mavx512vbmi -mavx512vbmi2)
  if(DL_EMULATE_AVX512)
    target_compile_definitions(dilithium PUBLIC DL_EMULATE_AVX512)
    set(avx512_flags ${avx2_flags} -Og -DDL_KEEP_LOOPS -UNDEBUG -Wno-psabi
        -isystem${PROJECT_SOURCE_DIR}/tests/c/emulated)
    set(ifma_flags ${avx512_flags} -DDL_EMULATE_IFMA)
  elseif(DL_SANITIZE STREQUAL "valgrind") # which cannot run these
    list(APPEND avx512_flags -Og -DDL_KEEP_LOOPS)
    list(APPEND ifma_flags -Og -DDL_KEEP_LOOPS)
  endif()
  set_source_files_properties(${avx2} PROPERTIES COMPILE_OPTIONS "${avx2_flags}")
  set_source_files_properties(${avx512} PROPERTIES COMPILE_OPTIONS "${avx512_flags}")
  set_source_files_properties(csrc/kernels/avx512/ifma.c PROPERTIES COMPILE_OPTIONS "${ifma_flags}")
elseif(DL_HAS_NEON)
  sources_in(neon kernels/neon)
  target_sources(dilithium PRIVATE ${neon})
  target_compile_definitions(dilithium PUBLIC DL_NEON)
  # gcc's first scheduling pass hoists loads until the registers run out.
  set(neon_flags $<$<C_COMPILER_ID:GNU>:-fno-schedule-insns>)
  set_source_files_properties(${neon} PROPERTIES COMPILE_OPTIONS "${neon_flags}")
  set_property(SOURCE csrc/kernels/neon/aes.c APPEND PROPERTY COMPILE_OPTIONS -march=armv8-a+crypto)
  set_property(SOURCE csrc/kernels/neon/keccak_sha3.c APPEND PROPERTY COMPILE_OPTIONS
    -march=armv8.2-a+sha3)
endif()

if(NOT DL_KERNELS MATCHES "^(auto|tuned|portable)$")
  message(FATAL_ERROR "DL_KERNELS must be auto, tuned or portable, not '${DL_KERNELS}'")
elseif(DL_KERNELS STREQUAL "auto" AND CMAKE_CROSSCOMPILING)
  check_target(DL_HAS_ARMV7EM "__ARM_ARCH_PROFILE == 'M' && __ARM_FEATURE_DSP && !__ARMEB__")
endif()
if(DL_KERNELS STREQUAL "tuned" OR (DL_KERNELS STREQUAL "auto" AND DL_HAS_ARMV7EM))
  message(STATUS "dilithium_lab: using the tuned kernels for ARMv7E-M")
  sources_in(armv7em kernels/armv7em)
  file(GLOB assembly CONFIGURE_DEPENDS csrc/kernels/armv7em/*.S)
  # The C compiler takes these too, so a toolchain file needs no flags for an assembler.
  set_source_files_properties(${assembly} PROPERTIES LANGUAGE C COMPILE_OPTIONS -xassembler-with-cpp)
  target_sources(dilithium PRIVATE ${armv7em} ${assembly})
  target_compile_definitions(dilithium PRIVATE DL_ARMV7EM)
endif()

if(NOT DL_PYTHON)
  install(TARGETS dilithium EXPORT dilithium_lab-config ARCHIVE DESTINATION lib)
  install(DIRECTORY csrc/include/ DESTINATION include)
  install(EXPORT dilithium_lab-config NAMESPACE dilithium_lab:: DESTINATION lib/cmake/dilithium_lab)
endif()

# What Python calls: the core with a heap and threads around it.
if(UNIX AND NOT CMAKE_SYSTEM_NAME MATCHES "^Generic")
  sources_in(host host)
  add_library(dilithium_host STATIC ${host})
  if(NOT top_level)
    set_target_properties(dilithium_host PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  target_compile_options(dilithium_host PRIVATE ${warnings})
  find_package(Threads REQUIRED)
  target_link_libraries(dilithium_host PUBLIC dilithium Threads::Threads)
endif()

if(DL_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
endif()

if(DL_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  file(GLOB headers CONFIGURE_DEPENDS csrc/host/*.h)
  list(PREPEND headers ${PROJECT_SOURCE_DIR}/csrc/include/dilithium_lab_status.h
                       ${PROJECT_SOURCE_DIR}/csrc/include/dilithium_lab.h)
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
  # For the manifest of `dilithium-lab reproduce`. Single files add their instruction sets.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  set(own_flags "$<JOIN:$<TARGET_PROPERTY:dilithium,COMPILE_OPTIONS>, >")
  file(GENERATE OUTPUT FLAGS CONTENT "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}} ${own_flags}")
  install(FILES ${PROJECT_BINARY_DIR}/FLAGS DESTINATION dilithium_lab)
  if(EXISTS ${PROJECT_SOURCE_DIR}/.git) # for --version; dilithium_lab/_version.py reads it
    execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_FILE ${PROJECT_BINARY_DIR}/COMMIT ERROR_QUIET)
    install(FILES ${PROJECT_BINARY_DIR}/COMMIT DESTINATION dilithium_lab OPTIONAL)
  endif()
endif()
