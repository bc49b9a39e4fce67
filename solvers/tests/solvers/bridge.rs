use std::cmp::Reverse;
use std::collections::HashSet;

use lambdaman_solvers::bridge::{Command, Crossing, Goal, Listener};

use crate::untidy;

const ROAD: &str =
    "2\n1\n........0...\n....00......\n............\n..0.........\n3\n0 1 1\n0 2 1\n";

/// A crossing that one bike can win.
fn crossing(lanes: [&str; 4], speed: usize, bikes: &[usize]) -> Crossing {
    let lines: String = bikes.iter().map(|lane| format!("0 {lane} 1\n")).collect();
    let text = format!("{}\n1\n{}\n{speed}\n{lines}", bikes.len(), lanes.join("\n"));
    text.parse().unwrap()
}

fn replay(start: &Crossing, plan: &[Command]) -> Crossing {
    plan.iter()
        .fold(start.clone(), |crossing, &command| crossing.after(command))
}

#[test]
fn each_command_tests_its_own_cells() {
    use Command::*;
    // For a bike in lane 1 at speed 3: the columns that are fatal in lanes 0, 1 and 2.
    let cases: [(Command, [&[usize]; 3]); 6] = [
        (Speed, [&[], &[1, 2, 3, 4], &[]]),
        (Slow, [&[], &[1, 2], &[]]),
        (Wait, [&[], &[1, 2, 3], &[]]),
        (Jump, [&[], &[3], &[]]),
        (Up, [&[1, 2, 3], &[1, 2], &[]]),
        (Down, [&[], &[1, 2], &[1, 2, 3]]),
    ];
    for (command, fatal) in cases {
        for (lane, columns) in fatal.into_iter().enumerate() {
            let is_fatal = |&x: &usize| {
                let holed = format!("{}0{}", ".".repeat(x), ".".repeat(5 - x));
                let mut lanes = ["......"; 4];
                lanes[lane] = &holed;
                crossing(lanes, 3, &[1]).after(command).survivors() == 0
            };
            assert_eq!(
                (0..6).filter(is_fatal).collect::<Vec<_>>(),
                columns,
                "{command}"
            );
        }
    }
}

#[test]
fn only_a_live_bike_blocks_a_change_of_lane() {
    let start = crossing([".0...", ".....", ".....", "....."], 1, &[0, 2]);
    let blocked = start.after(Command::Up);
    assert_eq!(blocked.to_string(), ".*...|\n.....|\n.B...|\n.....|\n");
    assert_eq!(blocked.after(Command::Up).turn_lines(), "1\n1 0 0\n2 1 1\n");
}

#[test]
fn the_bikes_must_pass_the_last_column_within_49_turns() {
    for (length, is_won) in [(48, true), (49, false)] {
        let start = crossing([&".".repeat(length); 4], 1, &[0]);
        let end = replay(&start, &[Command::Wait; 60]);
        assert_eq!(
            (end.turn(), end.is_won(), end.is_over()),
            (49, is_won, true)
        );
    }
}

/// The most survivors and then the fewest turns, by trying everything turn by turn.
fn model(start: &Crossing) -> Option<(usize, Reverse<usize>)> {
    let (mut layer, mut seen, mut best) = (vec![start.clone()], HashSet::new(), None);
    while !layer.is_empty() {
        let wins = layer.iter().filter(|crossing| crossing.is_won());
        best = best.max(wins.map(|end| (end.survivors(), Reverse(end.turn()))).max());
        let next = layer
            .iter()
            .flat_map(|crossing| Command::ALL.map(|command| crossing.after(command)));
        let key = |crossing: &Crossing| {
            (
                crossing.x(),
                crossing.speed(),
                crossing.bikes().collect::<Vec<_>>(),
            )
        };
        layer = next.filter(|crossing| seen.insert(key(crossing))).collect();
    }
    best
}

#[test]
fn pruning_loses_no_better_plan() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut solvable = 0;
    for _ in 0..300 {
        let (length, density) = (random.usize(1..70), random.f32() * 0.6);
        let mut cell = |_| if random.f32() < density { '0' } else { '.' };
        let lanes = [(); 4].map(|()| (0..length).map(&mut cell).collect::<String>());
        let mask = random.usize(1..16);
        let bikes: Vec<_> = (0..4).filter(|lane| mask >> lane & 1 == 1).collect();
        let start = crossing(
            lanes.each_ref().map(String::as_str),
            random.usize(0..7),
            &bikes,
        );

        let end = |goal| start.solve(goal).map(|plan| replay(&start, &plan));
        let best = end(Goal::Best).map(|end| (end.survivors(), Reverse(end.turn())));
        assert_eq!(best, model(&start), "{start}");
        assert_eq!(
            end(Goal::FirstWin).map(|end| end.is_won()),
            best.map(|_| true)
        );
        solvable += usize::from(best.is_some());
    }
    assert!((100..290).contains(&solvable), "{solvable}");
}

#[test]
fn a_large_tree_is_cut_short_but_keeps_its_plan() {
    let lane = ".".repeat(100) + &"000000.".repeat(20);
    // The first command that is tried loses a bike, so the best plan is found late.
    let holed = format!("..0{}", &lane[3..]);
    let start = crossing([&holed, &lane, &lane, &lane], 3, &[0, 3]);
    let (plan, dot) = (
        start.solve(Goal::Best).unwrap(),
        start.search_tree(Goal::Best),
    );
    assert_eq!(dot.matches("penwidth=4").count(), plan.len());
    let nodes = dot.matches("fillcolor").count();
    assert!((2001..2050).contains(&nodes), "{nodes}");
    assert_eq!(dot.matches("->").count(), nodes - 1);
}

#[test]
fn a_listener_follows_what_a_referee_says() {
    let start: Crossing = ROAD.parse().unwrap();
    assert_eq!(start.opening_lines() + &start.turn_lines(), ROAD);
    let next = start.after(Command::Speed);
    let mut listener = Listener::default();
    let text = ROAD.to_owned() + &next.turn_lines();
    let heard = text.lines().filter_map(|line| listener.hear(line).unwrap());
    assert_eq!(heard.collect::<Vec<_>>(), [start, next]);
}

#[test]
fn untidy_roads_read_the_same() {
    for text in untidy(ROAD) {
        assert_eq!(
            text.parse(),
            Ok(ROAD.parse::<Crossing>().unwrap()),
            "{text:?}"
        );
    }
}

#[test]
fn an_impossible_road_is_refused_with_its_line_and_cause() {
    let cases = [
        (ROAD, "", "line 1: the text ends before the number of bikes"),
        (
            "2\n",
            "5\n",
            "line 1: the number of bikes must be a number from 1 to 4",
        ),
        (
            "1\n",
            "3\n",
            "line 2: the number of bikes that must cross must be a number from 1 to 2",
        ),
        ("00", "0O", "line 4: 'O' is not a cell of a lane"),
        (
            "00",
            "0",
            "line 4: this lane has 11 cells, but the first has 12",
        ),
        (
            "3\n",
            "50\n",
            "line 7: the speed must be a number from 0 to 49",
        ),
        ("0 1 1", "0 1", "line 8: a bike is three numbers"),
        (
            "0 2 1",
            "0 4 1",
            "line 9: a bike's lane must be a number from 0 to 3",
        ),
        ("0 2 1", "0 1 1", "line 9: lane 1 already has a bike"),
        ("0 2 1", "1 2 1", "line 9: the other bikes are in column 0"),
        (
            "0 2 1",
            "",
            "line 8: the text ends before each bike has its line",
        ),
        (
            "0 2 1",
            "0 2 1\n0 3 1",
            "line 10: there is more after the last bike",
        ),
    ];
    for (old, new, message) in cases {
        let error = ROAD.replacen(old, new, 1).parse::<Crossing>().unwrap_err();
        assert!(error.to_string().starts_with(message), "{error}");
    }
}
