/* itm_ports.c: --itm-port. CMSIS's ITM_SendChar prints only if a debugger has opened its port. Printing
 * takes the firmware time, so no port is opened unasked. */
#include "targets/cortex_m/feature.h"
#include "targets/cortex_m/registers.h"

static bool wanted(const struct pp_feature_request *request)
{
    return request->itm_ports;
}

/* In the output's group, so that the ports stay open if the firmware takes the output over. */
static bool arm(void *state, pp_error *err)
{
    const struct pp_feature_setup *setup = state;
    uint32_t ports = setup->request->itm_ports, took;
    if (!pp_journal_change(setup->run->core->journal, PP_CHANGE_OUTPUT, ITM_TER, ports, ports, &took, err))
        return false;
    if (took == ports)
        return true;
    pp_fail(err, PP_E_UNSUPPORTED, "this ITM has no port %d", __builtin_ctz(ports & ~took));
    return pp_hint(err, "most firmware prints to port 0");
}

const struct pp_feature pp_itm_port_feature = {
    .option = "--itm-port",
    .warning = PP_WARN_NO_ITM_PORT,
    .wanted = wanted,
    .size = sizeof(struct pp_feature_setup),
    .needs_trace = true,
    .arm = arm,
};
