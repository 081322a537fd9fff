#include "cortexm/board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

/* ---- Semihosting ---- */

enum { SYS_WRITE0 = 0x04, SYS_EXIT = 0x18, EXIT_DONE = 0x20026, EXIT_ERROR = 0x20023 };

static void semihost(uint32_t operation, const void *argument)
{
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void print(const char *text)
{
    semihost(SYS_WRITE0, text);
}

static void print_name(const char *name)
{
    print(", \"");
    print(name);
    print("\": ");
}

void board_begin(const char *event)
{
    print("{\"event\": \"");
    print(event);
    print("\"");
}

void board_text(const char *name, const char *text)
{
    print_name(name);
    print("\"");
    print(text);
    print("\"");
}

void board_number(const char *name, uint32_t value)
{
    static char digits[11];
    char *first = digits + 10;
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    print_name(name);
    print(first);
}

void board_hex(const char *name, const uint8_t *bytes, size_t count)
{
    static char text[65];
    print_name(name);
    print("\"");
    while (count) {
        char *next = text;
        for (; count && next < text + 64; count--, bytes++) {
            *next++ = "0123456789abcdef"[*bytes >> 4];
            *next++ = "0123456789abcdef"[*bytes & 15];
        }
        *next = 0;
        print(text);
    }
    print("\"");
}

void board_end(void)
{
    print("}\n");
}

void board_exit(int failed)
{
    for (;;)
        semihost(SYS_EXIT, (void *)(failed ? EXIT_ERROR : EXIT_DONE));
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
enum { TIMER = 0x40000000 }; /* counts down at 25 MHz */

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
    return 40 * ticks;
}
#endif

void board_spin(uint32_t rounds)
{
    __asm__ volatile(".syntax unified\n1: subs %0, #1\nbne 1b" : "+l"(rounds) : : "cc");
}

/* ---- The fence ---- */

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
void board_fence(uint32_t bytes)
{
    REGISTER(0xe000ed94) = 0;
    allow(0, 0, 22, 8, READ_ONLY);
    allow(1, TIMER, 12, 8, READ_WRITE);
    allow(2, (uintptr_t)outside_start, 24, 8, READ_WRITE);
    for (unsigned region = 3, log_size = 8; region < 8; region++, log_size += 3)
        allow(region, (uintptr_t)ram_start + (bytes >> log_size << log_size), log_size,
              bytes >> (log_size - 3) & 7, READ_WRITE);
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

int main(void);
extern uint8_t bss_start[], bss_end[], stack_top[];

void board_reset(void)
{
    for (volatile uint8_t *byte = bss_start; byte < bss_end; byte++)
        *byte = 0;
    start_timer();
    board_exit(main());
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
