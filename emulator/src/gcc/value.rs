//! Handles: values that stay valid outside the machine while the collector moves objects.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::heap::Word;

/// A value that stays alive for as long as it is held, across any number of runs.
///
/// An integer suits every machine. A pair or closure belongs to the machine that made it, and any
/// other machine panics when given it. [`Machine::view`](super::Machine::view) looks inside.
#[derive(Clone, Debug)]
pub struct Value(Representation);

#[derive(Clone, Debug)]
enum Representation {
    Integer(i32),
    Object { owner: u64, word: Rc<Cell<Word>> },
}

impl Value {
    /// The value, if it is an integer.
    pub fn as_integer(&self) -> Option<i32> {
        match self.0 {
            Representation::Integer(value) => Some(value),
            Representation::Object { .. } => None,
        }
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Self {
        Self(Representation::Integer(value))
    }
}

/// The pointers inside all of one machine's [`Value`]s, for the collector to update.
pub(super) struct Handles {
    owner: u64,
    words: Vec<Rc<Cell<Word>>>,
}

impl Handles {
    pub(super) fn new() -> Self {
        static OWNERS: AtomicU64 = AtomicU64::new(0);
        Self {
            owner: OWNERS.fetch_add(1, Ordering::Relaxed),
            words: Vec::new(),
        }
    }

    pub(super) fn new_handle(&mut self, word: Word) -> Value {
        word.as_integer().map(Value::from).unwrap_or_else(|| {
            let word = Rc::new(Cell::new(word));
            self.words.push(Rc::clone(&word));
            Value(Representation::Object {
                owner: self.owner,
                word,
            })
        })
    }

    pub(super) fn assert_owns(&self, value: &Value) {
        if let Representation::Object { owner, .. } = value.0 {
            assert_eq!(owner, self.owner, "the value belongs to another machine");
        }
    }

    pub(super) fn word(&self, value: &Value) -> Word {
        self.assert_owns(value);
        match &value.0 {
            Representation::Integer(value) => Word::integer(*value),
            Representation::Object { word, .. } => word.get(),
        }
    }

    /// Forgets the values that have been dropped, and returns the others' pointers.
    pub(super) fn live(&mut self) -> Vec<Word> {
        self.words.retain(|word| Rc::strong_count(word) > 1);
        self.words.iter().map(|word| word.get()).collect()
    }

    /// Stores the pointers that [`live`](Self::live) returned, after the collector has updated
    /// them.
    pub(super) fn update(&mut self, moved: &[Word]) {
        self.words
            .iter()
            .zip(moved)
            .for_each(|(word, &moved)| word.set(moved));
    }
}
