# For OpenOCD: count instructions on PMC0 between two stops of VLE firmware.
# Set `reselects` for a driver that ends each data scan through Pause-DR, and so loses OnCE.

proc scan_data {command fields} {
    if {$::reselects} {irscan e200.tap 0x220}
    irscan e200.tap $command
    drscan e200.tap {*}$fields
}

proc once {command args} {
    set fields [concat {*}[lmap word $args {list 32 $word}]]
    lmap word [scan_data $command $fields] {format %u 0x$word}
}

proc inject {opcode {ctl 2} {wbbr 0}} {
    once 0x110 $wbbr 0 0 [lindex $::saved 3] $opcode $ctl
    lindex [once 0x210 0 0 0 0 0 0] 0
}

proc set_r31 {value} {
    inject 0x1BFFD000 0x402 $value
}

proc set_pmlca0 {value} {
    set_r31 $value
    inject 0x7FF0239C
}

# OpenOCD cannot read OSR, so Nexus says whether the core has stopped.
proc stop_core {} {
    once 0x012 5
    scan_data 0x07C {8 0x60}
    echo "ds [scan_data 0x07C {32 0}]"
    once 0x02E 0x80000000
    set ::saved [once 0x210 0 0 0 0 0 0]
    set ::r31 [inject 0x1BFFD000]
}

proc resume_core {} {
    set_r31 $::r31
    lassign $::saved low high msr pc ir ctl
    if {$ctl & 0xF000} {
        set pc [expr {$pc - 4 * ($ctl >> 12 & 15)}]
        set ir 0x60000000
        set ctl [expr {$ctl & ~0x1E03FF}]
    }
    once 0x012 4
    once 0x190 $low $high $msr $pc $ir $ctl
    once 0x012 0
}

sleep 20
if {!$reselects} {irscan e200.tap 0x220}
stop_core
set_pmlca0 0x20000
resume_core
sleep 50
stop_core
echo "count [inject 0x7FF0029C]"
set_pmlca0 0
resume_core
