import { type AuditNews, publishAudit, repositoryVariables } from "../../activities/audit/publish.ts";
import { pruneState } from "../../activities/state/prune.ts";
import { messageOf } from "../../gate/errors.ts";
import type { Host } from "../../gate/publishing/host.ts";
import { renderAudit } from "../../report/audit/formats.ts";
import { type AuditOptions, auditTrack, prepareAudit, previewAudit, runAudit } from "../audit/audit.ts";
import { EXIT_CODES } from "../exit.ts";
import type { OutputFlags } from "../options.ts";
import { print } from "../output.ts";
import { originUrl } from "../review/remote.ts";
import type { Session } from "../session.ts";

interface Flags extends AuditOptions, OutputFlags {
  dryRun?: boolean;
  publish?: Host;
}

export async function run(session: Session, flags: Flags, paths: string[]): Promise<number> {
  const { dryRun } = flags;
  async function publish(news: AuditNews): Promise<void> {
    if (!flags.publish || dryRun) return;
    const repository = await session.repository();
    const env = { ...repositoryVariables(originUrl(repository) ?? ""), ...session.env };
    await publishAudit(
      env,
      flags.publish,
      auditTrack(flags.head ?? repository.branch ?? "HEAD", paths, flags.reviewer),
      news,
    );
  }
  const prepared = await prepareAudit(session, { ...flags, paths }).catch(async (error) => {
    await publish({ failure: messageOf(error) }).catch((also) => session.progress.say(messageOf(also)));
    throw error;
  });
  if (dryRun) {
    const [preview, { renderPreview }] = await Promise.all([previewAudit(prepared), import("../../report/preview.ts")]);
    await print(session, flags, (terminal) => renderPreview(preview, flags.format, terminal));
    return 0;
  }
  const { audit, report } = await runAudit(session, prepared);
  await print(session, flags, (terminal) => renderAudit(report, flags.format, terminal));
  await publish({ audit });
  await pruneState(session.home).catch(() => {});
  return EXIT_CODES[report.outcome];
}
