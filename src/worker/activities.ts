import { Context } from "@temporalio/activity";
import type { Views } from "../activities/change/view.ts";
import { type AskerDependencies, createAsker } from "../activities/model/asker.ts";
import { planActivities } from "../activities/plan/activities.ts";
import { reviewActivities } from "../activities/review.ts";
import type { Surveys } from "../activities/survey.ts";
import { waitActivities } from "../activities/waits.ts";

export interface Dependencies extends AskerDependencies {
  views: Views;
  surveys: Surveys;
}

/** For an activity that holds no conversation, and so has no meter to send its heartbeats. */
const beating =
  <A extends unknown[], R>(activity: (...args: A) => Promise<R>) =>
  async (...args: A): Promise<R> => {
    const context = Context.current();
    const timer = setInterval(() => context.heartbeat(), 1000);
    return activity(...args).finally(() => clearInterval(timer));
  };

export function createActivities(dependencies: Dependencies) {
  const { home, views, surveys } = dependencies;
  const asker = createAsker(dependencies);
  const review = reviewActivities(views, surveys, asker);
  return { ...review, survey: beating(review.survey), ...planActivities(views, asker), ...waitActivities(home) };
}
