/* Reset, and the entries of the interrupts. */
    .section .vectors, "ax"

    .macro function name
    .balign 16
    .global \name
    .type \name, @function
\name:
    .endm

    .macro end name
    .size \name, . - \name
    .endm

    /* The handlers are C functions, and run with their own kind of interrupt masked. */
    .macro vector name, handler, return
function \name
    stwu 1, -80(1)
    .irp r, 0, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
    stw \r, 8 + 4 * \r(1)
    .endr
    mflr 3
    mfcr 4
    mfctr 5
    mfxer 6
    .irp r, 3, 4, 5, 6
    stw \r, 48 + 4 * \r(1)
    .endr
    bl \handler
    .irp r, 3, 4, 5, 6
    lwz \r, 48 + 4 * \r(1)
    .endr
    mtlr 3
    mtcr 4
    mtctr 5
    mtxer 6
    .irp r, 0, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
    lwz \r, 8 + 4 * \r(1)
    .endr
    addi 1, 1, 80
    \return
end \name
    .endm

function reset
    mfspr 3, 286 /* PIR: each core has 8 KiB of stack */
    slwi 4, 3, 13
    lis 1, 0x4003
    ori 1, 1, 0xBFF0
    subf 1, 4, 1
    b start_core
end reset

vector tick_vector, tick_isr, rfi
vector crank_vector, crank_tooth_isr, rfi
vector overspeed_vector, overspeed_isr, rfci

/* r3 holds the new MSR[PR] and MSR[PMM]. */
function system_call_vector
    mfsrr1 4
    ori 4, 4, 0x4004
    xori 4, 4, 0x4004
    or 4, 4, 3
    mtsrr1 4
    rfi
end system_call_vector

function set_mode
    sc
    blr
end set_mode

function performance_monitor_vector
    rfi
end performance_monitor_vector

/* An illegal instruction, which the board reports as a crash. */
function fatal_vector
    .long 0
end fatal_vector

    .section .note.GNU-stack, "", @progbits
