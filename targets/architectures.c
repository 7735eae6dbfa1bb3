#include <strings.h>

#include "base/array.h"
#include "targets/architecture.h"
#include "targets/cortex_m/cortex_m.h"
#include "targets/e200/e200.h"
#include "targets/k3/k3.h"

static const struct pp_architecture *const architectures[] = {
    &pp_cortex_m,
    &pp_e200,
    &pp_k3,
};

const struct pp_architecture *pp_architecture(size_t index)
{
    return index < PP_COUNT(architectures) ? architectures[index] : NULL;
}

const struct pp_architecture *pp_architecture_of(const struct pp_chip *chip, pp_error *err)
{
    struct pp_buffer known = {0};
    for (size_t i = 0; i < PP_COUNT(architectures); i++)
        if (!chip->architecture[0] || strcasecmp(chip->architecture, architectures[i]->name) == 0)
            return architectures[i];
    for (size_t i = 0; i < PP_COUNT(architectures); i++)
        pp_buffer_printf(&known, "%s%s", i ? ", " : "", architectures[i]->name);
    pp_fail(err, PP_E_FORMAT, "the file of the %s names an unknown architecture, '%s'", chip->family,
            chip->architecture);
    pp_hint(err, "the architectures are: %s", pp_buffer_text(&known));
    pp_buffer_free(&known);
    return NULL;
}
