//! The symbolic state: what is known at compile time about the machine at one point of a region.
//!
//! Pushes and allocations change only this state. A value reaches memory when it escapes, and most
//! never do.

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::ir::{BlockId, Value};
use crate::gcc::Address;
use crate::gcc::heap::Word;

/// A word of the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Constant(Word),
    Dynamic(Value),
    /// The integer 1 if the condition equals the Boolean, else 0.
    Flag(Condition, bool),
    /// An index into [`State::objects`].
    Virtual(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Condition {
    NonZero(Value),
    IsInteger(Value),
    /// An index into the emitter's comparisons.
    Comparison(u32),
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

pub(super) type Fields = SmallVec<[Operand; 5]>;

/// A pair, closure or frame whose allocation has been put off (scalar replacement).
#[derive(Clone, Debug)]
pub(super) struct VirtualObject {
    pub(super) tag: u64,
    pub(super) fields: Fields,
    /// Its pointer once it is in the heap. After that, `fields` is no longer used.
    pub(super) materialised: Option<Value>,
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
    /// This frame's ancestor at that depth.
    Ancestor(u32),
    /// This frame was the parent of the current one in the peeled turn of the loop with that header.
    ParentInLoop(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FactValue {
    Holds,
    Number(u64),
    Word(Operand),
}

#[derive(Clone)]
pub(super) struct State {
    /// Where the code for this point goes.
    pub(super) block: BlockId,
    pub(super) frame: Operand,
    /// The values above the data stack in memory.
    pub(super) data: SmallVec<[Operand; 8]>,
    /// The entries above the control stack in memory.
    pub(super) control: SmallVec<[(Operand, Address); 4]>,
    pub(super) objects: Vec<VirtualObject>,
    pub(super) facts: FxHashMap<(Value, Fact), FactValue>,
    /// What is still to be added to each register that changes.
    pub(super) offsets: [i32; 4],
}

impl State {
    pub(super) fn new(block: BlockId, frame: Value) -> Self {
        Self {
            block,
            frame: Operand::Dynamic(frame),
            data: SmallVec::new(),
            control: SmallVec::new(),
            objects: Vec::new(),
            facts: FxHashMap::with_capacity_and_hasher(28, FxBuildHasher),
            offsets: [0; 4],
        }
    }

    pub(super) fn new_object(&mut self, tag: u64, fields: Fields) -> Operand {
        self.objects.push(VirtualObject {
            tag,
            fields,
            materialised: None,
        });
        Operand::Virtual(self.objects.len() - 1)
    }

    /// The operand, or its pointer if it is a virtual object that has been materialised.
    pub(super) fn resolve(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Virtual(index) => self.objects[index]
                .materialised
                .map_or(operand, Operand::Dynamic),
            _ => operand,
        }
    }

    pub(super) fn tag(&self, operand: Operand) -> Option<u64> {
        match operand {
            Operand::Constant(_) | Operand::Flag(..) => Some(0),
            Operand::Virtual(index) => Some(self.objects[index].tag),
            Operand::Dynamic(value) => self.number(value, Fact::Tag),
        }
    }

    pub(super) fn learn_tag(&mut self, value: Value, tag: u64) {
        self.facts
            .insert((value, Fact::Tag), FactValue::Number(tag));
    }

    pub(super) fn number(&self, value: Value, fact: Fact) -> Option<u64> {
        match self.facts.get(&(value, fact)) {
            Some(&FactValue::Number(number)) => Some(number),
            _ => None,
        }
    }

    pub(super) fn field(&self, object: Value, index: u32) -> Option<Operand> {
        match self.facts.get(&(object, Fact::Field(index))) {
            Some(&FactValue::Word(operand)) => Some(self.resolve(operand)),
            _ => None,
        }
    }

    pub(super) fn learn_field(&mut self, object: Value, index: u32, operand: Operand) {
        let operand = self.resolve(operand);
        self.facts
            .insert((object, Fact::Field(index)), FactValue::Word(operand));
    }

    /// A frame's parent, if that is known without a load.
    pub(super) fn parent(&self, frame: Operand) -> Option<Operand> {
        match self.resolve(frame) {
            Operand::Virtual(index) => Some(self.resolve(self.objects[index].fields[1])),
            Operand::Dynamic(frame) => self.field(frame, 1),
            _ => None,
        }
    }

    /// The current frame, and as many of its ancestors as are known.
    pub(super) fn frames(&self) -> impl Iterator<Item = Operand> {
        std::iter::successors(Some(self.resolve(self.frame)), |&frame| self.parent(frame))
    }

    /// Drops dead and materialised objects, and renumbers the rest in the order of
    /// [`operands`](Self::operands). Two states then have the same shape if their virtual objects
    /// are at the same positions.
    pub(super) fn compact(&mut self) {
        if self.objects.is_empty() {
            return;
        }
        let old = std::mem::take(&mut self.objects);
        let mut numbers = SmallVec::<[_; 32]>::from_elem(None, old.len());
        let mut live: Vec<VirtualObject> = Vec::new();
        let mut renumber = |operand: Operand, live: &mut Vec<VirtualObject>| match operand {
            Operand::Virtual(index) => old[index]
                .materialised
                .map(Operand::Dynamic)
                .unwrap_or_else(|| {
                    Operand::Virtual(*numbers[index].get_or_insert_with(|| {
                        live.push(old[index].clone());
                        live.len() - 1
                    }))
                }),
            _ => operand,
        };
        self.operands()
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

    /// Every operand in the state, in a fixed order.
    pub(super) fn operands(&mut self) -> impl Iterator<Item = &mut Operand> {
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
