//! The machine's state at one point of a region, as far as it is known while compiling.
//!
//! Pushes and allocations only change this state. They reach memory when something else could see
//! them, and most never do.

use cranelift_codegen::ir::{Block, Value};
use rustc_hash::FxHashMap;

use crate::gcc::Address;
use crate::gcc::heap::Word;

/// A word of the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Constant(Word),
    Dynamic(Value),
    /// The integer 1 if the condition's truth is as given, else 0.
    Flag(Condition, bool),
    /// An index into [`State::objects`].
    Object(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Condition {
    NonZero(Value),
    IsInteger(Value),
}

impl Operand {
    pub(super) fn integer(value: i32) -> Self {
        Self::Constant(Word::integer(value))
    }

    pub(super) fn as_integer(self) -> Option<i32> {
        match self {
            Self::Constant(word) => word.as_integer(),
            _ => None,
        }
    }
}

/// A pair, closure or frame that the region has made.
#[derive(Clone, Debug)]
pub(super) struct Object {
    pub(super) tag: u64,
    pub(super) fields: Vec<Operand>,
    /// Its pointer once it is in the heap, after which the fields here mean nothing.
    pub(super) placed: Option<Value>,
}

/// Something that can be known about a dynamic word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    Tag,
    /// What a word of its object holds.
    Field(u32),
    /// Which of the region's size checks this frame has passed.
    SizeCheck,
    /// The frame was made in this slice, so its stores need no journal.
    Fresh,
    /// A word of this frame is in the journal, if it needs to be.
    Journalled(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Knowledge {
    Holds,
    Number(u64),
    Word(Operand),
}

/// The parts of the processor that regions keep in the host's registers, besides the frame.
#[derive(Clone, Copy, Debug)]
pub(super) enum Register {
    DataTop,
    ControlTop,
    HeapTop,
    Fuel,
}

/// A register's content, with an addition put off in the hope of more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sum {
    pub(super) base: Value,
    pub(super) offset: i32,
}

impl From<Value> for Sum {
    fn from(base: Value) -> Self {
        Self { base, offset: 0 }
    }
}

#[derive(Clone)]
pub(super) struct State {
    /// Where the code for this point goes.
    pub(super) block: Block,
    pub(super) frame: Operand,
    /// The values above the data stack in memory.
    pub(super) data: Vec<Operand>,
    /// The entries above the control stack in memory.
    pub(super) control: Vec<(Operand, Address)>,
    pub(super) objects: Vec<Object>,
    pub(super) facts: FxHashMap<(Value, Fact), Knowledge>,
    /// Indexed by [`Register`].
    pub(super) registers: [Sum; 4],
}

impl State {
    pub(super) fn new(block: Block, frame: Value, registers: [Value; 4]) -> Self {
        Self {
            block,
            frame: Operand::Dynamic(frame),
            data: Vec::new(),
            control: Vec::new(),
            objects: Vec::new(),
            facts: FxHashMap::default(),
            registers: registers.map(Sum::from),
        }
    }

    pub(super) fn new_object(&mut self, tag: u64, fields: Vec<Operand>) -> Operand {
        self.objects.push(Object {
            tag,
            fields,
            placed: None,
        });
        Operand::Object(self.objects.len() - 1)
    }

    /// The operand, or its pointer if it is an object that is in the heap by now.
    pub(super) fn resolve(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Object(index) => self.objects[index].placed.map_or(operand, Operand::Dynamic),
            _ => operand,
        }
    }

    pub(super) fn tag(&self, operand: Operand) -> Option<u64> {
        match operand {
            Operand::Constant(_) | Operand::Flag(..) => Some(0),
            Operand::Object(index) => Some(self.objects[index].tag),
            Operand::Dynamic(value) => self.number(value, Fact::Tag),
        }
    }

    pub(super) fn learn_tag(&mut self, value: Value, tag: u64) {
        self.facts
            .insert((value, Fact::Tag), Knowledge::Number(tag));
    }

    pub(super) fn number(&self, value: Value, fact: Fact) -> Option<u64> {
        match self.facts.get(&(value, fact)) {
            Some(&Knowledge::Number(number)) => Some(number),
            _ => None,
        }
    }

    pub(super) fn field(&self, object: Value, index: u32) -> Option<Operand> {
        match self.facts.get(&(object, Fact::Field(index))) {
            Some(&Knowledge::Word(operand)) => Some(self.resolve(operand)),
            _ => None,
        }
    }

    pub(super) fn learn_field(&mut self, object: Value, index: u32, operand: Operand) {
        let operand = self.resolve(operand);
        self.facts
            .insert((object, Fact::Field(index)), Knowledge::Word(operand));
    }

    /// Drops dead and placed objects, and numbers the rest in the order of [`cells`](Self::cells).
    /// Two states then have the same shape if their objects are in the same cells.
    pub(super) fn compact(&mut self) {
        let old = std::mem::take(&mut self.objects);
        let mut numbers = vec![None; old.len()];
        let mut live: Vec<Object> = Vec::new();
        let mut renumber = |operand: Operand, live: &mut Vec<Object>| match operand {
            Operand::Object(index) => {
                old[index].placed.map(Operand::Dynamic).unwrap_or_else(|| {
                    Operand::Object(*numbers[index].get_or_insert_with(|| {
                        live.push(old[index].clone());
                        live.len() - 1
                    }))
                })
            }
            _ => operand,
        };
        self.cells()
            .for_each(|root| *root = renumber(*root, &mut live));
        let mut scanned = 0;
        while scanned < live.len() {
            for field in 0..live[scanned].fields.len() {
                live[scanned].fields[field] = renumber(live[scanned].fields[field], &mut live);
            }
            scanned += 1;
        }
        self.objects = live;
    }

    /// Every place that holds an operand.
    pub(super) fn cells(&mut self) -> impl Iterator<Item = &mut Operand> {
        let frames = self.control.iter_mut().map(|(frame, _)| frame);
        let fields = self
            .objects
            .iter_mut()
            .flat_map(|object| &mut object.fields);
        frames
            .chain([&mut self.frame])
            .chain(&mut self.data)
            .chain(fields)
    }
}
