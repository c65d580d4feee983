import { LIMITS } from "../../../gate/limits.ts";
import { maskSecrets } from "../../checks/secrets.ts";
import { documentText } from "../../documents.ts";
import { readBlobs, type Store } from "../../git/store.ts";
import type { Located } from "../links.ts";
import { type Document, fault, type PassedOver } from "./guide.ts";

/** Reads and masks files, all with one git process. One that cannot be read is passed over, and stops no review. */
export async function readDocuments(store: Store, { files, sources }: Pick<Located, "files" | "sources">) {
  const blobs = await readBlobs(store, [...files.values()]);
  const documents: Document[] = [];
  const passedOver: PassedOver[] = [];
  for (const [path, oid] of files) {
    const bytes = blobs.get(oid) ?? Buffer.of();
    if (bytes.length > LIMITS.documentBytes) {
      passedOver.push(
        fault(path, `it is over the limit of ${LIMITS.documentBytes / 1024} KB; shorten it, or split it`),
      );
      continue;
    }
    const text = documentText(path, bytes);
    const source = sources.get(path) ?? path;
    if (text.includes("\0")) passedOver.push(fault(path, "it is not text"));
    // Some secrets are known by their file's name, and a link must not show them.
    else documents.push({ path, source, text: maskSecrets([path, source], text).text });
  }
  return { documents, passedOver };
}
