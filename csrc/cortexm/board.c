/* What every board does alike: start, and report to the host. */
#include "cortexm/board.h"

enum { SYS_WRITE0 = 0x04, SYS_EXIT = 0x18, EXIT_DONE = 0x20026, EXIT_ERROR = 0x20023 };

static void print(const char *text)
{
    board_semihost(SYS_WRITE0, text);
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
        board_semihost(SYS_EXIT, (void *)(failed ? EXIT_ERROR : EXIT_DONE));
}

int main(void);
extern uint8_t bss_start[], bss_end[];

void board_start(void)
{
    for (volatile uint8_t *byte = bss_start; byte < bss_end; byte++)
        *byte = 0;
    board_exit(main());
}

/* The emulator's plug-in counts what runs from a call of the first to a call of the second. */
static uint32_t resumed;

__attribute__((noinline)) void board_resume(void)
{
    resumed = board_ticks();
}

__attribute__((noinline)) uint32_t board_pause(void)
{
    return board_instructions(board_ticks() - resumed);
}
