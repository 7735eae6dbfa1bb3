# Profiles from a GDB prompt that is connected to OpenOCD. Load it with `source`. It needs GDB 9 or later, and
# no Python. probeprof finds OpenOCD's Tcl port as it always does: see docs/unattended.md.

define probeprof
  dont-repeat
  set $probeprof_status = 2
  if $argc < 1 || $argc > 3
    echo Usage: probeprof TIME [BUDGET [BASELINE]]\n
  else
    # GDB goes on believing that the core is stopped, and so leaves its breakpoints out.
    monitor resume
    pipe info files | elf=$(LC_ALL=C sed -n 's/^Symbols from "\(.*\)"\.$/\1/p'); "${PROBEPROF:-probeprof}" record ${elf:+"--elf=$elf"} --duration $arg0 --output run.ppr
    set $probeprof_status = $_isvoid($_shell_exitcode) ? 1 : $_shell_exitcode
    monitor halt
    # The command's old name, which every GDB has.
    flushregs
    if $probeprof_status == 0
      shell "${PROBEPROF:-probeprof}" report run.ppr
      if $argc == 2
        pipe info files | elf=$(LC_ALL=C sed -n 's/^Symbols from "\(.*\)"\.$/\1/p'); "${PROBEPROF:-probeprof}" check run.ppr ${elf:+"--elf=$elf"} --budget $arg1
      end
      if $argc == 3
        pipe info files | elf=$(LC_ALL=C sed -n 's/^Symbols from "\(.*\)"\.$/\1/p'); "${PROBEPROF:-probeprof}" check run.ppr ${elf:+"--elf=$elf"} --budget $arg1 --baseline $arg2
      end
      set $probeprof_status = $_isvoid($_shell_exitcode) ? 1 : $_shell_exitcode
    end
  end
end

document probeprof
Let the firmware run for a time, print its profile, and halt it again.
Usage: probeprof TIME [BUDGET [BASELINE]]
The recording is run.ppr. With a budget file, it is also checked against that.
Further options come from probeprof.ini. Afterwards $probeprof_status is
0 (done), 1 (failed), 2 (wrong usage) or 3 (over budget).
end
