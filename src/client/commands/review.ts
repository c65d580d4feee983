import { text } from "node:stream/consumers";
import { pruneState } from "../../activities/state/prune.ts";
import { GateError } from "../../gate/errors.ts";
import { renderReport } from "../../report/formats.ts";
import { EXIT_CODES } from "../exit.ts";
import type { OutputFlags } from "../options.ts";
import { print } from "../output.ts";
import { decidedReview } from "../review/decided.ts";
import type { ReviewOptions } from "../review/options.ts";
import { prepare } from "../review/prepare.ts";
import { previewChange } from "../review/preview.ts";
import { pushesIn } from "../review/pushes.ts";
import { recordingFailure, writeRunDir } from "../review/run-dir.ts";
import type { Session } from "../session.ts";

interface Flags extends ReviewOptions, OutputFlags {
  prePush?: boolean;
  dryRun?: boolean;
}

async function reviewOne(session: Session, flags: Flags): Promise<number> {
  const prepared = await prepare(session, flags);
  if (flags.dryRun) {
    const [preview, { renderPreview }] = await Promise.all([
      previewChange(session, prepared),
      import("../../report/preview.ts"),
    ]);
    await print(session, flags, (terminal) => renderPreview(preview, flags.format, terminal));
    return 0;
  }
  const report = await decidedReview(session, prepared);
  await print(session, flags, (terminal) => renderReport(report, flags.format, terminal));
  if (flags.runDir) await writeRunDir(session, flags, report);
  await pruneState(session.home).catch(() => {});
  return EXIT_CODES[report.outcome];
}

export async function run(session: Session, flags: Flags, paths: string[]): Promise<number> {
  if (!flags.prePush) return recordingFailure(session, flags, () => reviewOne(session, { ...flags, paths }));
  if (process.stdin.isTTY)
    throw new GateError("--pre-push reads git's list of refs on standard input. Use it in a pre-push hook.");
  for (const push of pushesIn(await text(process.stdin))) {
    const code = await reviewOne(session, { ...flags, paths, push, allowEmpty: true });
    if (code !== 0) return code;
  }
  return 0;
}
