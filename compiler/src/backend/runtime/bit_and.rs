//! The bitwise and of two integers that are not known when the program is compiled.
//!
//! The operand that is nearer to 0 becomes the mask. A tree of comparisons finds each of its
//! hexadecimal digits, from the highest, and each leaf adds the [`mask_terms`] of its digit to a sum
//! on the stack.

use lambdaman_emulator::gcc::Instruction::{self, *};

use crate::backend::assembler::{Assembler, Label};
use crate::ir::{MaskTerm, mask_terms};

const DIGITS: usize = 8;
const VALUE: Instruction = Ld(0, 0);
const MASK: Instruction = Ld(0, 1);

/// The labels of the code for one digit of the mask, whose higher digits are 0 by then.
#[derive(Clone, Copy)]
struct Digit {
    /// The digit's unit: 1, 16, 256 and so on.
    unit: i32,
    /// Where the digit is known not to be 0.
    present: Label,
    /// Where it is known to be 0.
    absent: Label,
}

impl Digit {
    fn test(self) -> [Instruction; 4] {
        [MASK, Ldc(self.unit), Cgte, Tsel(self.present, self.absent)]
    }
}

impl Assembler<'_> {
    pub(super) fn bit_and(&mut self) {
        let digits: [Digit; DIGITS] = std::array::from_fn(|position| Digit {
            unit: 1 << (4 * position),
            present: self.label(),
            absent: self.label(),
        });
        self.choose_mask();
        self.find_highest_digit(&digits);
        for (position, &digit) in digits.iter().enumerate() {
            let lower = position.checked_sub(1).map(|lower| digits[lower]);
            self.define(digit.absent);
            self.go_on_to(lower);
            self.define(digit.present);
            let highest = 15.min(i32::MAX / digit.unit);
            self.find_digit(1, highest, digit.unit, lower);
        }
    }

    /// Starts the sum, and leaves a mask that is not negative.
    fn choose_mask(&mut self) {
        let [
            again,
            negative,
            positive,
            lower,
            swap,
            value_negative,
            chosen,
        ] = [(); 7].map(|()| self.label());
        let test_sign = [MASK, Ldc(0), Cgte, Tsel(positive, negative)];
        self.write([Ldc(0)]);
        self.define(again);
        self.write(test_sign);
        // a & b = a + b + 1 + (~a & ~b)
        self.define(negative);
        self.write([VALUE, Add, MASK, Add, Ldc(1), Add]);
        self.write([Ldc(-1), VALUE, Sub, St(0, 0), Ldc(-1), MASK, Sub, St(0, 1)]);
        self.define(positive);
        self.write([VALUE, MASK, Cgte, Tsel(chosen, lower)]);
        self.define(lower);
        self.write([VALUE, Ldc(0), Cgte, Tsel(swap, value_negative)]);
        self.define(value_negative);
        self.write([VALUE, MASK, Add, Ldc(0), Cgt, Tsel(swap, chosen)]);
        self.define(swap);
        self.write([VALUE, MASK, St(0, 0), St(0, 1)]);
        self.write(test_sign);
        self.define(chosen);
    }

    /// Halves the digits among which the highest one that is not 0 may be.
    fn find_highest_digit(&mut self, digits: &[Digit]) {
        if let [only] = digits {
            return self.write(only.test());
        }
        let (lower, upper) = digits.split_at(digits.len() / 2);
        let low = self.label();
        let high = match upper {
            [only] => only.present,
            _ => self.label(),
        };
        self.write([MASK, Ldc(upper[0].unit), Cgte, Tsel(high, low)]);
        self.define(low);
        self.find_highest_digit(lower);
        if upper.len() > 1 {
            self.define(high);
            self.find_highest_digit(upper);
        }
    }

    /// Halves the values from `low` to `high` that a digit may have.
    fn find_digit(&mut self, low: i32, high: i32, unit: i32, lower: Option<Digit>) {
        if low == high {
            return self.add_digit(low * unit, lower);
        }
        let middle = (low + high + 1) / 2;
        let (below, above) = (self.label(), self.label());
        self.write([MASK, Ldc(middle * unit), Cgte, Tsel(above, below)]);
        self.define(below);
        self.find_digit(low, middle - 1, unit, lower);
        self.define(above);
        self.find_digit(middle, high, unit, lower);
    }

    /// Adds the value's share of these bits of the mask, and takes them out of the mask.
    fn add_digit(&mut self, bits: i32, lower: Option<Digit>) {
        for term in mask_terms(bits) {
            match term {
                MaskTerm::Whole => self.write([VALUE]),
                MaskTerm::Above { divisor, factor } => {
                    self.write([VALUE, Ldc(divisor), Div, Ldc(factor), Mul]);
                }
                MaskTerm::Sign => self.write([Ldc(0), VALUE, Cgt, Ldc(i32::MIN), Mul]),
            }
            self.write([Add]);
        }
        if lower.is_some() {
            self.write([MASK, Ldc(bits), Sub, St(0, 1)]);
        }
        self.go_on_to(lower);
    }

    fn go_on_to(&mut self, digit: Option<Digit>) {
        match digit {
            Some(digit) => self.write(digit.test()),
            None => self.write([Rtn]),
        }
    }
}
