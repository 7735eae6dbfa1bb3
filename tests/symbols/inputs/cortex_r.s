@ As TI's compiler writes it: A32 code, no sizes, and labels and constants marked as functions.
    .syntax unified
    .arm
    .macro function name
    .type "\name", %function
"\name":
    .endm

    .file 1 "vectors.asm"
    .text
    .global reset
    function reset
    .loc 1 5
    ldr r0, 1f
    function "$C$L1"
    .loc 1 6
    bl step
    function "$C$CON1"
1:  .word 0x12345678

    function step
    .loc 1 9
    bx lr

    .thumb
    function short_step
    .loc 1 12
    add.w r0, r1, #1
    bx lr
