/* Wiping the stack. C cannot tell how deep its calls went, so the depth is a constant. */
#include "lowmem/pieces.h"

/* Painting the stack of the emulated cores shows that these cover gcc 12 and clang 14. Only gcc 12
 * gets no margin. For another compiler or core, check against -fstack-usage, and define your own.
 * It has to cover dl_keccak_hook too. */
#ifndef DL_LOWMEM_STACK_WIPE_BYTES
#if UINTPTR_MAX > UINT32_MAX || !defined(__OPTIMIZE__)
#define DL_LOWMEM_STACK_WIPE_BYTES 2048
#elif !defined(__OPTIMIZE_SIZE__) || defined(DL_KECCAK_HOOK)
#define DL_LOWMEM_STACK_WIPE_BYTES 640
#elif !defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M' || __GNUC__ != 12
#define DL_LOWMEM_STACK_WIPE_BYTES 448 /* clang calls itself gcc 4 */
#elif __ARM_ARCH_ISA_THUMB == 1
#define DL_LOWMEM_STACK_WIPE_BYTES 344
#else
#define DL_LOWMEM_STACK_WIPE_BYTES 320
#endif
#endif

/* One array, since a second frame would leave a gap where it saves registers. */
#define WIPE(bytes)                                                                                \
    volatile uint32_t used[(bytes) / 4];                                                           \
    for (unsigned n = 0; n < sizeof used / sizeof *used; n++)                                      \
    used[n] = 0

DL_NOINLINE void dl_wipe_stack(void)
{
    WIPE(DL_LOWMEM_STACK_WIPE_BYTES);
}

DL_NOINLINE void dl_wipe_deeper_stack(void)
{
    WIPE(DL_LOWMEM_STACK_WIPE_BYTES * 3 / 2);
}
