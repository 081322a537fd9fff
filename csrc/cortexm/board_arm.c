/* What the Cortex-M boards need of their own. */
#include "cortexm/board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

void board_semihost(uint32_t operation, const void *argument)
{
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

/* ---- Time. SysTick has 24 bits, too few for a long signature, so these use a 32-bit timer. ----
 */

#ifdef __ARM_ARCH_6M__
enum { TIMER = 0x40008000 }; /* the nRF51's TIMER0 */

static void start_timer(void)
{
    REGISTER(TIMER + 0x508) = 3; /* 32 bits */
    REGISTER(TIMER + 0x510) = 0; /* 16 MHz */
    REGISTER(TIMER) = 1;
}

uint32_t board_ticks(void)
{
    REGISTER(TIMER + 0x40) = 1; /* capture */
    return REGISTER(TIMER + 0x540);
}

uint32_t board_instructions(uint32_t ticks)
{
    return 62 * ticks + ticks / 2;
}
#else
#ifdef __ARM_ARCH_8M_MAIN__
enum { TIMER = 0x50000000, NANOSECONDS = 50 }; /* it counts down, once in so many */
#else
enum { TIMER = 0x40000000, NANOSECONDS = 40 };
#endif

static void start_timer(void)
{
    REGISTER(TIMER + 8) = UINT32_MAX;
    REGISTER(TIMER + 4) = UINT32_MAX;
    REGISTER(TIMER) = 1;
}

uint32_t board_ticks(void)
{
    return ~REGISTER(TIMER + 4);
}

uint32_t board_instructions(uint32_t ticks)
{
    return NANOSECONDS * ticks;
}
#endif

void board_spin(uint32_t rounds)
{
    __asm__ volatile(".syntax unified\n1: subs %0, #1\nbne 1b" : "+l"(rounds) : : "cc");
}

/* ---- The fence ---- */

#ifdef __ARM_ARCH_8M_MAIN__
enum { READ_WRITE = 1 << 1, READ_ONLY = 3 << 1 };

static void allow(unsigned region, uintptr_t base, uint32_t bytes, uint32_t access)
{
    REGISTER(0xe000ed98) = region;
    REGISTER(0xe000ed9c) = base | access;
    REGISTER(0xe000eda0) = (base + bytes - 32) | 1;
}

static void allow_all(uint32_t bytes)
{
    REGISTER(0xe000edc0) = 0x44; /* all of it is normal memory, not cached */
    allow(0, (uintptr_t)flash_start, 1 << 22, READ_ONLY);
    allow(1, TIMER, 1 << 12, READ_WRITE);
    allow(2, (uintptr_t)outside_start, (uint32_t)(stack_top - outside_start), READ_WRITE);
    allow(3, (uintptr_t)ram_start, bytes, READ_WRITE);
}
#else
enum { READ_WRITE = 3, READ_ONLY = 6 };

/* Opens the first `eighths` eighths of the 2^log_size bytes at `base`. */
static void allow(unsigned region, uintptr_t base, unsigned log_size, unsigned eighths,
                  uint32_t access)
{
    REGISTER(0xe000ed98) = region;
    REGISTER(0xe000ed9c) = base;
    REGISTER(0xe000eda0) = access << 24 | (0xffu << eighths & 0xff) << 8 | (log_size - 1) << 1 | 1;
}

/* A region is a power of two in eighths, so each octal digit of bytes / 32 takes one. */
static void allow_all(uint32_t bytes)
{
    allow(0, 0, 22, 8, READ_ONLY);
    allow(1, TIMER, 12, 8, READ_WRITE);
    allow(2, (uintptr_t)outside_start, 24, 8, READ_WRITE);
    for (unsigned region = 3, log_size = 8; region < 8; region++, log_size += 3)
        allow(region, (uintptr_t)ram_start + (bytes >> log_size << log_size), log_size,
              bytes >> (log_size - 3) & 7, READ_WRITE);
}
#endif

void board_fence(uint32_t bytes)
{
    REGISTER(0xe000ed94) = 0;
    allow_all(bytes);
    REGISTER(0xe000ed94) = 1; /* on, with no background region */
    __asm__ volatile("dsb\nisb" ::: "memory");
}

/* The callee runs on the process stack, so that the fault handler keeps a stack of its own. */
__attribute__((naked)) int board_call(__attribute__((unused)) int (*function)(void),
                                      __attribute__((unused)) void *top)
{
    __asm__(".syntax unified\n"
            "push {r4, lr}\n"
            "msr psp, r1\n"
            "movs r1, #2\n"
            "msr control, r1\n"
            "isb\n"
            "blx r0\n"
            "movs r1, #0\n"
            "msr control, r1\n"
            "isb\n"
            "pop {r4, pc}");
}

/* ---- Start-up ---- */

void board_reset(void)
{
    start_timer();
    board_start();
}

static void fault(void)
{
    board_begin("fault");
    if (BOARD_HAS_MPU) {
        board_number("mpu_status", REGISTER(0xe000ed28) & 0xff);
        board_number("address", REGISTER(0xe000ed34));
    }
    board_end();
    board_exit(1);
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*handlers[3])(void); /* reset, NMI and HardFault, which the other faults escalate to */
} vectors = {stack_top, {board_reset, fault, fault}};
