import { writeResult } from "../../activities/state/result-file.ts";
import type { Terminal } from "../../report/terminal/terminal.ts";
import type { Session } from "../session.ts";
import type { OutputFlags } from "../usage/parsers.ts";
import { isExiting } from "./exit.ts";
import { terminalOf } from "./progress.ts";

const PLAIN: Terminal = { columns: Infinity, color: false };

/** Prints a result where the flags say. If its file cannot be written, it goes to standard output so as not to be lost. */
export async function print(
  session: Session,
  { output }: Partial<OutputFlags>,
  render: (terminal: Terminal) => string | Promise<string>,
) {
  session.endProgress();
  if (isExiting()) return;
  const toStdout = async () => {
    const text = await render(terminalOf(session.stdout, session.env));
    await new Promise((done) => session.stdout.write(text, done));
  };
  if (output === undefined || output === "-") return toStdout();
  await writeResult(session.cwd, output, await render(PLAIN)).catch(async (error) => {
    await toStdout();
    throw error;
  });
}
