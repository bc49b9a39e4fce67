//! Random statements that are well typed and come to an end. A few names are declared over and over,
//! so that they shadow each other, and are now and then used too early.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Integer,
    Boolean,
    Array,
    Object,
    Function,
    /// An integer that may be missing.
    Optional,
    Map,
    Set,
    Bytes,
    Instance,
}

impl Type {
    /// The name of a declared variable is the letter of its type and a digit.
    pub(super) fn of_letter(letter: &str) -> Self {
        match letter {
            "i" => Self::Integer,
            "b" => Self::Boolean,
            "a" => Self::Array,
            "o" => Self::Object,
            "f" => Self::Function,
            "u" => Self::Optional,
            "d" => Self::Map,
            "s" => Self::Set,
            "y" => Self::Bytes,
            "c" => Self::Instance,
            _ => panic!("`{letter}` is no type"),
        }
    }
}

pub(super) struct Variable {
    pub name: String,
    pub kind: Type,
    is_constant: bool,
    /// Whether its declaration has been written.
    is_ready: bool,
    /// How many functions are around its declaration.
    function_depth: usize,
}

pub(super) struct Generator {
    pub rng: Rng,
    pub depth: usize,
    /// The depth past which an expression is a literal or a variable.
    pub deepest: usize,
    /// Those in scope, the innermost last.
    pub variables: Vec<Variable>,
    functions: usize,
    /// How many loops of this function are open. Their labels are their numbers.
    loops: usize,
    pub statements_left: usize,
    /// Whether this function returns an integer.
    may_return: bool,
}

#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "seen($i)", "seen($i)", "$a.slice(0, 9).forEach(seen)", "$L = $i", "$o.next = $o", "$o.f = $f", "$W = $a",
    "[$L, $L] = [$i, $i]", "[$L, , $L] = [...$a, 1, 2, 3]", "[$L, $L] = /*enough*/($a)",
    "[, , , , , ...rows[$i & 1]] = $a", "({ x: $L, y: $L } = $o)", "[$V, ...$W] = [$i, 1, ...$a]",
    "$C && seen($i)", "$C ? $a : seen($i)", "saved.push($f)", "saved.push(() => $i)",
    "$a.length > 3 && $a.length--", "seen(shuffle($i & 255, $i))",
    "if ($C) $B", "if ($C) $B else $B", "if ($C) $B else if ($C) $B else $B", "$B",
    "switch ($i & 3) { case 0: $B case $i: $B break; default: $B case 2: $B }",
    "console.log($u)", "console.log(`u ${$u}, b ${$b}`, $u, 'and ' + ($i | 0))", "console.assert($C, 'not', $b, $u)",
    "$U = $u", "$U ??= $u", "$c.maybe = $u", "$c.next ??= $c", "({ maybe: $U = $i | 0 } = $c)", "[$V = $i, $U = $u] = [$u ?? undefined]",
    "$d.set($J, $u)", "$d.delete($J)", "$s.add($J)", "$s.delete($J)", "fuel % 7 || $s.clear()", "$y[$i & 3] = $i", "$y.set([$i], $i & 3)",
    "$d.forEach((value, key) => { if (fuel-- > 0) console.log(key, value, $b) })", "$y.forEach(seen)", "[...$s].forEach(seen)",
    "switch ($u) { case 0: $B case null: $B break; case undefined: $B }",
    "if ($i % 16 === 5) throw new Error(`thrown at ${$u}`)",
];

/// Each with the variable that it declares.
#[rustfmt::skip]
const LOOPS: &[(&str, &str)] = &[
    ("", "while ($C) $T"), ("", "do $T while ($C)"),
    ("i1", "for (let i1 = 0; i1 < 3; i1 = i1 + 1 | 0) $T"),
    ("i2", "for (let i2 = i9 & 7, unused = saved.push(() => i2); i2 > 0; saved.push(() => i2), i2 >>= 1) $T"),
    ("i1", "for (let i1 of a9) $T"), ("i2", "for (let [i7, i2] of a9.entries()) $T"),
    ("i1", "for (let i1 of s9) $T"), ("i2", "for (let i2 of d9.keys()) $T"), ("u1", "for (let [, u1] of d9) $T"),
];

impl Generator {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            depth: 0,
            deepest: 0,
            variables: Vec::new(),
            functions: 0,
            loops: 0,
            statements_left: 0,
            may_return: false,
        }
    }

    pub(super) fn variable(&mut self, wanted: Type, is_assigned: bool) -> String {
        let may_be_early = self.rng.u8(..20) == 0;
        let is_usable = |&(index, variable): &(usize, &Variable)| {
            variable.kind == wanted
                && !(is_assigned && variable.is_constant)
                && (variable.is_ready || may_be_early && variable.function_depth < self.functions)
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

    pub(super) fn declare(&mut self, name: &str, is_constant: bool, is_ready: bool) {
        self.variables.push(Variable {
            name: name.to_owned(),
            kind: Type::of_letter(&name[..1]),
            is_constant,
            is_ready,
            function_depth: self.functions,
        });
    }

    /// Declares a name that can only be read, and need not start with its type's letter.
    pub(super) fn declare_imported(&mut self, name: String, kind: Type) {
        self.variables.push(Variable {
            name,
            kind,
            is_constant: true,
            is_ready: true,
            function_depth: 0,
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
        let count = self.rng.usize(..3);
        let may_return = std::mem::replace(&mut self.may_return, true);
        let body = self.in_function(&["i0"], |this| this.statements(count, ";return $i\n"));
        self.may_return = may_return;
        format!("{{ if (fuel-- < 0) return 1;\n{body}}}")
    }

    /// What `body` writes with these parameters in scope.
    pub(super) fn in_function(
        &mut self,
        parameters: &[&str],
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let (outer, loops) = (self.variables.len(), std::mem::take(&mut self.loops));
        self.functions += 1;
        for name in parameters {
            self.declare(name, false, true);
        }
        let text = body(self);
        self.variables.truncate(outer);
        self.functions -= 1;
        self.loops = loops;
        text
    }

    /// A scope's statements and declarations, and then the form `last`.
    pub(super) fn statements(&mut self, count: usize, last: &str) -> String {
        let outer = self.variables.len();
        let text = self.open_statements(count, last);
        self.variables.truncate(outer);
        text
    }

    /// The same, but leaves their variables in scope.
    pub(super) fn open_statements(&mut self, count: usize, last: &str) -> String {
        let (outer, deepest) = (self.variables.len(), self.deepest);
        let count = count.min(self.statements_left);
        self.statements_left -= count;
        self.deepest = self.depth + if count > 0 { 3 } else { 0 };
        let mut names = [
            "i1", "i2", "i3", "b1", "a1", "a2", "o1", "f1", "f2", "u1", "u2", "d1", "s1", "y1",
            "c1",
        ];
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
            let needs_semicolon = statement.starts_with(['(', '[', '/']) || self.rng.bool();
            text += &format!("{}{statement}\n", if needs_semicolon { ";" } else { "" });
        }
        text += &self.one_of(&[last]);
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
            ("i1" | "i2", true, 0..4) => format!("const {name} = $P ? $K : $K"),
            ("u2", false, 0..4) => "let u2; u2 === undefined".to_owned(),
            (_, true, _) => format!("const {name} = {value}"),
            ("i3", _, 0) => "let i4; if (fuel % 9) i4 = 4; let i3 = /*defined*/(i4) | 0".to_owned(),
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
            3 if self.may_return => self.one_of(&["if ($C) return $i"]),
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
