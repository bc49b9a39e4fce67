//! Everything that the programs can see, and the rules that change it.

use std::hint::select_unpredictable;

use super::rules::{self, Outcome, Rules, Tick};
use super::{Cell, Death, Direction, Event, Map, Position};

/// The position and direction of Lambda-Man or a ghost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Actor {
    /// Where it is.
    pub position: Position,
    /// Which way it faces.
    pub direction: Direction,
}

impl Actor {
    fn starting_at(position: Position) -> Self {
        Self {
            position,
            direction: Direction::Down,
        }
    }
}

/// The state of a ghost. `as u8` gives its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vitality {
    /// Deadly.
    Normal,
    /// Edible.
    Frightened,
    /// Eaten, and harmless until fright mode ends.
    Invisible,
}

/// The state of a game between two ticks, apart from its processors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct World {
    map: Map,
    rules: Rules,
    tick: Tick,
    lambda_man: Actor,
    ghosts: Vec<Actor>,
    vitalities: Vec<Vitality>,
    lives: u8,
    score: u64,
    pills: usize,
    fright_ends: Option<Tick>,
    ghosts_eaten: u32,
    fruit_goes: Option<Tick>,
    outcome: Option<Outcome>,
}

impl World {
    /// The world on tick 0.
    pub fn new(map: &Map, rules: Rules) -> Self {
        let starts = map.ghost_starts();
        let pills = map.rows().flatten().filter(|&&cell| cell == Cell::Pill);
        Self {
            map: map.clone(),
            rules,
            tick: 0,
            lambda_man: Actor::starting_at(map.lambda_man_start()),
            ghosts: starts.iter().copied().map(Actor::starting_at).collect(),
            vitalities: vec![Vitality::Normal; starts.len()],
            lives: rules::LIVES,
            score: 0,
            pills: pills.count(),
            fright_ends: None,
            ghosts_eaten: 0,
            fruit_goes: None,
            outcome: None,
        }
    }

    /// Sets a ghost's position, direction and vitality, to prepare a [`GhostRun`](super::GhostRun).
    ///
    /// # Panics
    /// If there is no such ghost.
    pub fn stage_ghost(&mut self, ghost: usize, at: Position, way: Direction, state: Vitality) {
        self.ghosts[ghost] = Actor {
            position: at,
            direction: way,
        };
        self.vitalities[ghost] = state;
    }

    /// Sets Lambda-Man's position, to prepare a [`GhostRun`](super::GhostRun).
    pub fn stage_lambda_man(&mut self, at: Position) {
        self.lambda_man.position = at;
    }

    /// The map, without the pills and power pills that have been eaten.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// The rule set in force.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The latest tick that was examined.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The tick on which time runs out.
    pub fn time_limit(&self) -> Tick {
        rules::time_limit(self.map.area())
    }

    /// Lambda-Man.
    pub fn lambda_man(&self) -> Actor {
        self.lambda_man
    }

    /// The ghosts, by index.
    pub fn ghosts(&self) -> &[Actor] {
        &self.ghosts
    }

    /// The ghosts' states, by index.
    pub fn vitalities(&self) -> &[Vitality] {
        &self.vitalities
    }

    /// Lambda-Man's lives.
    pub fn lives(&self) -> u8 {
        self.lives
    }

    /// The score, multiplied once the game is won.
    pub fn score(&self) -> u64 {
        self.score
    }

    /// The ordinary pills that are left.
    pub fn pills(&self) -> usize {
        self.pills
    }

    /// The tick on which fright mode ends, while it lasts.
    pub fn fright_ends(&self) -> Option<Tick> {
        self.fright_ends
    }

    /// The tick on which the fruit goes, while there is one.
    pub fn fruit_goes(&self) -> Option<Tick> {
        self.fruit_goes
    }

    /// How the game ended, once it has.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// What a place holds now: the fruit cell is empty while there is no fruit.
    #[inline]
    pub fn cell(&self, position: Position) -> Cell {
        match self.map.cell(position) {
            Cell::Fruit if self.fruit_goes.is_none() => Cell::Empty,
            cell => cell,
        }
    }
}

/// The phases of a tick, in their order.
impl World {
    /// The next tick on which a timer is due.
    pub(super) fn next_timer(&self) -> Tick {
        let mut appearances = rules::FRUIT_APPEARANCES.into_iter();
        let fruit_appears = appearances.find(|&tick| tick > self.tick);
        [self.fright_ends, self.fruit_goes, fruit_appears]
            .into_iter()
            .flatten()
            .fold(self.time_limit(), Tick::min)
    }

    pub(super) fn begin_tick(&mut self, tick: Tick) {
        self.tick = tick;
    }

    /// Gives the ticks until his next move.
    pub(super) fn move_lambda_man(&mut self, direction: Direction) -> Tick {
        let ahead = self.lambda_man.position.towards(direction);
        self.lambda_man.direction = direction;
        if self.map.cell(ahead) != Cell::Wall {
            self.lambda_man.position = ahead;
        }
        match self.cell(self.lambda_man.position) {
            Cell::Pill | Cell::PowerPill | Cell::Fruit => rules::EATING_TICKS,
            _ => rules::WALKING_TICKS,
        }
    }

    /// The way that a ghost goes, given its request, unless it is walled in.
    pub(super) fn steer_ghost(&self, ghost: usize, request: Direction) -> Option<Direction> {
        let Actor {
            position,
            direction,
        } = self.ghosts[ghost];
        // Sets of directions are bit masks, since the host cannot predict branches on a maze's
        // walls.
        let bit = |way: Direction| 1u8 << way as u8;
        let is_open = |way| self.map.cell(position.towards(way)) != Cell::Wall;
        let open = Direction::ALL
            .into_iter()
            .map(|way| bit(way) * u8::from(is_open(way)));
        let prefer =
            |ways: u8, wanted: u8| select_unpredictable(ways & wanted == 0, ways, ways & wanted);
        let ways = [!bit(direction.opposite()), bit(request), bit(direction)]
            .into_iter()
            .fold(open.sum(), prefer);
        Direction::from_code(ways.trailing_zeros() as i32)
    }

    pub(super) fn move_ghost(&mut self, ghost: usize, request: Direction) {
        if let Some(direction) = self.steer_ghost(ghost, request) {
            let ghost = &mut self.ghosts[ghost];
            ghost.direction = direction;
            ghost.position = ghost.position.towards(direction);
        }
    }

    /// Everything that follows the moves.
    pub(super) fn end_tick(&mut self, events: &mut Vec<Event>, deaths: &mut Vec<Death>) {
        self.run_timers(events);
        self.eat(events);
        self.collide(events, deaths);
        if self.pills == 0 {
            self.score = self.score.saturating_mul(u64::from(self.lives) + 1);
            self.outcome = Some(Outcome::Won);
        } else if self.lives == 0 || self.tick == self.time_limit() {
            self.outcome = Some(Outcome::Lost);
        }
    }

    fn run_timers(&mut self, events: &mut Vec<Event>) {
        let now = self.tick;
        if self.fright_ends.take_if(|tick| *tick == now).is_some() {
            self.vitalities.fill(Vitality::Normal);
            events.push(Event::FrightEnded);
        }
        if rules::FRUIT_APPEARANCES.contains(&now) && self.map.has_fruit_cell() {
            self.fruit_goes = Some(now + rules::FRUIT_TICKS);
            events.push(Event::FruitAppeared);
        }
        if self.fruit_goes.take_if(|tick| *tick == now).is_some() {
            events.push(Event::FruitWent);
        }
        if now == self.time_limit() && self.rules == Rules::Spec {
            self.lives = 0;
        }
    }

    fn eat(&mut self, events: &mut Vec<Event>) {
        let position = self.lambda_man.position;
        let (points, event) = match self.cell(position) {
            Cell::Pill => {
                self.map.clear(position);
                self.pills -= 1;
                (rules::PILL_POINTS, Event::PillEaten(position))
            }
            Cell::PowerPill => {
                self.map.clear(position);
                self.frighten();
                (rules::POWER_PILL_POINTS, Event::PowerPillEaten(position))
            }
            Cell::Fruit => {
                self.fruit_goes = None;
                let points = rules::fruit_points(self.map.area());
                (points, Event::FruitEaten { points })
            }
            _ => return,
        };
        self.score = self.score.saturating_add(points);
        events.push(event);
    }

    fn frighten(&mut self) {
        self.fright_ends = Some(self.tick + rules::FRIGHT_TICKS);
        self.ghosts_eaten = 0;
        for (ghost, vitality) in self.ghosts.iter_mut().zip(&mut self.vitalities) {
            ghost.direction = ghost.direction.opposite();
            if *vitality == Vitality::Normal {
                *vitality = Vitality::Frightened;
            }
        }
    }

    fn collide(&mut self, events: &mut Vec<Event>, deaths: &mut Vec<Death>) {
        let position = self.lambda_man.position;
        for ghost in 0..self.ghosts.len() {
            if self.ghosts[ghost].position != position {
                continue;
            }
            match self.vitalities[ghost] {
                Vitality::Invisible => {}
                Vitality::Frightened => events.push(self.eat_ghost(ghost)),
                Vitality::Normal => {
                    deaths.push(Death {
                        tick: self.tick,
                        ghost,
                        lambda_man: self.lambda_man,
                        ghosts: self.ghosts.clone(),
                    });
                    return events.push(self.lose_life());
                }
            }
        }
    }

    fn eat_ghost(&mut self, ghost: usize) -> Event {
        let points = self.rules.ghost_points(self.ghosts_eaten);
        self.ghosts_eaten += 1;
        self.score = self.score.saturating_add(points);
        self.ghosts[ghost] = Actor::starting_at(self.map.ghost_starts()[ghost]);
        self.vitalities[ghost] = Vitality::Invisible;
        Event::GhostEaten { ghost, points }
    }

    fn lose_life(&mut self) -> Event {
        let position = self.lambda_man.position;
        // The time limit may have set his lives to 0 earlier in this tick.
        self.lives = self.lives.saturating_sub(1);
        self.lambda_man = Actor::starting_at(self.map.lambda_man_start());
        for (ghost, &start) in self.ghosts.iter_mut().zip(self.map.ghost_starts()) {
            *ghost = Actor::starting_at(start);
        }
        Event::LifeLost(position)
    }
}
