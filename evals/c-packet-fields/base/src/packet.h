#ifndef PACKET_H
#define PACKET_H

#include <stdint.h>

#define PACKET_BYTES 1400

struct packet {
    uint16_t size; /* at most PACKET_BYTES */
    uint8_t data[PACKET_BYTES];
};

/* Copies the field that a peer's packet points at into out, and gives its length, or -1. */
int packet_field(const struct packet *packet, uint8_t out[PACKET_BYTES]);

#endif
