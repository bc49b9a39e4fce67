//! Comparisons of values that may be missing, and the deep comparisons of `node:assert`.

use rustc_hash::FxHashMap;

use super::{Lowering, ONE, ZERO};
use crate::ir::{FunctionId, Operation, Value};
use crate::javascript::tree::{Comparison, Missing};
use crate::javascript::types::{Kinds, Part, Type, TypeId};
use crate::source::Span;

/// The functions that compare two objects, arrays or collections of one type.
#[derive(Default)]
pub(super) struct Comparers {
    /// By the type, and whether the comparison is loose.
    declared: FxHashMap<(TypeId, bool), FunctionId>,
    pending: Vec<(FunctionId, Type, Comparison, Span)>,
}

impl Comparison {
    pub(super) const STRICT: Self = Self {
        is_deep: false,
        is_loose: false,
        is_negated: false,
    };
}

impl Lowering<'_, '_, '_> {
    /// 1 if the comparison holds, and otherwise 0.
    pub(super) fn compare(
        &mut self,
        values: [Value; 2],
        types: [Type; 2],
        comparison: Comparison,
        span: Span,
    ) -> Value {
        let are_missing = |this: &mut Self, wanted| {
            [0, 1].map(|side| this.is_missing(values[side], types[side], wanted, span))
        };
        let [left, right] = are_missing(self, Missing::all());
        let is_same_missing = |this: &mut Self| match comparison.is_loose {
            true => ONE,
            false => {
                let are_null = are_missing(this, Missing::NULL);
                this.operate(Operation::Equal, are_null, span)
            }
        };
        let is_equal = self.choose(
            left,
            span,
            |this| this.choose(right, span, is_same_missing, |_| ZERO),
            |this| {
                this.unless(right, ZERO, span, |this| {
                    this.present_are_equal(values, types[0], comparison, span)
                })
            },
        );
        if comparison.is_negated {
            self.not(is_equal, span)
        } else {
            is_equal
        }
    }

    fn present_are_equal(
        &mut self,
        values: [Value; 2],
        of: Type,
        comparison: Comparison,
        span: Span,
    ) -> Value {
        if !comparison.is_deep {
            return self.operate(Operation::Equal, values, span);
        }
        if Kinds::RESULT_FOR_LISP.contains(self.typing.kinds(of)) {
            return self.call_runtime("same-tree?", &values, span);
        }
        let Comparers { declared, pending } = &mut self.comparers;
        let function = *declared
            .entry((self.typing.identity(of), comparison.is_loose))
            .or_insert_with(|| {
                let function = self.linker.builder().declare_function("deepEqual", span);
                pending.push((
                    function,
                    of,
                    Comparison {
                        is_negated: false,
                        ..comparison
                    },
                    span,
                ));
                function
            });
        let function = self.builder().closure(function, span);
        self.builder().call(function, &values, span)
    }

    pub(super) fn lower_comparers(&mut self) {
        while let Some((function, of, comparison, span)) = self.comparers.pending.pop() {
            let arguments = self.builder().begin_function(function, 2);
            let sides = [arguments[0], arguments[1]];
            let result = match Kinds::CONTAINERS.contains(self.typing.kinds(of)) {
                true => self.containers_are_equal(sides, of, comparison, span),
                false => self.objects_are_equal(sides, of, comparison, span),
            };
            self.builder().end_function(result, span);
        }
    }

    fn objects_are_equal(
        &mut self,
        objects: [Value; 2],
        of: Type,
        comparison: Comparison,
        span: Span,
    ) -> Value {
        for (part, field) in self.typing.parts(of) {
            if let Part::Field(name) = part {
                let values = objects.map(|object| self.read_field(object, name, span));
                let is_equal = self.compare(values, [field; 2], comparison, span);
                let differs = self.not(is_equal, span);
                self.when(differs, span, |this| {
                    this.builder().return_value(ZERO, span)
                });
            }
        }
        ONE
    }

    fn containers_are_equal(
        &mut self,
        [one, other]: [Value; 2],
        of: Type,
        comparison: Comparison,
        span: Span,
    ) -> Value {
        let (routine, every) = match Kinds::COLLECTIONS.contains(self.typing.kinds(of)) {
            true => ("same-entries?", Part::Value),
            false => ("same-elements?", Part::Item),
        };
        let is_same = self.wrapper(3, span, |this, arguments| {
            let values = [arguments[0], arguments[1]];
            for (part, item) in this.typing.parts(of) {
                let is_this_part = match *part {
                    Part::Position(position) => this.operate(
                        Operation::Equal,
                        [arguments[2], Value::integer(position as i32)],
                        span,
                    ),
                    _ if *part == every => ONE,
                    _ => continue,
                };
                this.when(is_this_part, span, |this| {
                    let is_equal = this.compare(values, [item; 2], comparison, span);
                    this.builder().return_value(is_equal, span);
                });
            }
            this.builder()
                .fail("the type of these elements is not known here", None, span);
            ZERO
        });
        self.call_runtime(routine, &[one, other, is_same], span)
    }
}
