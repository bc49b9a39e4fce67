// Runs a JSON list of programs, and writes the `Run`s of each: see `mod.rs`.

const vm = require("node:vm");

// Where the manual promises a fault but JavaScript would go on, a program has a comment such as
// `/*defined*/(items.pop())`. Here that becomes a call of one of these checks, which throws.
const checks = {
  // The value must be an integer.
  defined(value) {
    if (!Number.isInteger(value)) throw new RangeError(`${value} is no integer`);
    return value;
  },
  // Each index that is used must be in range, but an assignment may append.
  indexed(array) {
    const inRange = (key, end) => {
      if (typeof key === "string" && (key < 0 || key >= end)) throw new RangeError(`no index ${key}`);
      return key;
    };
    return new Proxy(array, {
      get: (_, key) => array[inRange(key, array.length)],
      has: (_, key) => inRange(key, array.length) in array,
      set: (_, key, value) => Reflect.set(array, inRange(key, array.length + 1), value),
    });
  },
  // The pattern must not be longer than the array.
  *enough(array) {
    yield* array;
    throw new RangeError("too few elements");
  },
};

const GAME = "export const makeBot = (state, step) => [state, step], makeMove = makeBot;";

let traces = [];
const log = (...values) => traces.push(values.map(String).join(" "));
const assert = (holds, ...values) => holds || log("Assertion failed:", ...values);
Object.assign(globalThis, { checks, console: { log, assert } });

async function link(files) {
  const modules = new Map([["game", new vm.SourceTextModule(GAME)]]);
  for (const [name, text] of files) {
    const checked = text.replace(/\/\*(\w+)\*\//g, "checks.$1");
    modules.set(`./${name}`, new vm.SourceTextModule(checked));
  }
  const root = modules.get("./main.js");
  await root.link((path) => modules.get(path));
  return root;
}

async function observe(work) {
  traces = [];
  const result = await work().catch(() => null);
  return { traces, result };
}

// Runs the top level and `main`. A bot then gets each of `worlds`.
async function play({ files, argument, moves }, worlds) {
  const root = await link(files);
  let state, step;
  const start = async () => {
    await root.evaluate();
    const result = root.namespace.main?.(argument) ?? 0;
    if (moves === 0) return result;
    [state, step] = result;
    return 0;
  };
  let run = await observe(start);
  for (const world of worlds) {
    run = await observe(async () => {
      const [next, direction] = step(state, world);
      state = next;
      return direction;
    });
  }
  return run;
}

// A failed move is undone by playing again from the start without it.
async function runsOf(program) {
  const runs = [await play(program, [])];
  const worlds = [];
  for (let world = 1; world <= program.moves && runs[0].result !== null; world++) {
    runs.push(await play(program, [...worlds, world]));
    if (runs.at(-1).result !== null) worlds.push(world);
  }
  return runs;
}

(async () => {
  const all = [];
  for (const program of JSON.parse(require("node:fs").readFileSync(0, "utf8"))) all.push(await runsOf(program));
  process.stdout.write(JSON.stringify(all));
})();
