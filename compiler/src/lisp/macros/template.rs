//! The right side of a macro's rule.

use super::pattern::{Variables, misplaced_ellipsis};
use super::{Capture, ELLIPSIS, ExpansionError, RuleError, join, parts, spend};
use crate::lisp::limits;
use crate::lisp::syntax::{Identifier, Place, Syntax};
use crate::source::Span;

pub(super) struct Template {
    root: Piece,
    /// The pattern variable that fills each hole.
    holes: Vec<usize>,
}

enum Piece {
    Atom(Syntax),
    Hole(usize),
    List(Vec<Piece>, Option<Box<Piece>>, Place),
    /// A piece followed by an ellipsis, and the holes that step through their captures with it.
    Repeated(Box<Piece>, Vec<usize>, Span),
}

struct Hole {
    name: Identifier,
    variable: usize,
    ellipses_owed: usize,
}

impl Template {
    pub(super) fn new(syntax: &Syntax, variables: &Variables) -> Result<Self, RuleError> {
        let mut holes = Vec::new();
        let root = piece(syntax, variables, &mut holes, false)?;
        if let Some(hole) = holes.iter().find(|hole| hole.ellipses_owed > 0) {
            return Err(RuleError {
                place: hole.name.place,
                message: format!("`{}` stands for several items", hole.name),
                hint: "follow it with as many `...` as it has in the pattern",
            });
        }
        let holes = holes.iter().map(|hole| hole.variable).collect();
        Ok(Self { root, holes })
    }

    /// Fills in the template. `relocate` gives a place to each piece that the template supplies.
    pub(super) fn write(
        &self,
        captures: &[Capture],
        relocate: &mut dyn FnMut(Place) -> Place,
        steps: &mut usize,
    ) -> Result<Syntax, ExpansionError> {
        let mut writer = Writer {
            holes: self
                .holes
                .iter()
                .map(|&variable| &captures[variable])
                .collect(),
            relocate,
            steps,
        };
        let mut written = Vec::with_capacity(1);
        writer.write(&self.root, &mut written)?;
        Ok(written.remove(0))
    }
}

/// Where `is_escaped`, an ellipsis is a name like any other.
fn piece(
    syntax: &Syntax,
    variables: &Variables,
    holes: &mut Vec<Hole>,
    is_escaped: bool,
) -> Result<Piece, RuleError> {
    let is_ellipsis = |syntax: &Syntax| !is_escaped && syntax.is(ELLIPSIS);
    let (items, tail) = match parts(syntax) {
        None if is_ellipsis(syntax) => return Err(misplaced_ellipsis(syntax)),
        None => return Ok(atom(syntax, variables, holes)),
        // `(... template)` writes the template's ellipses, for a macro that defines another.
        Some(([first, escaped], None)) if is_ellipsis(first) => {
            return piece(escaped, variables, holes, true);
        }
        Some(parts) => parts,
    };
    let mut pieces = Vec::new();
    for run in items.chunk_by(|_, next| is_ellipsis(next)) {
        let first_hole = holes.len();
        let mut item = piece(&run[0], variables, holes, is_escaped)?;
        for ellipsis in &run[1..] {
            item = repeat(item, ellipsis, holes, first_hole)?;
        }
        pieces.push(item);
    }
    let tail = tail
        .map(|tail| piece(tail, variables, holes, is_escaped))
        .transpose()?;
    Ok(Piece::List(pieces, tail.map(Box::new), syntax.place))
}

fn atom(syntax: &Syntax, variables: &Variables, holes: &mut Vec<Hole>) -> Piece {
    if let Some(name) = syntax.identifier()
        && let Some((variable, ellipses_owed)) = variables.get(&name)
    {
        holes.push(Hole {
            name,
            variable,
            ellipses_owed,
        });
        return Piece::Hole(holes.len() - 1);
    }
    Piece::Atom(syntax.clone())
}

/// An ellipsis steps through the most deeply nested of the holes before it; the others stay put.
fn repeat(
    item: Piece,
    ellipsis: &Syntax,
    holes: &mut [Hole],
    first: usize,
) -> Result<Piece, RuleError> {
    let owed = holes[first..].iter().map(|hole| hole.ellipses_owed);
    let Some(most) = owed.max().filter(|&most| most > 0) else {
        return Err(RuleError {
            place: ellipsis.place,
            message: "this `...` has nothing to repeat".into(),
            hint: "the item before it must hold a name that has a `...` in the pattern",
        });
    };
    let mut stepping = Vec::new();
    for (number, hole) in holes.iter_mut().enumerate().skip(first) {
        if hole.ellipses_owed == most {
            hole.ellipses_owed -= 1;
            stepping.push(number);
        }
    }
    let span = ellipsis.place.span;
    Ok(Piece::Repeated(Box::new(item), stepping, span))
}

struct Writer<'a> {
    holes: Vec<&'a Capture>,
    relocate: &'a mut dyn FnMut(Place) -> Place,
    steps: &'a mut usize,
}

impl<'a> Writer<'a> {
    fn write(&mut self, piece: &Piece, output: &mut Vec<Syntax>) -> Result<(), ExpansionError> {
        spend(self.steps, 1)?;
        match piece {
            Piece::Atom(atom) => output.push(Syntax {
                datum: atom.datum.clone(),
                place: (self.relocate)(atom.place),
            }),
            Piece::Hole(hole) => match self.holes[*hole] {
                Capture::One(syntax) => output.push(syntax.clone()),
                Capture::Many(_) => unreachable!("every hole has the ellipses that it owes"),
            },
            Piece::List(pieces, tail, place) => {
                let mut items = Vec::with_capacity(pieces.len());
                for piece in pieces.iter().chain(tail.as_deref()) {
                    self.write(piece, &mut items)?;
                }
                let tail = tail.as_ref().and_then(|_| items.pop());
                let spliced = tail.as_ref().and_then(parts);
                spend(self.steps, spliced.map_or(0, |(items, _)| items.len()))?;
                output.push(join(items, tail.as_ref(), (self.relocate)(*place)));
            }
            Piece::Repeated(piece, holes, span) => self.repeat(piece, holes, *span, output)?,
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        piece: &Piece,
        holes: &[usize],
        ellipsis: Span,
        output: &mut Vec<Syntax>,
    ) -> Result<(), ExpansionError> {
        spend(self.steps, self.holes.len() / 8)?;
        let outer = self.holes.clone();
        let repetitions = |hole: usize| -> &'a [Capture] {
            match outer[hole] {
                Capture::Many(captures) => captures,
                Capture::One(_) => unreachable!("only a hole that owes an ellipsis steps"),
            }
        };
        let count = repetitions(holes[0]).len();
        if holes.iter().any(|&hole| repetitions(hole).len() != count) {
            return Err(ExpansionError::Uneven(ellipsis));
        }
        // No use of so many items could fit in the machine.
        if output.len() + count > 2 * limits::ITEMS {
            return Err(ExpansionError::OutOfSteps);
        }
        for index in 0..count {
            for &hole in holes {
                self.holes[hole] = &repetitions(hole)[index];
            }
            self.write(piece, output)?;
        }
        self.holes = outer;
        Ok(())
    }
}
