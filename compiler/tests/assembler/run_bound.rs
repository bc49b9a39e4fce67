//! The bound on the instructions of a ghost's run.

use fastrand::Rng;
use lambdaman_emulator::game::{Game, Map, Settings};
use lambdaman_emulator::gcc;

use crate::support::ghost;

#[track_caller]
fn bound(text: &str) -> Result<u32, usize> {
    ghost(text).unwrap().longest_run()
}

#[test]
fn the_longer_side_of_a_branch_counts() {
    assert_eq!(bound(""), Ok(0));
    assert_eq!(
        bound("jeq 4, a, 0 \n inc a \n inc a \n inc a \n hlt"),
        Ok(5)
    );
}

#[test]
fn loops_count_their_turns() {
    let nested = "mov a, 0 \n outer: mov b, 5 \n inner: dec b \n jgt inner, b, 0 \n inc a \n jlt outer, a, 4";
    assert_eq!(bound(nested), Ok(1 + 4 * (3 + 5 * 2)));
    assert_eq!(
        bound("and c, 3 \n again: inc c \n jlt again, c, 10"),
        Ok(1 + 10 * 2)
    );
    assert_eq!(bound("again: dec c \n jgt again, c, 0"), Ok(2 * 256));
}

#[test]
fn a_routine_returns_to_each_of_its_callers() {
    let text = "call twice \n call twice \n hlt \n .routine twice \n inc a \n inc a \n .endroutine";
    assert_eq!(bound(text), Ok(2 * (2 + 3) + 1));
}

#[test]
fn a_loop_without_a_counter_is_named() {
    let text = "mov d, 0 \n ways: mov c, 1 \n walk: inc b \n mov a, c \n int 7 \n jgt walk, a, 0 \n inc d \n jlt ways, d, 4";
    assert_eq!(bound(text), Err(2));
}

#[test]
fn a_store_that_may_hit_the_counter_leaves_no_bound() {
    let text = |mask| {
        format!("mov [9], 0 \n again: and a, {mask} \n mov [a], 0 \n inc [9] \n jlt again, [9], 3")
    };
    assert_eq!(bound(&text(7)), Ok(1 + 3 * 4));
    assert_eq!(bound(&text(15)), Err(1));
}

fn random_program(rng: &mut Rng) -> String {
    let length = rng.u8(2..9);
    let mut line = || {
        let [to, from] =
            [(); 2].map(|()| rng.choice(["a", "b", "c", "[0]", "[1]", "[a]"]).unwrap());
        let (constant, target) = (rng.u8(..6).to_string(), rng.u8(..=length));
        let from = rng.choice([from, &constant, &constant]).unwrap();
        let arithmetic = rng
            .choice(["add", "sub", "mul", "div", "and", "or", "xor"])
            .unwrap();
        match rng.u8(..12) {
            0..3 => format!("mov {to}, {from}\n"),
            3..5 => format!("{} {to}\n", rng.choice(["inc", "dec"]).unwrap()),
            5..7 => format!("{arithmetic} {to}, {from}\n"),
            7..10 => format!(
                "{} {target}, {to}, {from}\n",
                rng.choice(["jlt", "jeq", "jgt"]).unwrap()
            ),
            10 => format!("int {}\n", rng.u8(..8)),
            _ => format!(
                "and c, 7\nmov pc, {}\n",
                rng.choice(["c", &target.to_string()]).unwrap()
            ),
        }
    };
    let body: String = (0..length).map(|_| line()).collect();
    let (counter, turns) = (rng.choice(["c", "d", "[1]"]).unwrap(), rng.u8(2..9));
    format!("mov {counter}, 0\nagain: {body}inc {counter}\njlt again, {counter}, {turns}\n")
}

#[test]
fn no_run_of_a_random_ghost_passes_its_bound() {
    let map: Map = "#########\n#\\#=..=%#\n#.#.#...#\n#########"
        .parse()
        .unwrap();
    let idle = gcc::Program::new(vec![gcc::Instruction::Rtn]).unwrap();
    let (mut rng, mut loops) = (Rng::with_seed(1), 0);
    for _ in 0..200 {
        let text = random_program(&mut rng);
        let ghost = ghost(&text).unwrap();
        let Ok(bound) = ghost.longest_run() else {
            continue;
        };
        let mut game = Game::new(&map, &idle, &[ghost.program().clone()], Settings::default());
        game.finish();
        for longest in game
            .statistics()
            .ghosts
            .iter()
            .map(|ghost| ghost.longest_run)
        {
            assert!(
                longest <= bound,
                "{longest} instructions, with a bound of {bound}:\n{text}"
            );
            loops += usize::from(longest as usize > text.lines().count());
        }
    }
    assert!(loops > 10, "only {loops} bounded ghosts went round a loop");
}
