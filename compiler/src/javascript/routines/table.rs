//! Every routine, with its type.

use super::Term::{self, *};
use super::{Routine, View, routine};
use crate::javascript::types::{Kinds, Source};

pub(in crate::javascript) const TRUNCATE: Routine =
    routine("Math.trunc", TWO_SCALARS, Integer).implemented_by("divide-truncating");
pub(in crate::javascript) const CEILING: Routine =
    routine("Math.ceil", TWO_SCALARS, Integer).implemented_by("divide-up");
pub(in crate::javascript) const ROUND: Routine =
    routine("Math.round", TWO_SCALARS, Integer).implemented_by("divide-nearest");
pub(in crate::javascript) const ROOT: Routine =
    routine("Math.sqrt", &[Scalar], Integer).implemented_by("square-root");
pub(in crate::javascript) const ROOT_UP: Routine =
    routine("Math.sqrt", &[Scalar], Integer).implemented_by("square-root-up");
pub(in crate::javascript) const WRAPPING_SHIFT: Routine =
    routine(">>>", TWO_SCALARS, Integer).implemented_by(">>>-wrapping");
pub(in crate::javascript) const FILLED: Routine =
    routine("fill", &[Integer, Item], Items).implemented_by("filled");
pub(in crate::javascript) const TO_LENGTH: Routine =
    routine("Array.from", &[Integer], Integer).implemented_by("to-length");
pub(in crate::javascript) const KEYS: Routine = routine("keys", &[Items], ArrayOf(&Integer));
pub(in crate::javascript) const EMPTY: Routine =
    routine("Array", &[Integer], Holes).implemented_by("with-holes");

pub(in crate::javascript) const TEST: Routine =
    routine("test", BODY, Undefined).implemented_by("add-test!");
pub(in crate::javascript) const DESCRIBE: Routine = routine("describe", BODY, Undefined);
pub(in crate::javascript) const BEFORE_EACH: Routine = routine("beforeEach", BODY, Undefined);
pub(in crate::javascript) const AFTER_EACH: Routine = routine("afterEach", BODY, Undefined);
pub(in crate::javascript) const THROWS: Routine =
    routine("throws", &[Callback(&[], &Ignored), Integer], Undefined);
pub(in crate::javascript) const DOES_NOT_THROW: Routine =
    routine("doesNotThrow", &[Callback(&[], &Ignored)], Undefined);

/// The routines that make an array of the items of an iterable, which lowering writes itself.
pub(in crate::javascript) const COLLECT: &str = "collect";

const PLAIN: &[Kinds] = &[Kinds::ARRAY];
const EACH_TYPED: &[Kinds] = &[Kinds::INT32_ARRAY, Kinds::UINT8_ARRAY];
const EACH_ARRAY: &[Kinds] = &[Kinds::ARRAY, Kinds::INT32_ARRAY, Kinds::UINT8_ARRAY];
const COLLECTIONS: &[Kinds] = &[Kinds::COLLECTIONS];

const INT32S: Term = New(Kinds::INT32_ARRAY);
const UINT8S: Term = New(Kinds::UINT8_ARRAY);
const BODY: &[Term] = &[Callback(&[Undefined], &Ignored)];
const SCALARS: &[Term] = &[Iterable(&Scalar)];
const MAP_TO_SCALARS: &[Term] = &[Iterable(&Other), Callback(&[Other, Integer], &Scalar)];
const TWO_SCALARS: &[Term] = &[Scalar, Scalar];
const WHOLE_RANGE: &[i32] = &[0, i32::MAX];
const OTHERS: Term = ArrayOf(&Other);
const CALLBACK_ARGUMENTS: &[Term] = &[Item, Integer, Receiver];
const FOR_EACH: &[Term] = &[Receiver, Callback(CALLBACK_ARGUMENTS, &Ignored)];
const MAP: &[Term] = &[Receiver, Callback(CALLBACK_ARGUMENTS, &Other)];
const FLAT_MAP: &[Term] = &[Receiver, Callback(CALLBACK_ARGUMENTS, &OTHERS)];
const MAP_ITERABLE: &[Term] = &[Iterable(&Item), Callback(&[Item, Integer], &Other)];
const REDUCER: Term = Callback(&[Other, Item, Integer, Receiver], &Other);
const ITEM_REDUCER: Term = Callback(&[Item, Item, Integer, Receiver], &Item);
const PREDICATE: &[Term] = &[Receiver, Callback(CALLBACK_ARGUMENTS, &Truth)];
const COMPARE: &[Term] = &[Receiver, Callback(&[Item, Item], &Scalar)];

pub(in crate::javascript) const FUNCTIONS: &[Routine] = &[
    routine("Math.abs", &[Scalar], Integer).implemented_by("abs"),
    routine("Math.sign", &[Scalar], Integer).implemented_by("sign"),
    routine("Math.pow", TWO_SCALARS, Integer).implemented_by("**"),
    routine("Math.clz32", &[Scalar], Integer).implemented_by("leading-zeros"),
    routine("Math.min", TWO_SCALARS, Integer).implemented_by("min"),
    routine("Math.min", &[Scalar, Scalar, Scalar], Integer).implemented_by("min-of-three"),
    routine("Math.min", &[Rest(&Scalar)], Integer).implemented_by("least"),
    routine("Math.max", TWO_SCALARS, Integer).implemented_by("max"),
    routine("Math.max", &[Scalar, Scalar, Scalar], Integer).implemented_by("max-of-three"),
    routine("Math.max", &[Rest(&Scalar)], Integer).implemented_by("greatest"),
    routine("Array.from", &[Iterable(&Item)], Items).implemented_by(COLLECT),
    routine("Array.from", MAP_ITERABLE, OTHERS).implemented_by(COLLECT),
    routine("Int32Array.from", SCALARS, INT32S).implemented_by(COLLECT),
    routine("Int32Array.from", MAP_TO_SCALARS, INT32S).implemented_by(COLLECT),
    routine("Uint8Array.from", SCALARS, UINT8S).implemented_by(COLLECT),
    routine("Uint8Array.from", MAP_TO_SCALARS, UINT8S).implemented_by(COLLECT),
    routine("new Map", &[], New(Kinds::MAP)).implemented_by("empty-collection"),
    routine("new Map", &[Iterable(&Entry)], New(Kinds::MAP)).implemented_by("map-of"),
    routine("new Set", &[], New(Kinds::SET)).implemented_by("empty-collection"),
    routine("new Set", &[Iterable(&Integer)], New(Kinds::SET)).implemented_by("set-of"),
];

#[rustfmt::skip]
pub(in crate::javascript) const METHODS: &[Routine] = &[
    routine("push", &[Receiver, Item], Integer).resizing(),
    routine("push", &[Receiver, Rest(&Item)], Integer).implemented_by("push-all").resizing(),
    routine("pop", &[Receiver], Item).resizing().or_undefined(Source::Result),
    routine("shift", &[Receiver], Item).resizing().or_undefined(Source::Result),
    routine("unshift", &[Receiver, Rest(&Item)], Integer).resizing(),
    routine("splice", &[Receiver, Integer, Integer, Rest(&Item)], Items).with_defaults(&[i32::MAX]).resizing(),
    routine("at", &[Receiver, Integer], Item).or_undefined(Source::Element),
    routine("fill", &[Receiver, Stored, Integer, Integer], Receiver).with_defaults(WHOLE_RANGE).updating(),
    routine("slice", &[Receiver, Integer, Integer], Similar).with_defaults(WHOLE_RANGE).on(EACH_ARRAY),
    routine("concat", &[Receiver, Rest(&Items)], Items).on(PLAIN),
    routine("flat", &[ArrayOf(&Items)], Items).on(PLAIN),
    routine("reverse", &[Receiver], Receiver).updating(),
    routine("toReversed", &[Receiver], Similar).on(EACH_ARRAY),
    routine("sort", COMPARE, Receiver).updating(),
    routine("toSorted", COMPARE, Rearranged).on(EACH_ARRAY),
    routine("indexOf", &[Receiver, ComparableItem, Integer], Integer).with_defaults(&[0]),
    routine("lastIndexOf", &[Receiver, ComparableItem], Integer),
    routine("includes", &[Receiver, ComparableItem], Boolean),
    routine("find", PREDICATE, Item).or_undefined(Source::Result),
    routine("findIndex", PREDICATE, Integer),
    routine("some", PREDICATE, Boolean),
    routine("every", PREDICATE, Boolean),
    routine("filter", PREDICATE, Similar).on(EACH_ARRAY),
    routine("forEach", FOR_EACH, Undefined),
    routine("map", MAP, OTHERS).on(PLAIN),
    routine("flatMap", FLAT_MAP, OTHERS).on(PLAIN),
    routine("reduce", &[Receiver, REDUCER, Other], Other),
    routine("reduce", &[Receiver, ITEM_REDUCER], Item).implemented_by("reduce-from-first"),
    routine("keys", &[Receiver], ArrayOf(&Integer)).iterating(View::Keys),
    routine("values", &[Receiver], Items).iterating(View::Values),
    routine("entries", &[Receiver], ArrayOf(&Entry)).iterating(View::Entries),

    routine("new Int32Array", &[LengthOrList], INT32S).implemented_by("int32s").on(&[Kinds::FOREIGN]),
    routine("new Uint8Array", &[LengthOrList], UINT8S).implemented_by("uint8s").on(&[Kinds::FOREIGN]),
    routine("new Int32Array", SCALARS, INT32S).implemented_by(COLLECT).on(&[Kinds::CONTAINERS]),
    routine("new Uint8Array", SCALARS, UINT8S).implemented_by(COLLECT).on(&[Kinds::CONTAINERS]),
    routine("map", &[Receiver, Callback(CALLBACK_ARGUMENTS, &Stored)], Similar).on(EACH_TYPED),
    routine("set", &[Receiver, AllStored, Integer], Undefined).implemented_by("set-all!").with_defaults(&[0]).on(EACH_TYPED).updating(),
    routine("sort", &[Receiver], Receiver).implemented_by("sort-numbers").on(EACH_TYPED).updating(),
    routine("toSorted", &[Receiver], Rearranged).implemented_by("sorted-numbers").on(EACH_TYPED),

    routine("get", &[Receiver, Integer], Item).on(&[Kinds::MAP]).or_undefined(Source::Lookup),
    routine("set", &[Receiver, Integer, Item], Receiver).on(&[Kinds::MAP]),
    routine("add", &[Receiver, Integer], Receiver).on(&[Kinds::SET]),
    routine("has", &[Receiver, Integer], Boolean).on(COLLECTIONS),
    routine("delete", &[Receiver, Integer], Boolean).on(COLLECTIONS),
    routine("clear", &[Receiver], Undefined).on(COLLECTIONS),
    routine("forEach", FOR_EACH, Undefined).implemented_by("for-each-entry").on(COLLECTIONS),
];

/// The properties that are not methods, each with the kinds that have it.
pub(in crate::javascript) const PROPERTIES: [(&str, Kinds); 2] =
    [("length", Kinds::ARRAYS), ("size", Kinds::COLLECTIONS)];
