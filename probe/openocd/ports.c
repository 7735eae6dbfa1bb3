#include "probe/openocd/ports.h"

#include "base/os/clock.h"
#include "base/os/path.h"
#include "base/text.h"
#include "probe/openocd/rpc.h"

bool pp_openocd_locate(const char *address, struct pp_endpoint *endpoint, pp_error *err)
{
    const char *moved = pp_environment("PROBEPROF_OPENOCD");
    return pp_endpoint_parse(address ? address : moved ? moved : "127.0.0.1:6666", endpoint, err);
}

bool pp_openocd_listens(void)
{
    struct pp_endpoint endpoint;
    struct pp_socket *socket =
        pp_openocd_locate(NULL, &endpoint, NULL) ? pp_socket_connect(&endpoint, PP_SECOND, NULL) : NULL;
    bool listens = socket;
    pp_socket_close(socket);
    return listens;
}

static uint16_t ask_port(struct pp_rpc *rpc, const char *script)
{
    const char *reply = pp_rpc_call(rpc, NULL, "string trim [%s]", script);
    uint32_t port = 0;
    return reply && pp_parse_u32(reply, &port) && port <= UINT16_MAX ? (uint16_t)port : 0;
}

bool pp_openocd_ask_ports(const char *address, struct pp_openocd_ports *ports, pp_error *err)
{
    struct pp_rpc *rpc =
        pp_openocd_locate(address, &ports->tcl, err) ? pp_rpc_connect(&ports->tcl, NULL, err) : NULL;
    if (!rpc)
        return false;
    ports->gdb = ask_port(rpc, "[target current] cget -gdb-port");
    ports->telnet = 0; /* OpenOCD 0.12 tells it only before `init`. */
    pp_rpc_close(rpc);
    return true;
}
