/* A small engine controller in VLE, which the compiler cannot write. Every core runs it, once a tick.
 * r28 holds the first round's result, r29 the core's fuel map, r30 its mailbox, and r31 the running sum. */
    .section .text, "axv"

    .equ MAP_BYTES, 0x4000
    .equ PASSED, 0
    .equ FAILED, 4
    .equ TICKS, 8
    .equ RESULT, 12
    .equ SUPERVISOR, 0x29000 /* with CE, EE and ME */
    .equ USER, SUPERVISOR | 0x4000
    .equ MARKED, 0x4

    .macro function name, alignment=2
    .balign \alignment
    .global \name
    .type \name, @function
\name:
    .endm

    .macro end name
    .size \name, . - \name
    .endm

    .macro load register, value
    e_lis \register, (\value)@h
    e_or2i \register, (\value)@l
    .endm

    .macro set_spr number, value
    load r3, \value
    mtspr \number, r3
    .endm

    .macro set_mode msr
    load r3, \msr
    se_sc
    .endm

    .macro increment field, register
    se_lwz \register, \field(r30)
    se_addi \register, 1
    se_stw \register, \field(r30)
    .endm

function reset
    mfspr r4, 286 /* PIR */
    load r29, 0x40000000
    e_rlwinm r5, r4, 14, 0, 17
    se_add r29, r5
    load r30, 0x4003C000
    e_rlwinm r5, r4, 4, 0, 27
    se_add r30, r5
    set_spr 406, fatal_vector
    set_spr 408, system_call_vector
    set_spr 410, tick_vector
    set_spr 531, performance_monitor_vector
    e_bl fill_map
    set_spr 54, 8000 /* DECAR */
    mtspr 22, r3 /* DEC */
    set_spr 340, 0x04400000 /* TCR: DIE and ARE */
    load r3, SUPERVISOR
    mtmsr r3
    se_isync
    e_b control_loop
end reset

function tick_vector, 16
    mtspr 272, r3 /* SPRG0 */
    e_lis r3, 0x0800
    mtspr 336, r3 /* TSR: DIS */
    increment TICKS, r3
    mfspr r3, 272
    se_rfi
end tick_vector

/* r3 holds the new MSR. */
function system_call_vector, 16
    mtspr 27, r3
    se_rfi
end system_call_vector

function performance_monitor_vector, 16
    se_rfi
end performance_monitor_vector

function fatal_vector, 16
    se_illegal
end fatal_vector

/* Each cell holds its own offset. */
function fill_map
    se_li r3, 0
    load r4, MAP_BYTES
1:  stwx r3, r29, r3
    se_addi r3, 4
    se_cmp r3, r4
    se_blt 1b
    se_blr
end fill_map

function control_loop
    se_bl control_frame
    se_mr r28, r31
    e_stw r31, RESULT(r30)
1:  .long 0x7C00007C /* wait */
    se_bl control_frame
    se_cmp r28, r31
    e_bne 2f
    increment PASSED, r3
    se_b 1b
2:  increment FAILED, r3
    se_b 1b
end control_loop

function control_frame
    se_mflr r27
    se_li r31, 1
    set_mode USER
    se_bl filter_knock
    set_mode (USER | MARKED)
    se_bl lookup_fuel_map
    se_bl schedule_injection
    set_mode SUPERVISOR
    se_mtlr r27
    se_blr
end control_frame

/* Multiplies, with no data: the most cycles. */
function filter_knock
    load r4, 0x4F1BBCDD
    set_spr 9, 500 /* CTR */
1:  se_mullw r31, r4
    e_rlwinm r5, r31, 19, 13, 31
    xor r31, r31, r5
    e_add16i r31, r31, -7
    e_bdnz 1b
    se_blr
end filter_knock

/* Every cell is in another line, and all of them fall in two sets of the cache. */
function lookup_fuel_map
    se_li r4, 0
    set_spr 9, 80
1:  e_add16i r4, r4, 0x400
    e_rlwinm r4, r4, 0, 18, 29
    lwzx r5, r29, r4
    se_add r31, r5
    e_bdnz 1b
    se_blr
end lookup_fuel_map

/* A divide for each cylinder. */
function schedule_injection
    se_mflr r26
    se_bl injection_begin
    se_li r4, 10
    se_li r6, 16
1:  divwu r5, r31, r4
    se_add r31, r5
    se_addi r4, 1
    se_cmp r4, r6
    se_bne 1b
    se_bl injection_end
    se_mtlr r26
    se_blr
end schedule_injection

function injection_begin
    se_blr
end injection_begin

function injection_end
    se_blr
end injection_end

    .section .note.GNU-stack, "", @progbits
