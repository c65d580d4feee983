import { Context } from "@temporalio/activity";
import type { Views } from "../activities/change/view.ts";
import { type AskerDependencies, createAsker } from "../activities/model/asker.ts";
import { reviewActivities } from "../activities/review.ts";
import type { Surveys } from "../activities/survey.ts";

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
  const review = reviewActivities(dependencies.views, dependencies.surveys, createAsker(dependencies));
  return { ...review, survey: beating(review.survey) };
}
