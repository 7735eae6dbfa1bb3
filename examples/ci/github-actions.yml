# .github/workflows/profile.yml, for a runner of your own that has a board, OpenOCD and probeprof.
# board.cfg, probeprof.ini, budget.ini and test-on-board.sh are in the repository, as is baseline.ppr, a
# recording of the main branch.
name: profile
on: pull_request

jobs:
  profile:
    runs-on: [self-hosted, board]
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: make app.elf
      - run: probeprof record app.elf -f board.cfg -- ./test-on-board.sh
      - run: probeprof report run.ppr --elf app.elf -o run.html
      - run: probeprof diff baseline.ppr run.ppr --format markdown >> "$GITHUB_STEP_SUMMARY"
      - run: probeprof check run.ppr --elf app.elf --budget budget.ini --baseline baseline.ppr --junit junit.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: profile
          path: |
            run.ppr
            run.html
            junit.xml
