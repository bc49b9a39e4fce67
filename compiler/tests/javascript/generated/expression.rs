//! Expressions of a wanted type, whose numbers all stay within 32 bits.
//!
//! A comment such as `/*defined*/` stands before a check that only Node needs: see `node.js`.

use super::generator::{Generator, Type};

const EDGES: [i32; 8] = [i32::MIN, i32::MAX, -65536, 255, 256, 31, 32, 33];

impl Generator {
    /// Fills each `$` and letter of one of the forms: see [`Type::of_letter`] for a value, and the
    /// `match` below for the rest.
    pub(super) fn one_of(&mut self, forms: &[&str]) -> String {
        let form = self.rng.choice(forms).unwrap();
        let mut pieces = form.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        self.depth += 1;
        for piece in pieces {
            let (letter, rest) = piece.split_at(1);
            text += &match letter {
                "L" => self.place(),
                "V" => self.variable(Type::Integer, true),
                "{" => "${".to_owned(),
                "U" => self.variable(Type::Optional, true),
                "J" => self.one_of(&["($i % 9 | 0)", "($i & 31) * 13", "($i | 0)"]),
                "X" => self.index(),
                "D" => self.one_of(&["($i | 1)", "($i % 7 || 3)", "7", "-3", "2"]),
                "S" => self.one_of(&["($i % 50)", "3", "1", "7"]),
                "O" => self.one_of(&[
                    "+", "-", "*", "&", "|", "^", "<<", ">>", "<", ">=", "==", "!=", "% 7 +",
                ]),
                "C" => self.one_of(&[
                    "$b",
                    "$i",
                    "$b && $i",
                    "!($i || $b)",
                    "$o.next",
                    "$u",
                    "$c.next",
                ]),
                "P" => self.one_of(&[
                    "isHard()",
                    "b9",
                    "count > 0",
                    "a9.length > 3",
                    "i9 < $K",
                    "!tally.x(1)",
                ]),
                "N" => self.one_of(PRIVATE_ARRAYS),
                "Y" => self.one_of(PRIVATE_USES),
                "K" => self.rng.i32(0..40).to_string(),
                "B" => self.block(),
                "T" => self.loop_body(),
                "F" => self.function_body(),
                "W" => self.variable(Type::Array, true),
                _ => self.expression(Type::of_letter(letter)),
            };
            text += rest;
        }
        self.depth -= 1;
        text
    }

    pub(super) fn expression(&mut self, wanted: Type) -> String {
        if self.depth > self.deepest || self.rng.u8(..3) == 0 {
            return match (wanted, self.rng.u8(..12)) {
                (Type::Integer, 0) => format!("({})", self.rng.choice(EDGES).unwrap()),
                (Type::Integer, 1..4) => format!("({})", self.rng.i32(-4..10)),
                _ => self.variable(wanted, false),
            };
        }
        match wanted {
            Type::Integer if self.rng.u8(..40) == 0 => self.one_of(MAY_FAULT),
            Type::Integer if self.rng.u8(..12) == 0 => self.one_of(PRIVATE),
            Type::Integer => self.one_of(INTEGERS),
            Type::Boolean => self.one_of(BOOLEANS),
            Type::Array => self.one_of(ARRAYS),
            Type::Object => self.one_of(OBJECTS),
            Type::Function => self.one_of(FUNCTIONS),
            Type::Optional => self.one_of(OPTIONALS),
            Type::Map => self.one_of(MAPS),
            Type::Set => self.one_of(SETS),
            Type::Bytes => self.one_of(BYTES),
            Type::Instance => self.one_of(INSTANCES),
        }
    }

    fn place(&mut self) -> String {
        self.one_of(&[
            "$V",
            "$V",
            "$o.x",
            "/*indexed*/($a)[$X]",
            "$c.n",
            "Cell.total",
        ])
    }

    /// Seldom out of range, since arrays seldom have fewer than three elements.
    fn index(&mut self) -> String {
        match self.rng.u8(..60) {
            0 => self.one_of(&["$i % 5"]),
            _ => self.one_of(&["0", "2", "$i & 1", "Math.abs($i % 3)"]),
        }
    }
}

#[rustfmt::skip]
const INTEGERS: &[&str] = &[
    "($i + $i | 0)", "($i - $i | 0)", "($S * $S)", "Math.imul($i, $i)", "(-$i | 0)", "(~$i)", "(+$b)", "($b + $b)",
    "($i % $D)", "(Math.floor($i / $D) | 0)", "(Math.trunc($i / $D) | 0)", "(Math.ceil($i / $D) | 0)",
    "(Math.round($i / $D) | 0)", "($i / $D | 0)", "($S ** ($i & 3))",
    "($i & $i)", "($i | $i)", "($i ^ $i)", "($i << $i)", "($i >> $i)", "($i >>> $i | 0)", "($i & 7)",
    "(($S $O $S $O $S $O $S) | 0)", "Math.min($i, $i)", "Math.max($i, ...$a)", "Math.sign($i)",
    "($C ? $i : $i)", "($i && $i)", "($i || $i)", "($a, $i)", "seen($i)", "seen($i)", "same($i)",
    "($L = $i)", "($L ^= $i)", "($L %= $D)", "($L >>= $i)", "($L ||= $i)", "($L &&= $i)",
    "(count++)", "(--count)", "(count += $S)", "($o.y++ | 0)",
    "/*indexed*/($a)[$X]", "/*indexed*/($a)[$X]", "/*defined*/($a.at(-1))", "tally.x($i)", "origin.y",
    "$a.length", "$a.push($i)", "$a.unshift($i, $i)", "$a.indexOf($i, $i)",
    "$a.lastIndexOf($i)", "/*indexed*/($a).findIndex($f)", "$a.slice(0, 5).reduce((sum, item) => sum ^ item ^ $i, $i)",
    "turn($a)", "$o.x", "$o.y", "$o.f($i)", "($o.next || $o).x", "$f($i)", "$f($i)", "optional($i)", "optional($i, $i)",
    "($u ?? $i)", "($u || $i)", "orElse($u, $i)", "optional($i, $u ?? undefined)", "limited({})", "limited({ limit: $u ?? undefined })",
    "$d.size", "$s.size", "Math.min(9, ...$s)", "$y[$i & 3]", "($y[$i & 3] += $S)", "$y[$i & 3]--", "Int32Array.from($a).reduce((a, b) => a ^ b, 1)",
    "$c.n", "$c.twice", "$c.bump()", "$c.bump($i)", "Cell.sum($c, $c)",
];

/// An array `t` that meets no other, so that what is done to it alone decides its representation.
#[rustfmt::skip]
const PRIVATE: &[&str] = &[
    "(((t) => ($Y ^ $Y ^ $Y) + t.reduce((sum, item) => sum * 3 + item | 0, t.length) | 0)($N))",
    "(((t, u) => ($Y ^ (t = $b ? u : t, $Y) ^ $Y) + t[0] + u[2] | 0)($N, $N))",
];

#[rustfmt::skip]
const PRIVATE_ARRAYS: &[&str] = &[
    "[$i, $i, $i]", "[4, 5, 6]", "new Array(3).fill($i)", "Array.from({ length: 3 }, (_, n) => n ^ $i)",
    "[...$a.slice(0, 2), 1, 2, 3]", "[1, 2, 3].map((n) => n ^ $i)",
];

#[rustfmt::skip]
const PRIVATE_USES: &[&str] = &[
    "t[$i & 1]", "t[2]", "t.length", "t.at(-1)", "t.indexOf($i)", "t.slice(1)[0]", "[...t][1]", "Math.max(...t)",
    "(t[$i & 1] = $i)", "(t[3] = $i)", "(t[t.length] = $i)", "(t[1] ^= $i)", "(t[0]++ | 0)", "t.fill($i, 1)[0]",
    "t.reverse()[0]", "t.sort((a, b) => (a & 7) - (b & 7))[0]", "t.push($i)", "([t[0], t[2]] = [t[2], t[0]], 0)",
];

/// `| 0` keeps a result from a test, which would make it `undefined` and not a fault.
#[rustfmt::skip]
const MAY_FAULT: &[&str] = &[
    "(/*defined*/($a.pop()) | 0)", "/*defined*/($a.at($S))", "(/*defined*/(/*indexed*/($a).find($f)) | 0)", "$o.next.x",
    "/*defined*/($i % $S)", "/*defined*/(Math.floor(Math.sqrt($i)))", "(/*defined*/(unlessNegative($i)) | 0)",
    "/*defined*/(new Array(4).fill($i, 1)[$i & 3])", "(/*defined*/($u) | 0)",
];

#[rustfmt::skip]
const BOOLEANS: &[&str] = &[
    "($i < $i)", "($i <= $i)", "($i > $i)", "($i >= $i)", "($i === $i)", "($i !== $i)", "($i == $b)", "($b === $b)",
    "($i <= $S / $D)", "($S / $D < $i)", "(!($C))", "($b && $b)", "($b || $b)", "same($b)", "($o.next === null)",
    "$a.includes($i)", "/*indexed*/($a).some($f)", "/*indexed*/($a).every($f)", "true", "false",
    "($u === $u)", "($u != $u)", "($u === undefined)", "($u == null)", "($u !== null)", "($u === $i)", "[$u, $u].includes($u)",
    "$d.has($J)", "$s.has($J)", "$s.delete($J)", "($c.next?.next === undefined)",
];

#[rustfmt::skip]
const ARRAYS: &[&str] = &[
    "[$i, $i, $i]", "[$i, $i, $i, $i, 5]", "[$i, ...$a.slice(0, 6), $i]", "new Array(4).fill($i)", "same($a)",
    "Array.from({ length: 3 }, () => $i)", "/*indexed*/($a).map($f)", "$a.reverse()", "$a.fill($i, $i, $i)",
    "/*indexed*/($a).filter($f).concat([1, 2, 3])", "[7, 8, 9].concat($a.slice($i, $i))", "[...$a.splice($i, $i & 1, $i), 1, 2, 3]",
    "$a.sort((a, b) => (a % 9) - (b % 9))", "$a.toSorted($f)", "$a.sort($f)", "$a.toReversed()",
    "[0, 1].flatMap((n) => [n, $i])", "[$a.slice(0, 4), [$i, 2, 3]].flat()", "($W = $a)", "($C ? $a : $a)",
];

#[rustfmt::skip]
const OBJECTS: &[&str] = &[
    "({ x: $i, y: $S, next: null, f: $f })", "({ f: $f, next: $o, y: $S, x: $i })", "({ ...$o, x: $i })",
    "same($o)", "($C ? $o : $o)",
];

const FUNCTIONS: &[&str] = &[
    "((i0) => $F)",
    "(function (i0) $F)",
    "same($f)",
    "($C ? $f : $f)",
];

#[rustfmt::skip]
const OPTIONALS: &[&str] = &[
    "undefined", "null", "($i | 0)", "($i & 1)", "($C ? $u : $u)", "($u ?? $u)", "($u || $u)", "($u && $u)", "($U ??= $u)", "($U &&= $u)",
    "$d.get($J)", "$c.maybe", "$c.next?.maybe", "$c.next?.next?.twice", "$c.next?.bump($i)", "$c.positive()",
    "[$i | 0, 2]?.[$i % 4]", "([1, 2].slice($i & 3).pop() ?? $u)", "([3].slice($i & 1).shift() ?? undefined)",
    "([1, 2, 3].find((n) => n > $S) ?? null)",
];

const MAPS: &[&str] = &[
    "new Map([[$J, $u], [$J, $u]])",
    "new Map($d)",
    "$d.set($J, $u)",
    "new Map([$u, $u].entries())",
];

const SETS: &[&str] = &[
    "new Set()",
    "new Set([$J, $J])",
    "new Set($d.keys())",
    "$s.add($J)",
    "same($s)",
];

#[rustfmt::skip]
const BYTES: &[&str] = &[
    "new Uint8Array(4)", "new Uint8Array([$i, $i, $S, 7])", "$y.map((n) => n + $S)", "$y.slice().sort()", "$y.fill($i, $i & 3)",
    "Uint8Array.from($y, (n, index) => n * index)",
];

const INSTANCES: &[&str] = &[
    "new Cell($i)",
    "new Cell($i, $c)",
    "($c.next ?? $c)",
    "same($c)",
    "orElse($c.next, $c)",
];
