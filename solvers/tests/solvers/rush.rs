use lambdaman_solvers::rush::{Board, Metric, Search, Slide, read_boards};

use crate::untidy;

const GRID: &str = "...A..\n...A..\nXX.A..\n......\n...CCx\n......\n";

/// Each line is a board, its fewest moves and steps or -1, and the positions within reach.
const ANSWERS: &str = include_str!("rush.tsv");

fn solve_and_replay(board: &Board, search: Search, metric: Metric) -> (Option<Vec<Slide>>, usize) {
    let outcome = board.solve(search, metric);
    if let Some(slides) = &outcome.solution {
        let text: String = slides.iter().map(|slide| format!("{slide}\n")).collect();
        assert_eq!(board.verify(&text).as_ref(), Ok(slides));
    }
    (outcome.solution, outcome.states)
}

#[test]
fn both_searches_find_the_fewest_moves_and_the_fewest_steps() {
    for line in ANSWERS.lines().skip(1) {
        let fields: Vec<_> = line.split('\t').collect();
        let board: Board = fields[0].parse().unwrap();
        let [moves, steps, reachable] = [1, 2, 3].map(|field| fields[field].parse::<usize>().ok());
        for search in [Search::BreadthFirst, Search::AStar] {
            let (solution, states) = solve_and_replay(&board, search, Metric::Moves);
            assert_eq!(solution.map(|slides| slides.len()), moves, "{line}");
            assert!(moves.is_some() || Some(states) == reachable, "{line}");

            let (solution, _) = solve_and_replay(&board, search, Metric::Steps);
            let total = |slides: Vec<Slide>| slides.into_iter().map(Slide::steps).sum();
            assert_eq!(solution.map(total), steps, "{line}");
        }
    }
}

#[test]
fn the_heuristic_saves_states() {
    let board: Board = GRID.parse().unwrap();
    let states = |search| board.solve(search, Metric::Steps).states;
    assert!(states(Search::AStar) < states(Search::BreadthFirst));
}

#[test]
fn the_layout_says_which_car_is_red() {
    let red = |text: &str| text.parse::<Board>().unwrap().red_car();
    let both = "......\n......\nAAXX..\n......\n......\n......";
    assert_eq!(red(both), 'X');
    assert_eq!(red(&both.replace('\n', "")), 'A');
    assert_eq!(red(&both.replace('X', "B")), 'A');
    assert_eq!(red(&GRID.replace('\n', "")), 'X');
}

#[test]
fn untidy_boards_read_the_same() {
    let board: Board = GRID.parse().unwrap();
    assert_eq!(board.to_string(), GRID);
    let line = GRID.replace('\n', "").replace('.', "o");
    let several = format!("{GRID}{line}\n03 {line} 55\n{}", GRID.replace("", " "));
    for text in untidy(&several) {
        assert_eq!(read_boards(&text), Ok(vec![board.clone(); 4]), "{text:?}");
    }
}

#[test]
fn an_impossible_board_is_refused_with_its_line_and_cause() {
    let cases = [
        (GRID, "", "line 1: there is no board"),
        ("XX.A..", "XX.A.", "line 3: a row has 6 cells, not 5"),
        (
            "...CCx\n",
            "",
            "line 5: the board ends after 5 of its 6 rows",
        ),
        (
            "CCx",
            "C.x",
            "line 5: vehicle C must cover 2 or 3 cells, not 1",
        ),
        (
            "CCx",
            "C.C",
            "line 5: vehicle C is not in one straight piece",
        ),
        (
            "..\n...CCx",
            ".C\nC.....",
            "line 5: vehicle C is not in one straight piece",
        ),
        ("CCx", "CCé", "line 5: 'é' is not a cell"),
        ("XX.", "...", "line 1: the board has no red car, X"),
        ("XX.", "XXX", "line 3: the red car, X, must be 2 cells long"),
        (
            "\n",
            "",
            "line 1: a line has 6 cells for a row or 36 for a whole board, not 12",
        ),
    ];
    for (old, new, message) in cases {
        let text = GRID.replacen(old, new, 1).replace('\n', "\r\n");
        let error = read_boards(&text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_wrong_solution_is_refused_at_its_first_mistake() {
    let board: Board = GRID.parse().unwrap();
    assert_eq!(board.verify("CL1\nCL1 AD3\r\nXR4").unwrap().len(), 4);
    let cases = [
        ("CL2\nXR4", "line 2: X would run into A"),
        ("CR1", "line 1: C would run into a wall"),
        ("CL4", "line 1: C would leave the lot"),
        ("CU1", "line 1: C cannot slide sideways"),
        ("\nZL1", "line 2: the board has no vehicle Z"),
        ("CL10", "line 1: a move is a vehicle's letter"),
        ("CL2\nAD3", "line 2: the moves end before"),
        ("CL2\nAD3\nXR4\nXL1", "line 4: the moves end before"),
    ];
    for (solution, message) in cases {
        let error = board.verify(solution).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}
