#include "probe/openocd/cache.h"

#include <inttypes.h>

/* CSW bit 27 is HPROT[3]. `apcsw` acts on the port that `apsel` chose, which is the user's setting too. The
 * result is a script that undoes the change, or nothing if the bit was set already. */
#define MAKE_CACHEABLE                                                                              \
    "set dap [$target cget -dap]; set port %" PRIu32 "; set chosen [string trim [$dap apsel]]\n"    \
    "$dap apsel $port; set csw [lindex [$dap apcsw] end]\n"                                         \
    "$dap apcsw 0x08000000 0x08000000; $dap apsel $chosen\n"                                        \
    "if {!($csw & 0x08000000)} {join [list [list $dap apsel $port] [list $dap apcsw 0 0x08000000] " \
    "[list $dap apsel $chosen]] {;}}"

bool pp_openocd_cache_use(struct pp_buffer *undoing, struct pp_rpc *rpc, const struct pp_probe_info *info,
                          pp_error *err)
{
    if (!info->debug_port_id)
        return pp_fail(err, PP_E_UNSUPPORTED, "this adapter driver hides the access port");
    pp_error cause;
    const char *undo = pp_rpc_call(rpc, &cause, MAKE_CACHEABLE, info->port.number);
    if (!undo)
        return pp_fail(err, cause.code == PP_E_TARGET ? PP_E_UNSUPPORTED : cause.code, "%s", cause.message);
    if (*undo)
        pp_buffer_printf(undoing, "%s;", undo);
    return true;
}

void pp_openocd_cache_leave(struct pp_buffer *undoing, struct pp_rpc *rpc)
{
    if (undoing->size)
        pp_rpc_call(rpc, NULL, "%s", pp_buffer_text(undoing));
    pp_buffer_free(undoing);
}
