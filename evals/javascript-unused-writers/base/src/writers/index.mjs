export { write as csv } from "./csv.mjs";
export { write as json } from "./json.mjs";
