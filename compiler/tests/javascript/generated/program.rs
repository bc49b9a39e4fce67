//! Random programs that are well typed and come to an end. A few names are declared over and over,
//! so that they hide each other, and are now and then used too early.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Integer,
    Boolean,
    Array,
    Object,
    Function,
}

impl Type {
    /// A variable's name is the letter of its type and a digit.
    pub(super) fn of_letter(letter: &str) -> Self {
        match letter {
            "i" => Self::Integer,
            "b" => Self::Boolean,
            "a" => Self::Array,
            "o" => Self::Object,
            "f" => Self::Function,
            _ => panic!("`{letter}` is no type"),
        }
    }
}

struct Variable {
    name: String,
    is_constant: bool,
    is_ready: bool,
    /// How many functions are round its declaration.
    owner: usize,
}

pub(super) struct Generator {
    pub rng: Rng,
    pub depth: usize,
    pub deepest: usize,
    variables: Vec<Variable>,
    functions: usize,
    /// The loops round this place in its function, whose labels are their numbers.
    loops: usize,
    statements_left: usize,
}

/// Nothing hides the variables that end in 9.
const START: &str = "\
let fuel = 150, count = 0, i9 = 5, b9 = true, a9 = [3, -1, 4, 1];
let f9 = (n) => n >> 1, o9 = { x: 1, y: 2, next: null, f: f9 };
const saved = [];
const same = (value) => value;
function seen(n) { console.log(n | 0); return n; }
function turn(items) { items.push(items.shift()); items.push(items[0]); return items.pop(); }
function optional(a, b = seen(a ^ count)) { return a ^ b; }
";

const END: &str = "
fuel = 30;
saved.slice(0, 20).forEach((f) => seen(f(1)));
[count, i9, +b9, o9.x, o9.y, ...a9].forEach(seen);
";

#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "seen($i)", "seen($i)", "$a.slice(0, 9).forEach(seen)", "$L = $i", "$o.next = $o", "$o.f = $f", "$W = $a",
    "[$L, $L] = [$i, $i]", "[$L, , $L] = $a", "({ x: $L, y: $L } = $o)", "[$V, ...$W] = [$i, 1, ...$a]",
    "$C && seen($i)", "$C ? $a : seen($i)", "saved.push($f)", "saved.push(() => $i)",
    "if ($C) $B", "if ($C) $B else $B", "if ($C) $B else if ($C) $B else $B", "$B",
    "switch ($i & 3) { case 0: $B case $i: $B break; default: $B case 2: $B }",
];

/// Each with the variable that it declares.
#[rustfmt::skip]
const LOOPS: &[(&str, &str)] = &[
    ("", "while ($C) $T"), ("", "do $T while ($C)"),
    ("i1", "for (let i1 = 0; i1 < 3; i1 = i1 + 1 | 0) $T"),
    ("i2", "for (let i2 = i9 & 7, unused = saved.push(() => i2); i2 > 0; saved.push(() => i2), i2 >>= 1) $T"),
    ("i1", "for (let i1 of a9) $T"), ("i2", "for (let [i7, i2] of a9.entries()) $T"),
];

pub(super) fn generate(seed: u64) -> String {
    let global = |letter| Variable {
        name: format!("{letter}9"),
        is_constant: false,
        is_ready: true,
        owner: 0,
    };
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        depth: 0,
        deepest: 0,
        variables: ["i", "b", "a", "o", "f"].map(global).into(),
        functions: 0,
        loops: 0,
        statements_left: 25,
    };
    let body = generator.statements(6, "");
    match seed % 2 {
        0 => format!("{START}{body};{END}"),
        _ => format!("(() => {{\n{START}{body};{END}}})();\n"),
    }
}

impl Generator {
    pub(super) fn variable(&mut self, wanted: Type, is_assigned: bool) -> String {
        let is_bold = self.rng.u8(..20) == 0;
        let is_usable = |&(index, variable): &(usize, &Variable)| {
            Type::of_letter(&variable.name[..1]) == wanted
                && !(is_assigned && variable.is_constant)
                && (variable.is_ready || is_bold && variable.owner < self.functions)
                && self.variables[index + 1..]
                    .iter()
                    .all(|later| later.name != variable.name)
        };
        let usable: Vec<_> = self
            .variables
            .iter()
            .enumerate()
            .filter(is_usable)
            .collect();
        self.rng.choice(usable).unwrap().1.name.clone()
    }

    fn declare(&mut self, name: &str, is_constant: bool, is_ready: bool) {
        let (name, owner) = (name.to_owned(), self.functions);
        self.variables.push(Variable {
            name,
            is_constant,
            is_ready,
            owner,
        });
    }

    pub(super) fn block(&mut self) -> String {
        let count = self.rng.usize(..4);
        format!("{{\n{}}}", self.statements(count, ""))
    }

    pub(super) fn loop_body(&mut self) -> String {
        format!("{{ if (fuel-- < 0) break; {} }}", self.block())
    }

    /// The body of a function of `i0`.
    pub(super) fn function_body(&mut self) -> String {
        let loops = std::mem::take(&mut self.loops);
        self.functions += 1;
        self.declare("i0", false, true);
        let count = self.rng.usize(..3);
        let body = self.statements(count, ";return $i\n");
        self.variables.pop();
        self.functions -= 1;
        self.loops = loops;
        format!("{{ if (fuel-- < 0) return 1;\n{body}}}")
    }

    /// A scope's statements and declarations, and then `last`.
    fn statements(&mut self, count: usize, last: &str) -> String {
        let (outer, deepest) = (self.variables.len(), self.deepest);
        let count = count.min(self.statements_left);
        self.statements_left -= count;
        self.deepest = self.depth + if count > 0 { 3 } else { 0 };
        let mut names = ["i1", "i2", "i3", "b1", "a1", "a2", "o1", "f1", "f2"];
        self.rng.shuffle(&mut names);
        for name in &names[..self.rng.usize(..=count)] {
            let is_hoisted = *name == "f2";
            let is_constant = is_hoisted || self.rng.bool();
            self.declare(name, is_constant, is_hoisted);
        }
        let mut text = String::new();
        for index in outer..outer + count {
            if index < self.variables.len() {
                text += &(self.declaration(index) + "\n");
            }
            let statement = self.statement();
            let needs_semicolon = statement.starts_with(['(', '[']) || self.rng.bool();
            text += &format!("{}{statement}\n", if needs_semicolon { ";" } else { "" });
        }
        text += &self.one_of(&[last]);
        self.variables.truncate(outer);
        self.deepest = deepest;
        text
    }

    fn declaration(&mut self, index: usize) -> String {
        let Variable {
            name, is_constant, ..
        } = &self.variables[index];
        let value = format!("${}", &name[..1]);
        let form = match (&**name, is_constant, self.rng.u8(..8)) {
            ("f2", ..) => "function f2(i0) $F".to_owned(),
            (_, true, _) => format!("const {name} = {value}"),
            ("i3", _, 0) => "let i3; if (fuel % 9) i3 = 4".to_owned(),
            (_, _, 1) => format!("let [{name}] = [{value}]"),
            _ => format!("let {name} = {value}"),
        };
        let text = self.one_of(&[&form]);
        self.variables[index].is_ready = true;
        text
    }

    fn statement(&mut self) -> String {
        match self.rng.u8(..10) {
            0 | 1 => self.labelled_loop(),
            2 if self.loops > 0 => {
                let label = self.rng.usize(..self.loops);
                self.one_of(&[
                    "if ($C) break",
                    "if ($C) continue",
                    &format!("if ($C) break l{label}"),
                    &format!("if ($C) continue l{label}"),
                ])
            }
            3 if self.functions > 0 => self.one_of(&["if ($C) return $i"]),
            _ => self.one_of(STATEMENTS),
        }
    }

    fn labelled_loop(&mut self) -> String {
        let (outer, (name, form)) = (self.variables.len(), self.rng.choice(LOOPS).unwrap());
        if !name.is_empty() {
            self.declare(name, false, true);
        }
        self.loops += 1;
        let text = self.one_of(&[form]);
        self.loops -= 1;
        self.variables.truncate(outer);
        format!("l{}: {text}", self.loops)
    }
}
