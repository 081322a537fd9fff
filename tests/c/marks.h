/* Marks memory as secret, for MemorySanitizer or for Valgrind's Memcheck. Both see the mark as
 * "uninitialised". The Valgrind build includes this file before every other, to give the core its
 * DL_DECLASSIFY. */
#ifndef DL_TEST_MARKS_H
#define DL_TEST_MARKS_H

#include <stddef.h>

#ifdef DL_VALGRIND
#include <valgrind/memcheck.h>

#define MARK_SECRET(memory, bytes) ((void)VALGRIND_MAKE_MEM_UNDEFINED(memory, bytes))
#define MARK_PUBLIC(memory, bytes) ((void)VALGRIND_MAKE_MEM_DEFINED(memory, bytes))
#define DL_DECLASSIFY(address, bytes, reason) ((void)(reason), MARK_PUBLIC(address, bytes))

/* Whether any bit is marked. */
static inline int is_secret(const void *memory, size_t bytes)
{
    VALGRIND_DISABLE_ERROR_REPORTING;
    const int found = VALGRIND_CHECK_MEM_IS_DEFINED(memory, bytes) != 0;
    VALGRIND_ENABLE_ERROR_REPORTING;
    return found;
}
#else
#include <sanitizer/msan_interface.h>

#define MARK_SECRET(memory, bytes) __msan_poison(memory, bytes)
#define MARK_PUBLIC(memory, bytes) __msan_unpoison(memory, bytes)

static inline int is_secret(const void *memory, size_t bytes)
{
    return __msan_test_shadow(memory, bytes) >= 0;
}
#endif

#endif
