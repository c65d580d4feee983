/** At least the size of a value in a workflow payload: a character outside ASCII takes up to three bytes. */
export const payloadBytes = (value: unknown): number => JSON.stringify(value).replace(/[^ -~]/g, "...").length;

/** As many of the items, from the first, as there is room for. It takes their size from `room`. */
export function fitting<T>(items: readonly T[], room: { bytes: number }): T[] {
  return items.filter((item) => {
    if (room.bytes >= 0) room.bytes -= payloadBytes(item);
    return room.bytes >= 0;
  });
}
