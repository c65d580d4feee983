import { proxyActivities } from "@temporalio/workflow";

const { step } = proxyActivities({ startToCloseTimeout: "10s" });

export const bare = () => Promise.all(Array.from({ length: 6 }, () => step()));
