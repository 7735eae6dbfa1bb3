ENTRY(reset)
MEMORY {
    FLASH (rx) : ORIGIN = 0x1000, LENGTH = 60K
    RAM (rw) : ORIGIN = 0x40000000, LENGTH = 128K /* Core 1's log, the stacks and the mailboxes lie above. */
}
SECTIONS {
    .text : { *(.vectors) *(.text*) } > FLASH
    .rodata : { *(.rodata* .sdata2*) } > FLASH
    .bss : { *(.bss* .sbss* COMMON) } > RAM
    .data : { *(.data* .sdata*) } > RAM
    ASSERT(SIZEOF(.data) == 0, "the start-up code copies no data")
}
