import type { createLogUpdate } from "log-update";
import { sum } from "../gate/collections.ts";
import type { Progress, SeatProgress } from "../gate/progress.ts";
import type { Terminal } from "../report/formats.ts";
import { FRAME_MS, progressTable, seatLine } from "../report/progress.ts";
import { prose, wrap } from "../report/terminal-text.ts";

export interface ProgressView {
  update(progress: Progress): void;
  /** What one model turn cost. It arrives ahead of the update that counts it. */
  spend(reviewer: string, usd: number): void;
  /** Prints a line above the table. */
  say(line: string): void;
  close(): void;
}

const print = (stream: NodeJS.WriteStream, lines: readonly string[]): void => {
  if (lines.length > 0) stream.write(`${lines.join("\n")}\n`);
};

/** The roster at the first update, then a line for each change of a reviewer's state. */
function plainProgress(stream: NodeJS.WriteStream, terminal: Terminal): ProgressView {
  const states = new Map<string, SeatProgress["state"]>();
  return {
    update({ seats }) {
      const changed = seats.filter(({ name, state }) => states.get(name) !== state);
      for (const { name, state } of changed) states.set(name, state);
      print(
        stream,
        changed.flatMap((seat) => wrap(seatLine(seat), terminal)),
      );
    },
    spend() {},
    say: (line) => print(stream, prose(line, terminal)),
    close() {},
  };
}

function liveProgress(stream: NodeJS.WriteStream, terminal: Terminal): ProgressView {
  const openedAt = Date.now();
  const spent = new Map<string, number>();
  const times = new Map<string, { from: number; to?: number }>();
  const skipped = new Set<string>();
  let latest: Progress | undefined;
  let live: ReturnType<typeof createLogUpdate> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let closed = false;

  function frame({ seats, costUsd }: Progress): string[] {
    const now = Date.now();
    const rows = seats
      .filter(({ state }) => state !== "skipped")
      .map((seat) => {
        const { from = now, to = now } = times.get(seat.name) ?? {};
        return { ...seat, costUsd: Math.max(seat.costUsd, spent.get(seat.name) ?? 0), elapsedMs: to - from };
      });
    const total = { costUsd: Math.max(costUsd, sum([...spent.values()])), elapsedMs: now - openedAt };
    // The window may have been resized since it was measured.
    return rows.length > 0
      ? progressTable(rows, total, { ...terminal, columns: stream.columns || terminal.columns })
      : [];
  }

  function draw(): void {
    const lines = latest && live ? frame(latest) : [];
    if (lines.length > 0) live?.(lines.join("\n"));
  }

  function printAbove(lines: readonly string[]): void {
    live?.clear();
    print(stream, lines);
    draw();
  }

  async function start(): Promise<void> {
    const { createLogUpdate } = await import("log-update");
    if (closed) return;
    // The cursor is never hidden, so that not even `kill -9` can leave it so.
    live = createLogUpdate(stream, { showCursor: true });
    timer = setInterval(draw, FRAME_MS).unref();
    draw();
  }

  return {
    update(progress) {
      if (closed) return;
      if (!latest) void start();
      latest = progress;
      for (const { name, state } of progress.seats) {
        const time = times.get(name);
        if (state === "reading") times.set(name, { from: time?.from ?? Date.now() });
        else if (time) time.to ??= Date.now();
      }
      // A skip's reason may be too long for a row of the table.
      const skips = progress.seats.filter(({ name, state }) => state === "skipped" && !skipped.has(name));
      for (const { name } of skips) skipped.add(name);
      if (skips.length === 0) draw();
      else printAbove(skips.flatMap((seat) => wrap(seatLine(seat), terminal, { lead: "  - ", style: "dim" })));
    },
    spend: (reviewer, usd) => void spent.set(reviewer, (spent.get(reviewer) ?? 0) + usd),
    say: (line) => printAbove(prose(line, terminal)),
    close() {
      if (closed) return;
      closed = true;
      clearInterval(timer);
      live?.clear();
      live = undefined;
      const last = latest ? frame(latest) : [];
      if (last.length > 0) print(stream, [...last, ""]);
    },
  };
}

/** A live table on a terminal, and plain lines on a pipe. */
export const openProgress = (stream: NodeJS.WriteStream, terminal: Terminal): ProgressView =>
  (terminal.columns === Infinity ? plainProgress : liveProgress)(stream, terminal);
