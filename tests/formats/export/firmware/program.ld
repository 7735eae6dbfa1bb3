/* The two fragments are empty, except where the ld export is tested. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 64K
    RAM (rwx)  : ORIGIN = 0x20000000, LENGTH = 20K
}

ENTRY(main)

SECTIONS
{
    .hot : { INCLUDE ram.ld } > RAM AT > FLASH
    .text : { INCLUDE order.ld *(.text*) } > FLASH
    .ramfunc : { *(.ramfunc) ramfunc_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : { *(.bss* .sbss*) } > RAM
}
