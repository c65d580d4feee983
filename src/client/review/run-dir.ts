import { join } from "node:path";
import type { Report } from "../../gate/report.ts";
import { renderReport } from "../../report/formats.ts";
import { PLAIN, writeResult } from "../output.ts";
import type { Session } from "../session.ts";

export const RECORD_FILES = ["report.json", "report.md"];

export async function writeRunDir(session: Session, folder: string, report: Report): Promise<void> {
  await writeResult(session, join(folder, "report.json"), await renderReport(report, "json", PLAIN));
  await writeResult(session, join(folder, "report.md"), await renderReport(report, "markdown", PLAIN));
}
