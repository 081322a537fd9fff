/* What the RV32 board needs of its own. The firmware runs in machine mode, with no fence. */
#include "cortexm/board.h"

#define WITH_CSR(text) ".option push\n.option arch, +zicsr\n" text "\n.option pop\n"

/* The host knows the breakpoint by the two instructions around it, which must be in one page. */
void board_semihost(uint32_t operation, const void *argument)
{
    register uint32_t a0 __asm__("a0") = operation;
    register const void *a1 __asm__("a1") = argument;
    __asm__ volatile(".balign 16\n.option push\n.option norvc\n"
                     "slli zero, zero, 0x1f\nebreak\nsrai zero, zero, 7\n.option pop"
                     : "+r"(a0)
                     : "r"(a1)
                     : "memory");
}

uint32_t board_ticks(void)
{
    uint32_t retired;
    __asm__ volatile(WITH_CSR("csrr %0, minstret") : "=r"(retired));
    return retired;
}

uint32_t board_instructions(uint32_t ticks)
{
    return ticks;
}

void board_spin(uint32_t rounds)
{
    __asm__ volatile("1: addi %0, %0, -1\nbnez %0, 1b" : "+r"(rounds));
}

__attribute__((naked)) int board_call(__attribute__((unused)) int (*function)(void),
                                      __attribute__((unused)) void *top)
{
    __asm__("addi sp, sp, -16\n"
            "sw ra, 0(sp)\n"
            "sw s0, 4(sp)\n"
            "mv s0, sp\n"
            "mv sp, a1\n"
            "jalr a0\n"
            "mv sp, s0\n"
            "lw ra, 0(sp)\n"
            "lw s0, 4(sp)\n"
            "addi sp, sp, 16\n"
            "ret");
}

__attribute__((aligned(4), used)) static void fault(void)
{
    board_begin("fault");
    board_end();
    board_exit(1);
}

__attribute__((naked, section(".vectors"))) void board_reset(void)
{
    __asm__("la sp, stack_top\nla t0, fault\n" WITH_CSR("csrw mtvec, t0") "j board_start");
}
