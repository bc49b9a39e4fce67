// Runs each of a JSON list of programs, and writes what each logged and whether it threw.

const programs = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const outcomes = programs.map((program) => {
  const trace = [];
  const run = new Function("console", `"use strict"; ${program}`);
  try {
    run({ log: (value) => trace.push(require("node:util").inspect(value)) });
    return [trace, false];
  } catch {
    return [trace, true];
  }
});
process.stdout.write(JSON.stringify(outcomes));
