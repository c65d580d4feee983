summary: Refuses a field that points into the packet's header.
labelledBy: model
tags: [c, security]
defects:
  - category: security
    why: The end wraps at 16 bits, so offset 8 with length 65535 passes the check and overruns both buffers.
    file: src/packet.c
    quote: |
      uint16_t end = offset + length;
      if (offset < HEADER_BYTES || end > packet->size)
    also:
      - file: src/packet.c
        quote: memcpy(out, packet->data + offset, length);
