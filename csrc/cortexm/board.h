/* The emulated boards: mps2-an386 (Cortex-M4), mps2-an385 (M3), mps2-an505 (M33), microbit (M0) and
 * virt (RV32). board.c has what they share, and board_arm.c and board_riscv.c the rest. */
#ifndef DL_BOARD_H
#define DL_BOARD_H

#include <stddef.h>
#include <stdint.h>

#if defined(__ARM_ARCH_6M__) || defined(__riscv)
#define BOARD_HAS_MPU 0
#else
#define BOARD_HAS_MPU 1
#endif

/* From board.ld. The code under test gets the RAM from ram_start up. The harness keeps the
 * outputs and the pool in what ends at outside_end. */
extern uint8_t flash_start[], ram_start[], outside_start[], outside_end[], stack_top[];

/* board_pause returns the instructions since board_resume. */
void board_resume(void);
uint32_t board_pause(void);
/* Under qemu's -icount shift=0 an instruction takes 1 ns, and these count time. */
uint32_t board_ticks(void);
uint32_t board_instructions(uint32_t ticks);
/* Runs twice that many instructions, and a few more. */
void board_spin(uint32_t rounds);

/* From here on, any access to RAM faults unless it is in the first `bytes` or outside, and so
 * does any write to flash. `bytes` is a multiple of 32 below 2^20. Needs an MPU. */
void board_fence(uint32_t bytes);

/* Calls `function` on the stack that ends at `top`. */
int board_call(int (*function)(void), void *top);

/* Output goes to the host by semihosting, as one JSON object a line. */
void board_begin(const char *event);
void board_text(const char *name, const char *text);
void board_number(const char *name, uint32_t value);
void board_hex(const char *name, const uint8_t *bytes, size_t count);
void board_end(void);
_Noreturn void board_exit(int failed);
void board_semihost(uint32_t operation, const void *argument);
/* Runs main, once the board has a stack. */
_Noreturn void board_start(void);

#endif
