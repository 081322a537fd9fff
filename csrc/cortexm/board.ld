/* The linker is given FLASH_START, RAM_START, and OUTSIDE_START and OUTSIDE_BYTES: the RAM that the
 * harness uses. Flash is sorted so that the firmware can report the size of the library alone. */
ENTRY(board_reset)

SECTIONS
{
    flash_start = FLASH_START;
    . = FLASH_START;
    .vectors : { KEEP(*(.vectors)) }
    .harness : { *cortexm-*.o(.text* .rodata* .srodata*) }
    .symmetric : { *keccak*.o(.text* .rodata*) *aes.o(.text* .rodata*) *(.rodata.dl_keccak_constants) }
    .library : { *(.text* .rodata* .srodata*) KEEP(*lowmem-sets.o(.rodata*)) }
    symmetric_bytes = SIZEOF(.symmetric);
    library_bytes = SIZEOF(.library);

    ram_start = RAM_START;
    outside_start = OUTSIDE_START;
    stack_top = OUTSIDE_START + OUTSIDE_BYTES;
    outside_end = stack_top - 1024;

    . = outside_end;
    .bss (NOLOAD) : { bss_start = .; *cortexm-*.o(.bss* .sbss*) bss_end = .; }
    ASSERT(stack_top - bss_end >= 512, "the harness has too little stack")

    /* So RAM is stack and workspace alone. */
    .static (NOLOAD) : { *(.data* .bss* .sdata* .sbss* COMMON) }
    ASSERT(SIZEOF(.static) == 0, "the library must have no static data in RAM")

    /DISCARD/ : { *(.ARM.exidx* .eh_frame) }
}
