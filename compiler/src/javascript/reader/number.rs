//! Number literals.

use crate::diagnostic::Diagnostic;
use crate::javascript::errors::{refusal, unsupported};
use crate::source::Span;

/// The value of a literal. It may need all 32 bits, as a mask does.
pub(super) fn value(text: &str, span: Span) -> Result<u32, Diagnostic> {
    let lower = text.to_ascii_lowercase();
    let refuse = |feature, hint| Err(unsupported(span, feature, hint));
    let value = match lower.as_bytes() {
        _ if lower.contains(['.', '-']) => {
            let hint = "every number is a 32-bit integer: count in smaller units";
            return refuse("floating-point numbers", hint);
        }
        [.., b'n'] => return refuse("BigInt", "every number is a 32-bit integer"),
        [b'0', b'0'..=b'9' | b'_', ..] => {
            let hint = "drop the leading 0, or write `0o17`";
            return refuse("legacy octal numbers", hint);
        }
        [b'0', b'x', ..] => digits(&lower[2..], 16),
        [b'0', b'o', ..] => digits(&lower[2..], 8),
        [b'0', b'b', ..] => digits(&lower[2..], 2),
        _ => {
            let (whole, exponent) = lower.split_once('e').unwrap_or((&lower, "0"));
            let scale =
                digits(exponent, 10).map(|power| 10_u64.saturating_pow(power.min(99) as u32));
            (digits(whole, 10).zip(scale)).map(|(whole, scale)| whole.saturating_mul(scale))
        }
    };
    let hint = "write it as `255`, `0xff`, `0b1111_1111` or `1e6`";
    let value = value.ok_or_else(|| refusal(span, "this is not a number", hint))?;
    u32::try_from(value).map_err(|_| too_large(span))
}

pub(in crate::javascript) fn too_large(span: Span) -> Diagnostic {
    let hint = "numbers go from -2147483648 to 2147483647; \
                only an operand of a bit operator may go up to 0xffffffff";
    refusal(span, "this number does not fit in 32 bits", hint)
}

/// A run of digits, with single underscores between them if any.
fn digits(text: &str, radix: u32) -> Option<u64> {
    if text.split('_').any(str::is_empty) {
        return None;
    }
    let mut digits = text.chars().filter(|&character| character != '_');
    digits.try_fold(0_u64, |value, digit| {
        let shifted = value.saturating_mul(radix.into());
        Some(shifted.saturating_add(digit.to_digit(radix)?.into()))
    })
}
