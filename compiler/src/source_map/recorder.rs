//! Fills a source map's tables as the back end writes code.

use std::ops::Range;

use lambdaman_emulator::gcc::Address;
use rustc_hash::FxHashMap;

use super::LOG_PLACEHOLDER;
use super::layout::Layout;
use super::stored::{
    CodePoint, CodePointId, Definition, Extent, Failure, Name, Recursion, Tables, VariableSlot,
};
use crate::ir::{GlobalId, NameId, Named, Origin, Program};

/// Addresses are counted from the end of the code that builds the global frame.
pub(crate) struct Recorder<'a> {
    program: &'a Program,
    tables: Tables,
    functions: FxHashMap<Result<NameId, &'static str>, u32>,
    places: FxHashMap<CodePoint, CodePointId>,
    origins: FxHashMap<(Origin, Option<CodePointId>), CodePointId>,
    /// The places of the routines that read a cell and a table, if the program has them.
    pub(crate) cell_reader: Option<CodePointId>,
    pub(crate) table_reader: Option<CodePointId>,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(program: &'a Program) -> Self {
        Self {
            program,
            tables: Tables::default(),
            functions: FxHashMap::default(),
            places: FxHashMap::default(),
            origins: FxHashMap::default(),
            cell_reader: None,
            table_reader: None,
        }
    }

    /// The place of code from `origin`, which may have been copied to the call at `caller`.
    pub(crate) fn place(&mut self, origin: Origin, caller: Option<CodePointId>) -> CodePointId {
        if let Some(&known) = self.origins.get(&(origin, caller)) {
            return known;
        }
        let chain: Vec<_> = self.program.debug.chain(origin).collect();
        let inward = chain.into_iter().rev();
        let place = inward.fold(caller, |caller, (name, span)| {
            Some(self.add(Ok(name), Some(span.into()), caller))
        });
        let place = place.expect("a chain is never empty");
        let place = self.intern(CodePoint {
            round: self.program.debug.round(origin),
            ..self.tables.places[place as usize]
        });
        self.origins.insert((origin, caller), place);
        place
    }

    /// The same place, for the instruction that traces the values of a `log` with this text.
    pub(crate) fn log(&mut self, place: CodePointId, text: &str) -> CodePointId {
        let logs = &mut self.tables.logs;
        logs.push(text.to_owned());
        let log = Some(logs.len() as u32 - 1);
        self.intern(CodePoint {
            log,
            ..self.tables.places[place as usize]
        })
    }

    /// The place of a function's definition.
    pub(crate) fn definition(&mut self, name: NameId) -> CodePointId {
        let span = self.program.debug.names[name].span;
        self.add(Ok(name), Some(span.into()), None)
    }

    /// The place of one of the compiler's own routines.
    pub(crate) fn helper(&mut self, name: &'static str) -> CodePointId {
        self.add(Err(name), None, None)
    }

    /// Notes that the function of `place` starts here.
    pub(crate) fn entry(&mut self, address: Address, place: CodePointId) {
        self.tables
            .entries
            .push((address, self.tables.places[place as usize].function));
    }

    pub(crate) fn variable(
        &mut self,
        named: Named,
        range: Range<Address>,
        (depth, slot): (u32, u32),
    ) {
        let location = VariableSlot {
            depth,
            in_cell: named.cell,
            caller: named.call.map(|call| self.place(call, None)),
            ..self.location(named.name, slot)
        };
        self.tables.locals.push((range, location));
    }

    pub(crate) fn global(&mut self, global: GlobalId, slot: u32) {
        let location = self.program.globals[global]
            .name
            .map(|name| self.location(name, slot));
        self.tables.globals.extend(location);
    }

    pub(crate) fn failure(&mut self, address: Address, message: &str, has_culprit: bool) {
        self.tables.failures.push(Failure {
            address,
            message: message.replace(LOG_PLACEHOLDER, "${...}"),
            has_culprit,
            template: (has_culprit && message.contains(LOG_PLACEHOLDER))
                .then(|| message.to_owned()),
        });
    }

    /// Takes the place of every instruction, and the address from which the others were counted.
    /// If that is 0 there is no global frame, and the arguments are in the current one.
    pub(crate) fn finish(mut self, places: Vec<CodePointId>, start: Address) -> Tables {
        let tables = &mut self.tables;
        tables.instructions = places;
        let function = |place: Option<CodePointId>| Some(tables.places[place? as usize].function);
        tables.layout = Some(Layout::new(
            function(self.cell_reader),
            function(self.table_reader),
        ));
        let names = &self.program.debug.names;
        tables.names.extend(names.iter().map(|name| Name {
            text: name.text.clone(),
            extent: name.span.into(),
            scope: name.scope.map(Extent::from),
        }));
        tables.shapes = self.program.debug.shapes.as_ref().clone();
        tables.optimised = self.program.debug.is_optimised;
        tables.recursions.extend(names.iter().filter_map(|name| {
            Some(Recursion {
                extent: name.span.into(),
                opening: name.recursion?.opening.into(),
                merged: name.recursion?.is_merged,
            })
        }));
        for (_, location) in tables.locals.iter_mut().filter(|_| start == 0) {
            location.depth = 0;
        }
        self.relocate(|address| address + start);
        self.tables
    }

    /// Changes each address that has been recorded.
    pub(crate) fn relocate(&mut self, moved: impl Fn(Address) -> Address) {
        let Tables {
            entries,
            failures,
            locals,
            ..
        } = &mut self.tables;
        let entries = entries.iter_mut().map(|(address, _)| address);
        let failures = failures.iter_mut().map(|failure| &mut failure.address);
        let ends = locals
            .iter_mut()
            .flat_map(|(range, _)| [&mut range.start, &mut range.end]);
        for address in entries.chain(failures).chain(ends) {
            *address = moved(*address);
        }
    }

    fn location(&self, name: NameId, slot: u32) -> VariableSlot {
        let names = &self.program.debug.names;
        VariableSlot {
            name: names[name].text.clone(),
            extent: names[name].span.into(),
            scope: names[name].scope.map(Extent::from),
            caller: None,
            depth: 0,
            slot,
            in_cell: false,
        }
    }

    fn add(
        &mut self,
        function: Result<NameId, &'static str>,
        extent: Option<Extent>,
        caller: Option<CodePointId>,
    ) -> CodePointId {
        let functions = &mut self.tables.functions;
        let function = *self.functions.entry(function).or_insert_with(|| {
            functions.push(match function.map(|name| &self.program.debug.names[name]) {
                Ok(name) => Definition {
                    name: name.text.clone(),
                    extent: Some(name.span.into()),
                },
                Err(helper) => Definition {
                    name: format!("<{helper}>"),
                    extent: None,
                },
            });
            functions.len() as u32 - 1
        });
        self.intern(CodePoint {
            function,
            extent,
            caller,
            round: None,
            log: None,
        })
    }

    fn intern(&mut self, place: CodePoint) -> CodePointId {
        let places = &mut self.tables.places;
        *self.places.entry(place).or_insert_with(|| {
            places.push(place);
            places.len() as CodePointId - 1
        })
    }
}
