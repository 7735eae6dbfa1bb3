/* port.h: the USB socket that a probe is plugged into, and the programs that have it open. */
#pragma once
#include "sim/usb/sysfs.h"

struct usb_port;

struct usb_port *usb_port_open(const struct usb_plug *plug, struct sim_board *board, struct sim_error *err);
void usb_port_close(struct usb_port *port);

/* Readable when usb_port_receive() has work. */
int usb_port_file(const struct usb_port *port);
/* `epoch_ns` is the monotonic clock at the board's time 0. */
void usb_port_receive(struct usb_port *port, uint64_t epoch_ns);
/* Pull the cable, put it back or leave stale replies, as the board's faults say. */
bool usb_port_follow_faults(struct usb_port *port, struct sim_error *err);
/* Move SWO bytes into the transfers that wait for them. */
void usb_port_poll(struct usb_port *port);
/* Hand over the completions that are due at the board's time `now_ns`. Returns when the next is, or NEVER. */
uint64_t usb_port_deliver(struct usb_port *port, uint64_t now_ns);
