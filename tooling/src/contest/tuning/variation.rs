//! The values to try for each constant, and their combinations.

use std::collections::HashSet;
use std::str::FromStr;

use crate::definitions::{ConstantName, parse_integer};

const MAX_VALUES: usize = 100_000;
const SYNTAX: &str = "write NAME=VALUES, as in margin=0,70,140 or depth=4..12 or limit=0..900:100";

/// `NAME=0,70,140`, `NAME=4..12` with both ends, or `NAME=0..900:100` with a step.
#[derive(Clone, Debug)]
pub struct Variation {
    pub name: ConstantName,
    values: Vec<i32>,
}

impl FromStr for Variation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, list) = text.rsplit_once('=').ok_or(SYNTAX)?;
        let mut values = Vec::new();
        for item in list.split(',') {
            let (range, step) = item.split_once(':').unwrap_or((item, "1"));
            let (first, last) = range.split_once("..").unwrap_or((range, range));
            let (first, last, step) = (
                parse_integer(first)?,
                parse_integer(last)?,
                parse_integer(step)?,
            );
            if first > last || step < 1 {
                return Err(format!("`{item}` has no values: a range counts up"));
            }
            values.extend((first..=last).step_by(step as usize).take(MAX_VALUES + 1));
            if values.len() > MAX_VALUES {
                return Err(format!(
                    "there are more than {MAX_VALUES} values; give a step, as in 0..900:100"
                ));
            }
        }
        values.sort_unstable();
        values.dedup();
        Ok(Self {
            name: name.parse()?,
            values,
        })
    }
}

/// Every combination of values but the `present` one, or a random `most` of them if there are more.
/// The choice is always the same, so that a search can be resumed. Also says whether it is all.
pub fn settings(variations: &[Variation], present: &[i32], most: usize) -> (Vec<Vec<i32>>, bool) {
    let mut counts = variations.iter().map(|variation| variation.values.len());
    let total = counts.try_fold(1, usize::checked_mul).unwrap_or(usize::MAX);
    let (mut random, mut seen) = (fastrand::Rng::with_seed(1), HashSet::new());
    let mut settings = Vec::new();
    while seen.len() < total && settings.len() <= most {
        let pick = |variation: &Variation| {
            variation.values[random.u32(..variation.values.len() as u32) as usize]
        };
        let setting = Vec::from_iter(variations.iter().map(pick));
        if seen.insert(setting.clone()) && setting != present {
            settings.push(setting);
        }
    }
    let is_all = settings.len() <= most;
    settings.truncate(most);
    settings.sort_unstable();
    (settings, is_all)
}
