import { digest } from "./digest.ts";

/** Shares the work for the last `max` keys. A failure is forgotten, so that a retry starts afresh. */
export function remembered<A, T>(load: (argument: A) => Promise<T>, max = Infinity): (argument: A) => Promise<T> {
  const cache = new Map<string, Promise<T>>();
  return (argument) => {
    const key = digest([argument]);
    const result = cache.get(key) ?? load(argument);
    if (!cache.delete(key)) result.catch(() => cache.delete(key));
    cache.set(key, result);
    for (const oldest of cache.keys()) if (cache.size > max) cache.delete(oldest);
    return result;
  };
}
