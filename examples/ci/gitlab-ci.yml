# A job for .gitlab-ci.yml, for a runner that has a board, OpenOCD and probeprof.
# board.cfg, probeprof.ini, budget.ini and test-on-board.sh are in the repository, as is baseline.ppr, a
# recording of the main branch.
profile:
  tags: [board]
  resource_group: board
  timeout: 15m
  script:
    - make app.elf
    - probeprof record app.elf -f board.cfg -- ./test-on-board.sh
    - probeprof report run.ppr --elf app.elf -o run.html
    - probeprof diff baseline.ppr run.ppr
    - probeprof check run.ppr --elf app.elf --budget budget.ini --baseline baseline.ppr --junit junit.xml
  artifacts:
    when: always
    paths: [run.ppr, run.html]
    reports:
      junit: junit.xml
