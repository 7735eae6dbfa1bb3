#include "sim/program/stlink_server.h"

#include <string.h>

enum {
    REFRESH,
    COUNT_PROBES,
    DESCRIBE_PROBE,
    OPEN_PROBE,
    CLOSE_PROBE,
    PROBE_COMMAND,
    SERVER_VERSION,
    REQUEST_KINDS
};
enum {
    DIRECTION_WRITE = 0,
    DIRECTION_READ_SWO = 3
};
enum {
    STATUS_OK = 1,
    STATUS_BYTES = 4,
    PROBE_ID = 1,
    API_VERSION = 3
};
enum {
    AT_COMMAND = 8,
    AT_DIRECTION = 24,
    AT_SIZE = 28
};

size_t stlink_server_request_size(const uint8_t *request, size_t received)
{
    static const uint8_t sizes[REQUEST_KINDS] = {2, 1, 8, 8, 8, SERVER_HEADER_BYTES, 4};
    if (request[0] >= REQUEST_KINDS)
        return 0;
    if (request[0] != PROBE_COMMAND || received < SERVER_HEADER_BYTES)
        return sizes[request[0]];
    uint32_t size = load_le(request + AT_SIZE, 4);
    if (size > STLINK_MAX_DATA)
        return 0;
    return SERVER_HEADER_BYTES + (request[AT_DIRECTION] == DIRECTION_WRITE ? size : 0);
}

static size_t run_probe_command(struct stlink *stlink, uint64_t latency_ns, const uint8_t *request,
                                uint8_t *data)
{
    struct sim_board *board = stlink->board;
    size_t size = load_le(request + AT_SIZE, 4);
    bool writes = request[AT_DIRECTION] == DIRECTION_WRITE;
    if (writes)
        memcpy(data, request + SERVER_HEADER_BYTES, size);
    double start_ns = board->chip.now_ns;
    sim_board_advance(board, sim_board_now_ns(board) + latency_ns / 2);
    if (request[AT_DIRECTION] == DIRECTION_READ_SWO)
        sim_board_swo_read(board, data, size);
    else
        stlink_command(stlink, request + AT_COMMAND, data);
    sim_board_advance(board, sim_board_now_ns(board) + latency_ns / 2);
    board->chip.audit.truth.link.modelled_ns += board->chip.now_ns - start_ns;
    board->chip.audit.truth.link.round_trips++;
    return writes ? 0 : size;
}

size_t stlink_server_answer(struct stlink *stlink, uint64_t latency_ns, const uint8_t *request,
                            uint8_t *reply)
{
    static const char serial[] = "56495254554C424F41524431";
    memset(reply, 0, SERVER_MAX_MESSAGE);
    store_le(reply, 4, STATUS_OK);
    switch (request[0]) {
    case SERVER_VERSION:
        store_le(reply, 4, API_VERSION);
        store_le(reply + 4, 4, 2);
        return 16;
    case DESCRIBE_PROBE:
        store_le(reply + 4, 4, PROBE_ID);
        memcpy(reply + 8, serial, sizeof serial);
        store_le(reply + 40, 2, STLINK_VID);
        store_le(reply + 42, 2, stlink_pid(stlink));
        return 45;
    case OPEN_PROBE:
        store_le(reply + 4, 4, PROBE_ID);
        return 8;
    case PROBE_COMMAND:
        return STATUS_BYTES + run_probe_command(stlink, latency_ns, request, reply + STATUS_BYTES);
    default: /* The count of probes is 1 too. */
        return STATUS_BYTES;
    }
}
