import { EventEmitter, once } from "node:events";
import type { ActivitySlotInfo, CustomSlotSupplier } from "@temporalio/worker";

/**
 * This worker's share of the fleet's activity slots. Temporal can cap a queue's rate but not its concurrency, so the
 * workers divide the cap among themselves. Work that finds no slot stays in Temporal's queue, in its fair order.
 */
export class Share implements CustomSlotSupplier<ActivitySlotInfo> {
  readonly type = "custom";
  #size = 0;
  #taken = 0;
  readonly #events = new EventEmitter().setMaxListeners(0);

  /** A smaller share takes effect as running activities end. */
  resize(size: number): void {
    this.#size = size;
    this.#events.emit("room");
  }

  async reserveSlot(_: unknown, signal: AbortSignal): Promise<object> {
    while (this.#taken >= this.#size) await once(this.#events, "room", { signal });
    this.#taken++;
    return {};
  }

  /** An activity that started eagerly would jump the queue. */
  tryReserveSlot(): null {
    return null;
  }

  markSlotUsed(): void {}

  releaseSlot(): void {
    this.#taken--;
    this.#events.emit("room");
  }
}

/** Shares add up to the cap, the remainder going to the first by name. With more workers than slots, some get none. */
export function shareOf(cap: number, workers: readonly string[], self: string): number {
  const all = [...new Set([...workers, self])].sort();
  return Math.floor(cap / all.length) + Number(all.indexOf(self) < cap % all.length);
}
