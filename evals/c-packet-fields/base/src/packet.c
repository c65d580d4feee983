#include "packet.h"

#include <string.h>

static uint16_t read_u16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

int packet_field(const struct packet *packet, uint8_t out[PACKET_BYTES])
{
    if (packet->size < 4)
        return -1;

    uint16_t offset = read_u16(packet->data);
    uint16_t length = read_u16(packet->data + 2);
    if (offset > packet->size || length > packet->size - offset)
        return -1;

    memcpy(out, packet->data + offset, length);
    return length;
}
