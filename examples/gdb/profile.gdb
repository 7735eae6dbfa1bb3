# With OpenOCD running: gdb-multiarch -batch -x profile.gdb app.elf
# Flashes the firmware, profiles it from main on, and ends with a status that reflects budget.ini.
source /usr/share/probeprof/gdb/probeprof.gdb
target extended-remote :3333
load
monitor reset halt
thbreak main
continue
probeprof 10s budget.ini
quit $probeprof_status
