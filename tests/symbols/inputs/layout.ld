/* FLASH_START is given on the command line. */
ENTRY(reset)
SECTIONS
{
    .text FLASH_START : { KEEP(*(.text.first)) *(.text .text.*) }
    /* Leaves a gap, of which the flash holds nothing. */
    .late FLASH_START + 0x1000 : { KEEP(*(.late)) }
    .rodata : { *(.rodata .rodata.*) }
    .fast 0x20000000 : AT(FLASH_START + 0x2000) { KEEP(*(.fast)) }
    .bss (NOLOAD) : { *(.bss .bss.*) }
    .unpacked 0x20001000 (NOLOAD) : { KEEP(*(.unpacked)) }
}
