export { audit } from "./audit.ts";
export { planLoop } from "./plan-loop.ts";
export { planDraft, planReview } from "./plan-review.ts";
export { reviewQuestion } from "./question.ts";
export { review } from "./review.ts";
