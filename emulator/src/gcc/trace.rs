//! What `DBUG` leaves behind.

use std::rc::Rc;

use super::heap::Word;
use super::processor::Processor;
use super::{Address, ValueView};

pub(super) type Describer = Rc<dyn Fn(Address, ValueView) -> Option<String>>;

/// A value that `DBUG` has traced.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// The value, as the machine prints it.
    pub value: String,
    /// What [the describer](super::Machine::describe_traces) has made of it.
    pub description: Option<String>,
}

impl Processor {
    #[cold]
    pub(super) fn trace(&mut self, address: Address, word: Word) {
        if let Some(mut traces) = self.traces.take() {
            let value = self.view(word);
            traces.push(Trace {
                value: value.to_string(),
                description: self
                    .describer
                    .as_ref()
                    .and_then(|describe| describe(address, value)),
            });
            self.traces = Some(traces);
        }
    }
}
