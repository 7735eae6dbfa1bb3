/* As much memory as an STM32F103C8 has. The command line gives flash_start. */
MEMORY
{
    FLASH (rx) : ORIGIN = flash_start, LENGTH = 64K
    RAM (rwx)  : ORIGIN = 0x20000000, LENGTH = 20K
}

ENTRY(Reset_Handler)

SECTIONS
{
    .vectors : { KEEP(*(.vectors)) } > FLASH
    .text : { *(.text*) } > FLASH
    .rodata : { *(.rodata*) . = ALIGN(4); } > FLASH

    /* Code in RAM has a page to itself: an emulator is slow to store next to code that it has translated. */
    .ramfunc : { ramfunc_start = .; *(.ramfunc*) . = ALIGN(4); ramfunc_end = .; } > RAM AT > FLASH
    .data ORIGIN(RAM) + 4K : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : { bss_start = .; *(.bss*) . = ALIGN(4); bss_end = .; } > RAM

    ramfunc_load = LOADADDR(.ramfunc);
    data_load = LOADADDR(.data);
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
