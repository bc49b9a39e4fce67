//! Reads a `.test` block into a scenario: a drawn map, and steps to take on it.

use std::sync::Arc;

use lambdaman_emulator::game::{Cell, Direction, Map, Position, Vitality};
use lambdaman_emulator::ghc::Argument;

use super::symbolic::Operand;
use crate::assembler::origin::Origin;
use crate::assembler::problem::{Errors, Problem, Stopped};
use crate::assembler::symbols::{ScopedExpression, Symbols};
use crate::assembler::syntax::{BinaryOperator, ExpressionKind, Relation};
use crate::assembler::unit::{Item, Operation, Section};

const STEPS: &str = "check, expect, facing, ghost, lambda_man, move, set, vitality";

const VITALITIES: [Vitality; 3] = [Vitality::Normal, Vitality::Frightened, Vitality::Invisible];

/// A test written beside a ghost, for [`GhostAssembly::run`](super::GhostAssembly::run).
#[derive(Clone, Debug)]
pub struct Scenario {
    title: Arc<str>,
    pub(super) map: Map,
    pub(super) actions: Vec<(Action, Origin)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    ChooseGhost(usize),
    Face(Direction),
    SetVitality(Vitality),
    PutLambdaMan(Position),
    Store { address: u8, value: u8 },
    Move { count: u8 },
    Expect(Direction),
    Check(Argument, Relation, Argument),
}

impl Scenario {
    /// What the test says that the ghost does.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Gives `None` after reporting a bad map. The program must have been laid out.
    pub(super) fn read(
        test: &Section,
        symbols: &Symbols,
        errors: &mut Errors,
    ) -> Result<Option<Self>, Stopped> {
        let Some(map) = errors.catch(drawn_map(test), &test.origin.trail)? else {
            return Ok(None);
        };
        let mut actions = Vec::new();
        for item in &test.items {
            if let Item::Operation(step) = item {
                let map = &map;
                let read = StepReader { step, symbols, map }.actions();
                actions.extend(errors.catch(read, &step.origin.trail)?.unwrap_or_default());
            }
        }
        let title = Arc::clone(&test.name);
        Ok(Some(Self {
            title,
            map,
            actions,
        }))
    }
}

fn drawn_map(test: &Section) -> Result<Map, Problem> {
    let mut text = String::new();
    let mut starts = Vec::new();
    for item in &test.items {
        if let Item::Row(row, span) = item {
            starts.push((text.len(), *span));
            text.extend([row, "\n"]);
        }
    }
    let map = Map::read_scene(&text).map_err(|error| {
        let offset = error.bytes().start;
        let row = starts.iter().rfind(|(start, _)| *start <= offset);
        let span = row.map_or(test.origin.span, |(_, span)| *span);
        Problem::new(span, error.to_string())
    })?;
    if map.ghost_starts().is_empty() {
        let message = "this test's map has no ghost (`=`)";
        return Err(Problem::new(test.origin.span, message));
    }
    Ok(map)
}

struct StepReader<'a> {
    step: &'a Operation,
    symbols: &'a Symbols,
    map: &'a Map,
}

impl StepReader<'_> {
    fn actions(&self) -> Result<Vec<(Action, Origin)>, Problem> {
        let (step, ghosts) = (self.step, self.map.ghost_starts().len());
        let action = match step.mnemonic.text.to_ascii_lowercase().as_str() {
            "expect" if step.operands.is_empty() => return Err(step.wrong_operand_count(1)),
            "expect" => return step.operands().map(|way| self.expectation(&way)).collect(),
            "ghost" => Action::ChooseGhost(self.below(&self.only()?, ghosts, "ghost")?),
            "facing" => Action::Face(self.direction(&self.only()?)?),
            "vitality" => Action::SetVitality(
                VITALITIES[self.below(&self.only()?, VITALITIES.len(), "vitality")?],
            ),
            "move" => Action::Move {
                count: self.byte(&self.only()?)?,
            },
            "lambda_man" => self.put_lambda_man()?,
            "set" => self.store()?,
            "check" => self.check()?,
            _ => {
                let message = format!("`{}` is not a step of a test", step.mnemonic.text);
                let hint = format!("the steps are {STEPS}");
                return Err(Problem::new(step.mnemonic.span, message).with_hint(hint));
            }
        };
        Ok(vec![(action, step.origin.clone())])
    }

    fn expectation(&self, direction: &ScopedExpression) -> Result<(Action, Origin), Problem> {
        let origin = self.step.origin.trail.at(direction.expression.span);
        Ok((Action::Expect(self.direction(direction)?), origin))
    }

    fn put_lambda_man(&self) -> Result<Action, Problem> {
        let [x, y] = self.step.exact_operands()?;
        let (x, y) = (self.byte(&x)?, self.byte(&y)?);
        let position = Position { x, y };
        if self.map.cell(position) == Cell::Wall {
            let message = format!("{position} is no open cell of the map");
            return Err(self.step.problem(message));
        }
        Ok(Action::PutLambdaMan(position))
    }

    fn store(&self) -> Result<Action, Problem> {
        let [destination, value] = self.step.exact_operands()?;
        let Argument::Memory(address) = self.argument(destination)? else {
            let message = "`set` needs a byte of data, such as `[moves]`";
            return Err(self.step.problem(message));
        };
        let value = self.byte(&value)?;
        Ok(Action::Store { address, value })
    }

    fn check(&self) -> Result<Action, Problem> {
        let ScopedExpression { expression, scope } = self.symbols.resolve_parameters(&self.only()?);
        let ExpressionKind::Binary(BinaryOperator::Compare(relation), x, y) = &expression.kind
        else {
            let message = "`check` needs a comparison, such as `[moves] == 1`";
            return Err(self.step.problem(message));
        };
        let [x, y] = [x, y].map(|side| self.argument(ScopedExpression::new(side, scope)));
        match (x?, y?) {
            (Argument::Constant(_), Argument::Constant(_)) => {
                let message = "both sides are constants, so this checks nothing of the ghost";
                let hint = "a variable's name is its address; what it holds is `[name]`";
                Err(self.step.problem(message).with_hint(hint))
            }
            (x, y) => Ok(Action::Check(x, *relation, y)),
        }
    }

    fn only(&self) -> Result<ScopedExpression, Problem> {
        self.step.exact_operands().map(|[operand]| operand)
    }

    fn argument(&self, operand: ScopedExpression) -> Result<Argument, Problem> {
        let span = operand.expression.span;
        let operand = Operand::evaluate(operand, self.symbols)?;
        if operand.value.needs_layout() {
            return Err(Problem::new(span, "this has no address in the program"));
        }
        operand.encode(self.symbols, &self.step.origin)
    }

    fn byte(&self, operand: &ScopedExpression) -> Result<u8, Problem> {
        self.below(operand, 256, "byte").map(|byte| byte as u8)
    }

    fn direction(&self, operand: &ScopedExpression) -> Result<Direction, Problem> {
        Ok(Direction::ALL[self.below(operand, Direction::ALL.len(), "direction")?])
    }

    fn below(
        &self,
        operand: &ScopedExpression,
        count: usize,
        what: &str,
    ) -> Result<usize, Problem> {
        let number = self.symbols.constant(operand)?;
        if (0..count as i64).contains(&number) {
            return Ok(number as usize);
        }
        let message = format!("expected a {what} from 0 to {}, not {number}", count - 1);
        Err(Problem::new(operand.expression.span, message))
    }
}
