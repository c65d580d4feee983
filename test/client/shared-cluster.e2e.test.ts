// On a shared cluster, every command's worker may be handed anyone's waiting workflow.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DRAFTS_QUEUE } from "../../src/workflows/messages.ts";
import { aProject, eventually } from "../support/fixtures.ts";
import { fleets } from "../support/fleet-fixture.ts";
import { DRAFT, FAILING, PLAN, planText, untilSaid } from "../support/plans.mjs";

const aFleet = fleets();

test("a laptop neither files another repository's decisions nor drafts its plans", async (context) => {
  const team = await aFleet(context, { reply: FAILING });
  const laptop = await aProject({ reply: FAILING });
  Object.assign(laptop.env, team.cluster);
  for (const project of [team, laptop]) project.write({ "PLAN.md": planText(1) });
  const escalating = [...PLAN, "--iteration", "3"];
  const { id } = (await team.run(escalating, { env: team.cluster })).json;

  // The laptop drafts for its own plan, and then stays as the cluster's only worker.
  const own = await untilSaid(laptop.start([...escalating, "--wait"]), "Waiting for");
  const ownId = /decide (\S+)/.exec(own.seen.stderr)[1];
  await team.client.workflow.getHandle(id).signal("revise");
  await eventually(async () => (await team.client.workflow.getHandle(id).query("state"))?.draft?.status === "pending");
  await team.client.workflow.getHandle(ownId).signal("revise");
  expect((await own.done).json.draft).toBe(DRAFT);

  expect(laptop.model.asked("revise")).toHaveLength(1);
  expect(readdirSync(join(laptop.home, "ledger"))).toHaveLength(1);
  const { pollers } = await team.client.workflowService.describeTaskQueue({
    namespace: team.cluster.TEMPORAL_NAMESPACE,
    taskQueue: { name: DRAFTS_QUEUE },
    taskQueueType: 2,
  });
  expect(pollers).toEqual([]);

  // The draft has waited for someone whose plan it is.
  expect((await team.run(PLAN, { env: team.cluster })).json.draft).toBe(DRAFT);
  expect(team.model.asked("revise")).toHaveLength(1);
});

test("a fleet drafts for a caller that has no key, and one that has just stopped holds nobody up", async (context) => {
  const fleet = await aFleet(context, { reply: FAILING });
  const worker = await fleet.worker();
  fleet.write({ "PLAN.md": planText(1) });
  const { id } = (await fleet.run([...PLAN, "--iteration", "3"], { env: fleet.cluster })).json;
  expect((await fleet.call(["decide", id, "revise"])).json.draft).toBe(DRAFT);
  expect(worker.asked()).toHaveLength(1);

  await worker.stop();
  fleet.write({ "PLAN.md": planText(2) });
  await fleet.run(PLAN, { env: fleet.cluster });
  const drafted = await fleet.run(["decide", id, "revise", "--format", "json"], { env: fleet.cluster });
  expect(drafted.json.draft).toBe(DRAFT);
});
