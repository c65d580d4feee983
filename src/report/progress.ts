import type { SeatProgress } from "../gate/progress.ts";
import { count, oneLine } from "../gate/text.ts";
import { dollars } from "../gate/usage.ts";
import type { Terminal } from "./formats.ts";
import { tierWord } from "./report-words.ts";
import { type Cell, grid, paint, type Style } from "./terminal-text.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const FRAME_MS = 100;

const LOOKS: Record<SeatProgress["state"], [mark: string, style: Style]> = {
  skipped: ["-", "dim"],
  kept: ["✓", "dim"],
  waiting: ["·", "dim"],
  reading: ["", "cyan"],
  done: ["✓", "green"],
  failed: ["✗", "red"],
  deferred: ["-", "yellow"],
};

const clock = (ms: number): string =>
  `${Math.floor(ms / 60_000)}:${String(Math.floor(ms / 1000) % 60).padStart(2, "0")}`;

const hasStarted = ({ state }: SeatProgress) => state === "reading" || state === "done" || state === "failed";

/** A reviewer's state as a line of a log. */
export function seatLine(seat: SeatProgress): string {
  const { name, tier, state, reason, shards, findings, costUsd } = seat;
  const ended = state === "done" || state === "failed";
  const facts = ended
    ? [count(findings, "finding"), dollars(costUsd)]
    : state === "reading"
      ? [count(shards, "shard")]
      : [];
  return oneLine(`${name} (${tierWord(tier)}): ${[state, ...facts].join(", ")}${reason ? `: ${reason}` : ""}`);
}

/** One frame of the live table. */
export function progressTable(
  seats: readonly (SeatProgress & { elapsedMs: number })[],
  total: { costUsd: number; elapsedMs: number },
  terminal: Terminal,
): string[] {
  const spinner = SPINNER.charAt(Math.floor(total.elapsedMs / FRAME_MS) % SPINNER.length);
  const rows = seats.map((seat): Cell[] => {
    const [mark, style] = LOOKS[seat.state];
    const figures = [
      seat.shards > 1 ? `${seat.shardsRead}/${seat.shards} shards` : "",
      seat.findings > 0 || seat.state === "done" ? count(seat.findings, "finding") : "",
      clock(seat.elapsedMs),
      dollars(seat.costUsd),
    ];
    return [
      [`${mark || spinner} ${seat.state}`.padEnd(9), style],
      seat.name,
      ...figures.map((figure) => (hasStarted(seat) ? figure : "")),
      [seat.reason, "dim"],
    ];
  });
  const footer = paint(`  ${clock(total.elapsedMs)} · ${dollars(total.costUsd)}`, "dim", terminal);
  return [...grid(rows, terminal, { clip: true }), footer];
}
