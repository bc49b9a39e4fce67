//! What a breakpoint tests before it stops.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::fmt::{self, Display};
use std::str::FromStr;

use anyhow::{Context, Result};

use super::expression::Expression;
use super::processor::Processor;
use crate::symbols::Level;
use crate::text::printable;

/// Each comparison, and the orders that satisfy it.
const COMPARISONS: [(&str, &[Ordering]); 9] = [
    ("=", &[Equal]),
    ("==", &[Equal]),
    ("===", &[Equal]),
    ("!=", &[Less, Greater]),
    ("!==", &[Less, Greater]),
    ("<", &[Less]),
    ("<=", &[Less, Equal]),
    (">", &[Greater]),
    (">=", &[Greater, Equal]),
];

/// `EXPRESSION COMPARISON INTEGER`
pub(super) struct Condition {
    text: String,
    expression: Expression,
    orders: &'static [Ordering],
    integer: i32,
}

impl FromStr for Condition {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = || {
            let rest = text.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
            let expression = rest.trim_end().trim_end_matches(['=', '!', '<', '>']);
            let sign = rest[expression.len()..].trim_end();
            let &(_, orders) = COMPARISONS.iter().find(|&&(known, _)| known == sign)?;
            Some((expression, orders, text[rest.len()..].parse().ok()?))
        };
        let (expression, orders, integer) = parts().context("a condition looks like `n >= 3`")?;
        Ok(Self {
            text: printable(text),
            expression: expression.parse()?,
            orders,
            integer,
        })
    }
}

impl Condition {
    /// A pair or a closure differs from every integer, and is neither less nor greater.
    pub(super) fn holds(&self, processor: &Processor, level: &Level) -> Result<bool> {
        Ok(match self.expression.integer(processor, level)? {
            Some(integer) => self.orders.contains(&integer.cmp(&self.integer)),
            None => self.orders == [Less, Greater],
        })
    }
}

impl Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
