//! Whole programs: up to two imported modules, and a script or a bot.

use std::fmt::{self, Write};

use serde::Serialize;

use super::generator::{Generator, Type};

#[derive(Serialize)]
pub(super) struct Program {
    /// Names and texts. The last is `main.js`.
    pub files: Vec<(String, String)>,
    /// What `main` gets.
    pub argument: i32,
    /// How many moves to ask for, which is 0 unless it is a bot.
    pub moves: i32,
}

/// How many statements a program has, in all its files.
const STATEMENTS: usize = 24;

/// What each file starts with. Nothing shadows the variables that end in 9. `fuel` bounds the turns
/// of loops and the calls.
const START: &str = "\
let fuel = 100, count = 0, i9 = 5, b9 = true, a9 = [3, -1, 4, 1];
let f9 = (n) => n >> 1, o9 = { x: 1, y: 2, next: null, f: f9 };
const saved = [], rows = [[1], [2]], origin = Object.freeze({ x: 3, y: 4 });
const tally = { n: 0, x(k) { return this.n ^= k; } };
const same = (value) => value;
function seen(n) { console.log(n | 0); return n; }
function turn(items) { items.push(/*defined*/(items.shift())); items.push(items[0]); return items.pop(); }
function optional(a, b = seen(a ^ count)) { return a ^ b; }
function unlessNegative(n) { if (n >= 0) return n; }
class Cell {
  static total = 0;
  #bumps = 0;
  maybe;
  constructor(n, next = null) { this.n = n | 0; this.next = next; if (n & 1) this.bump(); }
  bump(step = 1) { return this.n = this.n + step + this.#bumps++ | 0; }
  get twice() { return this.n << 1; }
  positive() { return this.n > 0 ? this.n | 0 : undefined; }
  static sum(a, b) { return Cell.total = a.n + b.n | 0; }
}
let u9 = null, d9 = new Map([[1, 2], [3, u9]]), s9 = new Set([1, 13]), y9 = new Uint8Array(4), c9 = new Cell(2);
const orElse = (value, other) => value ?? other, limited = ({ limit = count++ }) => limit;
function isHard() { return true; }
function f8(n) { return i9 ^= n; }
function shuffle(length, seed) {
  if ((fuel -= 40) < 0) return 0;
  const items = Array.from({ length }, (_, n) => n);
  return items.sort(() => (seed = Math.imul(seed, 75) + 74 | 0) >> 9 & 3 ? 1 : -1).reduce((a, b) => a * 3 + b | 0, seed);
}
";

/// Constants that the top level computes with branches and effects. `Q` is a test that they share.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "Q ? $K : $K", "Q ? $K : $K", "Q ? $K : $K", "$P ? $K : $K", "Q ? $K : $P ? $K : $K", "+(Q && $P)",
    "Q ? seen($K) : $K", "(Q || count++, $K)", "$K",
];

/// Each export's name and type.
type Exports = Vec<(String, Type)>;

pub(super) fn generate(seed: u64) -> Program {
    let mut generator = Generator::new(seed);
    let imported = generator.rng.usize(..3);
    let (mut files, mut modules) = (Vec::new(), Vec::new());
    for index in 0..imported {
        let mut text = generator.imports(&modules) + &generator.start();
        generator.statements_left = STATEMENTS / 4;
        text += &generator.open_statements(2, "");
        modules.push(generator.exports(&mut text));
        files.push((format!("m{index}.js"), text));
    }
    let mut text = generator.imports(&modules);
    generator.statements_left = STATEMENTS - imported * STATEMENTS / 4;
    text += &match seed % 4 {
        0 => generator.script(),
        1 => format!("(() => {{\n{}}})();\n", generator.script()),
        2 => generator.script_with_main(),
        _ => generator.bot(),
    };
    files.push(("main.js".to_owned(), text));
    Program {
        files,
        argument: generator.rng.i32(-3..9),
        moves: if seed % 4 == 3 { 6 } else { 0 },
    }
}

impl Generator {
    /// Begins a file, which imports some of what each earlier module exports.
    fn imports(&mut self, modules: &[Exports]) -> String {
        self.variables.clear();
        let mut text = String::new();
        for (index, exports) in modules.iter().enumerate() {
            let mut aliases = String::new();
            self.declare_imported(format!("m{index}Default"), Type::Integer);
            for (name, kind) in exports {
                match self.rng.u8(..4) {
                    0 => self.declare_imported(format!("m{index}.{name}"), *kind),
                    1 | 2 => {
                        write!(aliases, "{name} as m{index}{name}, ").unwrap();
                        self.declare_imported(format!("m{index}{name}"), *kind);
                    }
                    _ => {}
                }
            }
            let source = format!("from './m{index}.js'");
            writeln!(text, "import m{index}Default, {{ {aliases}}} {source}").unwrap();
            writeln!(text, "import * as m{index} {source}").unwrap();
        }
        text
    }

    /// Ends a module by exporting its variables, and some of its imports again.
    fn exports(&mut self, text: &mut String) -> Exports {
        let plain = self
            .variables
            .iter()
            .filter(|variable| !variable.name.contains('.'));
        let exports: Exports = plain
            .map(|variable| (variable.name.clone(), variable.kind))
            .collect();
        let names: Vec<_> = exports.iter().map(|(name, _)| &**name).collect();
        writeln!(text, ";export {{ {} }}", names.join(", ")).unwrap();
        *text += &self.one_of(&[
            "export default i9\nf8($K)\n",
            "export default i5\n",
            "export default $V\n",
        ]);
        exports
    }

    /// The helpers, the variables that are always there, and the settings.
    fn start(&mut self) -> String {
        for name in ["i9", "b9", "a9", "o9", "f9", "u9", "d9", "s9", "y9", "c9"] {
            self.declare(name, false, true);
        }
        self.declare("f8", true, true);
        let (mut text, test) = (START.to_owned(), self.one_of(&["$P"]));
        for name in ["i5", "i6"] {
            let value = self.one_of(SETTINGS).replace('Q', &test);
            writeln!(text, "const {name} = {value};").unwrap();
            self.declare(name, true, true);
        }
        text
    }

    /// Statements that log the state, and every integer variable in scope.
    fn report(&self) -> String {
        let integers = self
            .variables
            .iter()
            .filter(|variable| variable.kind == Type::Integer);
        let logs: String = integers
            .map(|variable| format!("seen({}); ", variable.name))
            .collect();
        format!(
            ";fuel = 30; saved.slice(0, 20).forEach((f) => seen(f(1))); {logs}\n\
             [count, +b9, o9.x, o9.y, tally.n, ...a9, ...rows.flat(), ...s9, ...y9, ...d9.keys(), c9.n].forEach(seen);\n"
        )
    }

    fn script(&mut self) -> String {
        self.start() + &self.open_statements(6, "") + &self.report()
    }

    fn script_with_main(&mut self) -> String {
        let top = self.start() + &self.open_statements(3, "");
        let body = self.in_function(&["i8"], |this| {
            this.open_statements(3, "") + &this.report() + &this.one_of(&["return $i | 0"])
        });
        format!("{top};export function main(i8) {{\n{body}\n}}\n")
    }

    /// Its state is an object, and it also keeps what it assigns. Many of its moves fail
    /// once their work is done.
    fn bot(&mut self) -> String {
        let top = self.start() + &self.open_statements(2, "");
        let end = "if ((i8 + count | 0) % 3 === 0) /*defined*/([].pop()) | 0;\nreturn makeMove($o, $i & 3)";
        let body = self.in_function(&["o8", "i8"], |this| {
            this.open_statements(4, "") + &this.report() + &this.one_of(&[end])
        });
        format!(
            "import {{ makeBot, makeMove }} from 'game';\n{top};\
             function step(o8, i8) {{\nseen(o8.x ^= i8); count++;\n{body}\n}}\n\
             export function main(world) {{ return makeBot({{ ...o9 }}, step); }}\n"
        )
    }
}

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        (self.files.iter()).try_for_each(|(name, text)| writeln!(out, "// file {name}\n{text}"))
    }
}
