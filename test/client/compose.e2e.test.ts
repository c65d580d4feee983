import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { attributeOf, LISTING_COLUMNS } from "../../src/gate/decisions/overview.ts";
import { LIMITS } from "../../src/gate/limits.ts";
import { tuningFlags } from "../../src/worker/server/settings.ts";
import { aProject, scratchFolder } from "../support/fixtures.ts";
import { startServer } from "../support/fleet.mjs";

const ROOT = join(import.meta.dirname, "../..");
const read = (name) => readFileSync(join(ROOT, name), "utf8");
const { PATH = "", TEMPORAL_CLI_PATH = "" } = process.env;

const PLUGINS = ["/usr/libexec/docker/cli-plugins", "/usr/lib/docker/cli-plugins", "/usr/local/lib/docker/cli-plugins"];
const compose = [...PATH.split(delimiter), ...PLUGINS].map((folder) => join(folder, "docker-compose")).find(existsSync);

const configWith = (env) =>
  JSON.parse(
    execFileSync(compose, ["--file", "docker-compose.yml", "config", "--format", "json"], {
      cwd: ROOT,
      env,
      encoding: "utf8",
      stdio: "pipe",
    }),
  );

test("the Compose file is valid, keeps its ports on loopback, and starts a worker as the command expects", async ({
  skip,
}) => {
  skip(!compose, "docker-compose is not on PATH");
  expect(() => configWith({})).toThrow("Set ALLOW_REPO");
  const { services } = configWith({ ALLOW_REPO: "https://git.example/team/*" });
  expect(Object.keys(services).sort()).toEqual(["namespace", "postgres", "schema", "temporal", "ui", "worker"]);
  expect(Object.values(services).flatMap(({ ports = [] }) => ports.map(({ host_ip }) => host_ip))).toEqual([
    "127.0.0.1",
    "127.0.0.1",
  ]);
  for (const path of [
    ...services.schema.command,
    ...services.namespace.command,
    services.temporal.environment.DYNAMIC_CONFIG_FILE_PATH,
  ])
    expect(existsSync(join(ROOT, path))).toBe(true);
  expect(Number.parseInt(services.namespace.environment.RETENTION, 10) * 3_600_000).toBeGreaterThan(LIMITS.decisionMs);

  // A later option wins. This one is refused only once all the others have been accepted.
  const project = await aProject();
  const { stderr } = await project.run([...services.worker.command, "--listen=nowhere"]);
  expect(stderr).toContain("--listen takes an IP address");
});

test("Compose's server orders its queues as the embedded one does", () => {
  const flags = Object.entries(parse(read("deploy/dynamic-config.yaml"))).map(
    ([name, [{ value }]]) => `--dynamic-config-value=${name}=${value}`,
  );
  expect(flags.sort()).toEqual(
    tuningFlags(false)
      .filter((flag) => flag.includes("=matching."))
      .sort(),
  );
});

test("the namespace job makes the namespace, and can run again with another retention", async ({ onTestFinished }) => {
  const server = await startServer();
  onTestFinished(async () => {
    await server.close();
  });
  const env = {
    PATH: `${dirname(TEMPORAL_CLI_PATH)}${delimiter}${PATH}`,
    TEMPORAL_ADDRESS: server.address,
    TEMPORAL_NAMESPACE: "gate",
    HOME: scratchFolder(),
  };
  for (const hours of [720, 200]) {
    await promisify(execFile)("sh", [join(ROOT, "deploy/namespace.sh")], { env: { ...env, RETENTION: `${hours}h` } });
    const { config } = await server.client.workflowService.describeNamespace({ namespace: "gate" });
    expect(Number(config.workflowExecutionRetentionTtl.seconds)).toBe(hours * 3600);
  }
  const { customAttributes } = await server.client.connection.operatorService.listSearchAttributes({
    namespace: "gate",
  });
  expect(Object.keys(customAttributes)).toEqual(expect.arrayContaining(LISTING_COLUMNS.map(attributeOf)));
});

test("the image is not Alpine, and is not run as root", () => {
  const dockerfile = read("Dockerfile");
  expect(dockerfile.match(/^FROM \S+/gm)).toEqual([
    expect.stringMatching(/node:\d+-\w+-slim$/),
    "FROM base",
    "FROM base",
  ]);
  expect(dockerfile).toMatch(/^USER node$/m);
});
