// Preloaded into a command, so that it reports its peak memory and how many processes it started.
const childProcess = require("node:child_process");
const { writeFileSync } = require("node:fs");

const { spawn } = childProcess;
let spawned = 0;
childProcess.spawn = (...args) => {
  spawned++;
  return spawn(...args);
};
process.on("exit", () => {
  writeFileSync(process.env.BENCH_PROBE, JSON.stringify({ spawned, peakMb: process.resourceUsage().maxRSS / 1024 }));
});
