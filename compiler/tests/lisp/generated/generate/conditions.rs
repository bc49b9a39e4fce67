//! Random tests, and rows of them.

use super::Generator;
use super::types::Type::{self, Integer};

impl Generator {
    pub(super) fn test(&mut self, size: usize) -> String {
        let half = size / 2;
        match self.rng.u8(..12) {
            0 | 1 if size > 1 => format!(
                "({} {} {})",
                self.one_of(&["and", "or"]),
                self.test(half),
                self.test(half)
            ),
            2 => format!("(not {})", self.test(half)),
            3 => {
                let tested = self.any_type();
                format!("(atom? {})", self.expression(&tested, half))
            }
            4 => self.expression(&Integer, half),
            5 => self.range_test(half),
            6 => self.remainder_test(half),
            _ => format!(
                "({} {})",
                self.one_of(&["=", "<", "<=", ">", ">="]),
                self.arguments(&[Integer, Integer], size)
            ),
        }
    }

    fn range_test(&mut self, size: usize) -> String {
        let (name, value) = (self.fresh("t"), self.expression(&Integer, size));
        let [low, high] = [self.constant(), self.constant()];
        let [above, below] = [self.one_of(&[">", ">="]), self.one_of(&["<", "<="])];
        format!("(let (({name} {value})) (and ({above} {name} {low}) ({below} {name} {high})))")
    }

    fn remainder_test(&mut self, size: usize) -> String {
        let divisor = self.rng.i32(1..9);
        let wanted = self.rng.i32(0..=divisor);
        let dividend = self.expression(&Integer, size);
        format!("(= (modulo {dividend} {divisor}) {wanted})")
    }

    /// A `match` with enough integers for a binary search, which may have gaps and repeats.
    pub(super) fn long_match(&mut self, wanted: &Type, size: usize) -> String {
        let subject = self.expression(&Integer, size);
        let mut constants: Vec<_> = (-2..10).collect();
        self.rng.shuffle(&mut constants);
        constants.truncate(self.rng.usize(7..12));
        constants.push(self.constant());
        let arms = self.joined(&constants, |this, constant| {
            format!("({constant} {})", this.expression(wanted, size / 4))
        });
        format!(
            "(match {subject} {arms} (_ {}))",
            self.expression(wanted, 1)
        )
    }
}
