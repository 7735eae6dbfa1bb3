@ The habits of Keil, IAR, Rust and hand-written code. Each case starts at a multiple of 0x20.
    .syntax unified
    .thumb
    .file 1 "C:\\Work\\My App\\mdk" "..\\src/main.c"

    .macro function name, size=0, binding=global
    .\binding "\name"
    .type "\name", %function
    .size "\name", \size
"\name":
    .endm

    .macro case offset
    .org \offset, 0
    .endm

    .text
    .balign 4
    function reset, 12
    .loc 1 7
    push {lr}
    function "??reset_0", 0, local
    .loc 1 8
    bl no_size
    function other_entry
    ldr r0, 1f
1:  .short 0, 0x2000

    case 0x20
    function no_size
    nop
plain_label:
    nop
    function "??no_size_1", 0, local
    b plain_label

    case 0x40
    .type table, %object
table:
    .word 1, 2

    case 0x60
    function ADC_IRQHandler, 2, weak
    function Default_Handler, 2, local
    function NMI_Handler, 2
    b .

    case 0x80
    function a_weak, 2, weak
    function __a, 2
    function strong_name, 2
    bx lr

    case 0xa0
    .global untyped
untyped:
    bx lr

    case 0xc0
    function surrounding, 8
    nop
    function nested, 2
    nop
    nop
    bx lr

    case 0xe0
    function "$Ven$TT$L$$far", 4, local
    b.w surrounding + 4

    case 0x100
    function _ZN4core3fmt5write17h0123456789abcdefE, 2
    bx lr
    function "_ZN44_$LT$app..Led$u20$as$u20$core..ops..Drop$GT$4drop17hfedcba9876543210E.llvm.123", 2
    bx lr
    function _RNvNtCs1234_3app5motor4step, 2
    bx lr
    function tick.lto_priv.0, 2
    bx lr
    function scale.constprop.0, 2
    bx lr
    function _Znot_mangled, 2
    bx lr

    case 0x120
    function wide, 18
    .inst.w 0xf7fffffe @ Both halves look like the start of a 32-bit instruction.
    .inst.w 0xf7fffffe
    nop
    .inst.w 0xfe800a20 @ Of FPv5, as on the Cortex-M7.
    .inst.w 0xfb8000f0 @ Unassigned.

    case 0x140
    function oversized, 0x1000
    nop
    bx lr

    .section .unpacked, "ax", %nobits
    function unpacked, 4
    .space 4

    .global in_rom
    .type in_rom, %function
    .set in_rom, 0x1fff0001
    .size in_rom, 16
