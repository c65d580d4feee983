// All that workflows may import from activities: types, and nothing that runs.
import type { reviewActivities } from "./review.ts";

export type { ShardTask } from "./model/review-brief.ts";
export type ReviewActivities = ReturnType<typeof reviewActivities>;
