# Profiles the running firmware from an OpenOCD command line, and then shuts OpenOCD down:
#
#   openocd -f board.cfg -f probeprof.tcl -c "program app.elf verify reset" \
#       -c "probeprof app.elf -duration 10s -report run.html -budget budget.ini"
#
# OpenOCD ends with status 0 only if every step succeeded and the budget holds. `probeprof` must be the last
# command: it only starts the work, since OpenOCD serves nobody until its scripts have ended.
# See docs/unattended.md for the options. Set PROBEPROF to the program's path if it is not in PATH.

# The command has two spellings.
proc probeprof_tcl_port {args} {
    if {[catch {tcl port {*}$args} port]} {set port [tcl_port {*}$args]}
    return [string trim $port]
}

# OpenOCD does not tell a script which port it took for 0, so a free one is chosen here.
proc probeprof_settle_port {} {
    if {[probeprof_tcl_port] in {0 disabled}} {
        set listener [socket stream.server 127.0.0.1:0]
        set port [lindex [split [$listener sockname] :] end]
        $listener close
        probeprof_tcl_port $port
    }
    set ::probeprof_port [probeprof_tcl_port]
}

# The port can be asked for only before `init`, and may be set until then.
if {[info commands probeprof_plain_init] eq ""} {
    rename init probeprof_plain_init
    proc init {} {
        if {![info exists ::probeprof_port]} {catch probeprof_settle_port}
        probeprof_plain_init
    }
}

proc probeprof_read_options {words} {
    set options {-duration 10s -output run.ppr -report "" -budget "" -baseline "" -junit "" -- {}}
    while {[llength $words]} {
        set words [lassign $words name]
        if {$name eq "--"} {
            dict set options -- $words
            break
        }
        if {![dict exists $options $name]} {
            error "probeprof: unknown option $name; it takes [join [dict keys $options] {, }]"
        }
        if {![llength $words]} {error "probeprof: $name needs a value"}
        set words [lassign $words value]
        dict set options $name $value
    }
    if {$options(-budget) eq "" && "$options(-baseline)$options(-junit)" ne ""} {
        error "probeprof: -baseline and -junit need -budget"
    }
    return $options
}

proc probeprof_plan {elf options} {
    if {![info exists ::probeprof_port]} {
        error "probeprof: OpenOCD's Tcl port is unknown; load probeprof.tcl before any file that runs init"
    }
    set run $options(-output)
    if {![string match /* $run]} {set run ./$run}
    set steps [list [list record --probe=openocd:127.0.0.1:$::probeprof_port --elf=$elf --duration=$options(-duration) \
        --output=$run {*}$options(--)]]

    set report [list report $run --elf=$elf]
    if {$options(-report) ne ""} {lappend report --output=$options(-report)}
    lappend steps $report

    if {$options(-budget) ne ""} {
        set check [list check $run --elf=$elf]
        foreach name {-budget -baseline -junit} {
            if {$options($name) ne ""} {lappend check -$name=$options($name)}
        }
        lappend steps $check
    }
    foreach word $options(--) {
        if {[regexp {^([<>|&]|2>)} $word]} {
            error "probeprof: exec would take '$word' for a redirection; write it as --option=$word"
        }
    }
    return $steps
}

# `shutdown` reports itself as an error. In OpenOCD 0.12 it takes any number for success.
proc probeprof_shut_down {status} {
    echo "probeprof: finished with status $status"
    catch {shutdown {*}[expr {$status ? "error" : ""}]}
}

proc probeprof_start {steps} {
    if {![llength $steps]} {return [probeprof_shut_down 0]}
    set program [expr {[info exists ::PROBEPROF] ? $::PROBEPROF : "probeprof"}]
    if {[catch {exec $program {*}[lindex $steps 0] </dev/null &} process]} {
        echo "probeprof: $process"
        return [probeprof_shut_down 1]
    }
    probeprof_await $process [lrange $steps 1 end]
}

proc probeprof_await {process later_steps} {
    if {[catch {wait -nohang $process} outcome]} {
        echo "probeprof: $outcome"
        return [probeprof_shut_down 1]
    }
    lassign $outcome how - status
    if {$how eq "NONE" && [lindex $outcome 1] == 0} {
        after 50 [list probeprof_await $process $later_steps]
    } elseif {$how ne "CHILDSTATUS"} {
        probeprof_shut_down 1
    } elseif {$status != 0} {
        probeprof_shut_down $status
    } else {
        probeprof_start $later_steps
    }
}

proc probeprof {elf args} {
    set options [probeprof_read_options $args]
    init
    set steps [probeprof_plan $elf $options]
    after 0 [list probeprof_start $steps]
    return
}
add_usage_text probeprof {ELF [-duration TIME] [-output FILE] [-report FILE] [-budget FILE] [-baseline FILE] [-junit FILE] [-- OPTION...]}
add_help_text probeprof "profile the running firmware, and shut down with a status that reflects the budget"
