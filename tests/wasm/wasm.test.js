// Compares the WebAssembly module with the `lman` on the path. `.ci/hosts` builds both.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";

const compiled = new WebAssembly.Module(fs.readFileSync(process.env.LMAN_WASM));
const ghost = "examples/ghosts/patrol.gasm";
const map = "examples/maps/default.txt";

function filesIn(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const name = path.posix.join(folder, entry.name);
    return entry.isDirectory() ? filesIn(name) : [[name, fs.readFileSync(name, "utf8")]];
  });
}

const examples = Object.fromEntries(["bots", "ghosts", "maps"].flatMap((name) => filesIn(`examples/${name}`)));

function ask(request) {
  const { memory, buffer, answer } = new WebAssembly.Instance(compiled).exports;
  const bytesAt = (address, length) => new Uint8Array(memory.buffer, address, length);
  const bytes = new TextEncoder().encode(JSON.stringify(request));
  bytesAt(buffer(bytes.length), bytes.length).set(bytes);
  const length = answer();
  return JSON.parse(new TextDecoder().decode(bytesAt(buffer(length), length)));
}

const lman = (...words) => execFileSync("lman", words, { encoding: "utf8", maxBuffer: 1 << 26 });

for (const name of ["starter.lm", "starter.js", "wave.lm", "wave.js", "astar.lm", "champion.lm"]) {
  test(`${name} has the same code, score and cycles`, () => {
    const bot = `examples/bots/${name}`;
    const { score, cycles } = JSON.parse(lman("play", "--lambdaman", bot, "--ghost", ghost, "--map", map, "--json"));
    const code = lman("build", bot).replace(/ *;.*/g, "");
    assert.deepEqual(ask({ files: examples, bot, ghost, map }), { code, score, cycles });
  });
}

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const around = (count, open, middle, close) => open.repeat(count) + middle + close.repeat(count);
const lisp = (body) => `(define (main x y) ${body})`;
const javascript = (body) => `export function main(x, y) { ${body} }`;

// Each gives a file of some depth.
const deep = {
  "brackets.lm": (depth) => lisp(around(depth, "(+ y ", "x", ")")),
  "lambdas.lm": (depth) => lisp(around(depth, "(lambda (y) ", "x", ")")),
  "ifs.lm": (depth) => lisp(around(depth, "(if (= (car x) y) ", "x", " y)")),
  "quoted.lm": (depth) => lisp(`'${around(depth, "(", "1", ")")}`),
  "and.lm": (depth) => lisp(`(and ${lines(depth, (index) => `(> x ${index})`)})`),
  "cond.lm": (depth) => lisp(`(cond ${lines(depth, (index) => `((> (* x x) ${index}) y)`)} (else 0))`),
  "let.lm": (depth) => lisp(`(let* (${lines(depth, () => "(x (* x y))")}) x)`),
  "sum.lm": (depth) => lisp(`(* ${"x y ".repeat(depth)})`),
  "list.lm": (depth) => lisp(`(list ${"x ".repeat(depth)})`),
  "pattern.lm": (depth) => lisp(`(let (((list ${lines(depth, (index) => `v${index}`)}) x)) v0)`),
  "calls.lm": (depth) =>
    `${lines(depth, (index) => `(define (f${index} x) (cons (f${index + 1} x) x))`)}
    (define (f${depth} x) x) ${lisp("(f0 x)")}`,
  "constants.lm": (depth) =>
    `(define c0 1) ${lines(depth, (index) => `(define c${index + 1} (cons 1 c${index}))`)} ${lisp(`c${depth}`)}`,
  "brackets.js": (depth) => javascript(`return ${around(depth, "(y + ", "x", ")")};`),
  "blocks.js": (depth) => javascript(`${around(depth, "if (x > y) { ", "x = x * y;", "}")} return x;`),
  "sum.js": (depth) => javascript(`return x${" * y".repeat(depth)};`),
  "chain.js": (depth) => javascript(`const o = { o: null }; o.o = o; return o${"?.o".repeat(depth)} ? x : y;`),
  "label.js": (depth) => javascript(`console.log(${around(depth, "`${", "x", "}`")} ${"+ y".repeat(depth)}); return x;`),
  "signs.js": (depth) => javascript(`return ${"- ".repeat(depth)}x;`),
  "else.js": (depth) => javascript(`${lines(depth, (index) => `if (x * x > ${index}) return y; else`)} return 0;`),
  "calls.js": (depth) =>
    `${lines(depth, (index) => `function f${index}(x) { return f${index + 1}(x) * x; }`)}
    function f${depth}(x) { return x; } ${javascript("return f0(x);")}`,
  "brackets.gasm": (depth) => `mov a, ${around(depth, "(1 * ", "1", ")")}\nhlt`,
  "blocks.gasm": (depth) => around(depth, ".if 1\n", "hlt\n", ".endif\n"),
};

for (const [name, text] of Object.entries(deep)) {
  test(`${name} is compiled or refused at any depth`, () => {
    for (const depth of [5, 45, 95, 140, 290, 990, 1990, 9000]) {
      const role = name.endsWith(".gasm") ? "ghost" : "bot";
      const files = { ...examples, "stop.gcc": "STOP", [name]: text(depth) };
      const { error } = ask({ files, bot: "stop.gcc", ghost, [role]: name });
      assert.ok(error === undefined || (depth > 5 && error.includes(name)), `${depth}: ${error}`);
    }
  });
}
