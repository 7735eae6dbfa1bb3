#include "base/os/usb_names.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/os/path.h"
#include "tests/test.h"

static void a_node_is_seen_to_be_open(void **state)
{
    (void)state;
    char name[] = "/tmp/probeprof-node-XXXXXX";
    char node[PP_PATH_SIZE];
    int file = mkstemp(name);
    pp_path_absolute(node, name);
    bool while_open = pp_usb_node_is_open(node);
    close(file);
    bool afterwards = pp_usb_node_is_open(node);
    pp_path_remove(node);
    assert_true(while_open);
    assert_false(afterwards);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_node_is_seen_to_be_open)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
