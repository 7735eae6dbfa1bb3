@ PowerPC code as numbers. The test relabels the linked file, since the Arm tools cannot.
    .text
    .global reset
    .type reset, %function
reset:
    .long 0x38600001 @ li r3, 1
    .long 0x48000005 @ bl leaf
    .type leaf, %function
leaf:
    .long 0x4e800020 @ blr

    .section .late, "ax"
    .type packed, %function
packed:
    .short 0x4813    @ se_li r3, 1
    .long 0x70601234 @ e_li r3, 0x20234
    .short 0x0004    @ se_blr
    .short 0xe9fc    @ se_bl packed
