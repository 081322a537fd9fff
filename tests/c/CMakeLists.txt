# What is built depends on DL_SANITIZE. Each program says at its top what it shows.
add_compile_options(${warnings})
add_library(harness STATIC calls.c cases.c)
target_link_libraries(harness PUBLIC dilithium_host)

function(add_program name)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE harness ${ARGN})
endfunction()

# Passes if the program, with that fault planted, fails and says so. A sanitizer aborts, which CTest
# always counts as a failure, so a shell stands between them.
function(add_planted_fault program fault report)
  add_test(NAME planted_${fault}
    COMMAND sh -c "\"$@\" || echo caught" sh ${launcher} $<TARGET_FILE:${program}> ${fault})
  set_tests_properties(planted_${fault} PROPERTIES PASS_REGULAR_EXPRESSION "${report}.*caught")
endfunction()

if(NOT DL_SANITIZE MATCHES "memory|thread")
  add_program(fingerprints)
endif()

if(DL_SANITIZE MATCHES "memory|valgrind")
  if(DL_SANITIZE STREQUAL "valgrind")
    set(launcher valgrind --quiet --error-exitcode=1 --exit-on-first-error=yes --read-inline-info=no
                 --suppressions=${CMAKE_CURRENT_SOURCE_DIR}/valgrind.supp)
  endif()
  add_program(test_secrets -Wl,--wrap=malloc,--wrap=aligned_alloc,--wrap=free)
  target_sources(test_secrets PRIVATE carries.c)
  add_test(NAME secrets COMMAND ${launcher} $<TARGET_FILE:test_secrets>)
  add_planted_fault(test_secrets branch "uninitiali[sz]ed.value.*careless_exceeds")
  add_planted_fault(test_secrets address "uninitiali[sz]ed.value.*careless_exceeds")
  add_planted_fault(test_secrets residue "expected !is_secret")
else()
  add_program(test_threads)
  add_test(NAME threads COMMAND test_threads)
  if(DL_SANITIZE STREQUAL "thread")
    # The sanitizer drops a race once the first access has left its history.
    set(launcher env TSAN_OPTIONS=history_size=7)
    add_planted_fault(test_threads race "data race")
  else()
    if(DL_HAS_NEON AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
      add_program(instructions -static) # at the addresses that its symbols give
    endif()
    add_program(test_strategies)
    add_test(NAME strategies COMMAND test_strategies)
    add_program(test_tables)
    add_test(NAME tables COMMAND test_tables)
    if(DL_SANITIZE)
      add_planted_fault(test_tables bound "Assertion.*DL_INVERSE_NTT_IN")
    endif()
  endif()
endif()

if(DL_SANITIZE STREQUAL "address" AND CMAKE_C_COMPILER_ID MATCHES "Clang")
  foreach(target verify sign)
    add_program(fuzz_${target} -fsanitize=fuzzer)
    add_test(NAME fuzz_${target}
      COMMAND fuzz_${target} -seed=1 -max_len=256 -len_control=0 -verbosity=0 -print_funcs=0
              -runs=1000)
  endforeach()
endif()

if(NOT DL_SANITIZE AND NOT DL_EMULATE_AVX512) # whose registers are stack slots
  add_program(test_stack)
  add_test(NAME stack COMMAND test_stack)
endif()
