#!/bin/sh
# Flashes app.elf, runs it, profiles it, writes run.html, and ends with a status that reflects budget.ini.
# board.cfg names the probe and the chip.
exec openocd -f board.cfg -f "${PROBEPROF_DATA:-/usr/share/probeprof}/openocd/probeprof.tcl" \
    -c "program app.elf verify reset" \
    -c "probeprof app.elf -duration ${1:-10s} -report run.html -budget budget.ini"
