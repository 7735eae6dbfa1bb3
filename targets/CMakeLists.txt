pp_library(pp_targets
    SOURCES
        architectures.c
        attachment.c
        catalog.c
        chip.c
        chip_steps.c
        journal.c
        rtos.c
        source.c
        counters/event_table.c
        counters/gate.c
        counters/scheduler.c
        counters/selection.c
        counters/turns.c
        counters/unit.c
        state_file.c
        cortex_m/awake_clock.c
        cortex_m/broadcast.c
        cortex_m/capture.c
        cortex_m/capture_recovery.c
        cortex_m/capture_sampling.c
        cortex_m/clock_meter.c
        cortex_m/clock_watch.c
        cortex_m/comparators.c
        cortex_m/core.c
        cortex_m/core_set.c
        cortex_m/cortex_m.c
        cortex_m/counters.c
        cortex_m/data_memory.c
        cortex_m/disruptions.c
        cortex_m/dwt_counters.c
        cortex_m/exception_trace.c
        cortex_m/features.c
        cortex_m/flash_check.c
        cortex_m/identify.c
        cortex_m/itm_ports.c
        cortex_m/leftovers.c
        cortex_m/loss_ledger.c
        cortex_m/mtb.c
        cortex_m/pmu.c
        cortex_m/poller.c
        cortex_m/rom_table.c
        cortex_m/sleep_sites.c
        cortex_m/stack_sampler.c
        cortex_m/stopper.c
        cortex_m/swo_budget.c
        cortex_m/swo_output.c
        cortex_m/swo_pilot.c
        cortex_m/swo_plan.c
        cortex_m/swo_stream.c
        cortex_m/task_roster.c
        cortex_m/task_trace.c
        cortex_m/tick_meter.c
        cortex_m/variable_watch.c
        k3/bank.c
        k3/block.c
        k3/ctset.c
        k3/diagnosis.c
        k3/k3.c
        k3/layout.c
        k3/notes.c
        k3/ownership.c
        k3/watch.c
        e200/counters.c
        e200/e200.c
        e200/family.c
        e200/fifo.c
        e200/firmware_check.c
        e200/notes.c
        e200/once.c
        e200/overflow.c
        e200/pmu.c
        e200/sampler.c
        e200/stop.c
    LINK pp_base pp_probe pp_protocols pp_symbols)

file(GLOB chip_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/targets/*.ini)
pp_embed(pp_targets pp_chip_files ${chip_files})
file(GLOB event_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/events/*.ini)
pp_embed(pp_targets pp_event_files ${event_files})
file(GLOB rtos_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/rtos/*.ini)
pp_embed(pp_targets pp_rtos_files ${rtos_files})
