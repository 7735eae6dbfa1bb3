/* The board knows the variables by these addresses. */
ENTRY(main)
SECTIONS
{
    .text 0x72000000 : { *(.text*) }
    .variables 0x72010000 (NOLOAD) : { *(.phase) *(.frames) . = . + 1; *(.stage) }
}
