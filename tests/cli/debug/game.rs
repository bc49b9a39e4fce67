//! Games: moves, ticks, the board and the ghosts' processors.

use super::debug;
use crate::faults::assert_holds;
use crate::support::{Finished, Scratch};

const MAP: &str = "########\n#\\....%#\n########\n#=   = #\n########\n";

const BOT: &str = "\
(define (step moves _world)
  (trace moves)
  (cons (+ moves 1) 1))
(define (main _world _ghosts) (cons 0 step))";

const GHOST: &str = "\
.var moves
.macro face direction
    mov a, direction
    int 0
.endm
    inc [moves]
    call choose
    face b
    hlt
.routine choose
    mov b, 1
    int 8
    ret
.endroutine
";

fn session(bot: &str, (name, ghost): (&str, &str), commands: &str) -> Finished {
    let scratch = Scratch::new();
    scratch
        .write("map.txt", MAP)
        .write("bot.lm", bot)
        .write(name, ghost);
    let arguments = format!("--map map.txt --lambdaman bot.lm --ghost {name}");
    debug(&scratch, &arguments, commands)
}

#[test]
fn going_back_restores_the_world_and_shows_nothing_on_the_way() {
    let commands = "break tick 300;continue;board;back;board;print moves;info memory 0;\
                    back 0;back 9;move 2;delete;continue;back;print moves";
    let text = session(BOT, ("g.gasm", GHOST), commands).success();
    assert_holds(
        &text,
        &[
            "trace: 127 lambdaman 0\n",
            "Breakpoint 1 in move 3 of Lambda-Man, on tick 401",
            "tick 401  score 20  lives 3  2 pills left\n########\n#  \\.. #\n",
            "(lman) back\nStopped in move 2 of Lambda-Man, on tick 264",
            "tick 264  score 10  lives 3  3 pills left\n########\n# \\... #\n",
            "moves = 1\n",
            "[  0]   2 ",
            "(lman) back 0\nStopped in move 2 ",
            "(lman) back 9\nStopped in Lambda-Man's main",
            "Stopped in move 2 ",
            "Won\n  score           160",
            "Stopped in move 4 ",
            "moves = 3\n",
        ],
    );
}

#[test]
fn stepping_past_the_end_of_a_move_leads_to_the_next() {
    let text = session(BOT, ("g.ghc", "hlt"), "break step;c;d;next;next").success();
    assert_holds(
        &text,
        &[
            "bot.lm:3",
            "cycles: (1 . 1)\nStopped in move 2 ",
            "moves = 1",
        ],
    );
}

#[test]
fn a_ghost_is_debugged_at_its_source() {
    let commands = "break choose ghost 1;c;c;bt;print moves;step;print b;info registers;finish;\
                    delete;step;print [0];next;next;next;back;info locals;next;next;lambdaman";
    assert_holds(
        &session(BOT, ("g.gasm", GHOST), commands).success(),
        &[
            "g.gasm:11, for ghost 1",
            "Breakpoint 1 in move 1 of ghost 1, on tick 132",
            "Breakpoint 1 in move 2 of ghost 1, on tick 264",
            "#1  main at address ",
            "g.gasm:7\n",
            "moves = 2\n",
            "b = 1\n",
            "  b 1  c 0",
            "trace: 264 ghost1 ",
            "    8  face b",
            "#0  face at address ",
            "[0] = 2\n",
            "the ghost asks for right and goes left",
            "Stopped in move 3 of ghost 1",
            "Stopped in move 2 of ghost 1",
            "moves = 1\n",
            "    7  call choose",
            "    8  face b",
            "of Lambda-Man, on tick 264",
        ],
    );
}

#[test]
fn a_plain_ghost_goes_by_address_and_stops_at_its_first_mishap() {
    let ghost = ("g.ghc", "inc [9]\nmov a,3\nsub a,[9]\ndiv b,a\nhlt");
    let commands = "ghost 0;break *2 if [9] = 2;c;stepi;p a;info memory;d;c;c";
    let text = session(BOT, ghost, commands).success();
    assert_holds(
        &text,
        &[
            "Stopped in move 1 of ghost 0, on tick 130",
            "Breakpoint 1 in move 2 of ghost 0",
            "address 3, g.ghc:4",
            "a = 1\n",
            "0   2   0",
            "The ghost divided by zero in move 3 of ghost 0, on tick 390",
            "Won",
        ],
    );
}

#[test]
fn a_failed_move_stops_the_game_once_and_can_be_played_again() {
    let bot = BOT.replace("(trace moves)", "(assert (< moves 2) \"tired\" moves)");
    let text = session(&bot, ("g.ghc", ""), "c;print moves;back 0;c;c").success();
    let fault = "in move 3 of Lambda-Man, on tick 401: tired: 2, in step at bot.lm:2";
    assert_holds(
        &text,
        &[fault, "moves = 2", fault, "Won", "2 times from tick 401"],
    );

    let bot = BOT.replace("1) 1)", "1) (+ moves 3))");
    let text = session(&bot, ("g.ghc", ""), "c;back;print moves").success();
    assert_holds(
        &text,
        &[
            "Failed in move 2 ",
            "gave (2, 4)",
            "in move 2 ",
            "moves = 1",
        ],
    );
}

#[test]
fn the_game_ends_as_it_does_without_the_debugger() {
    let scratch = Scratch::new();
    let expected = scratch.lman("play --map example:small").success();
    let commands = "break find-food;c 20;step 50;ghost 0;next 5;back 3;delete;c;c";
    let session = debug(&scratch, "--map example:small", commands);
    assert_holds(&session.stdout, &[&expected]);
    assert_eq!(
        session.failure(1),
        "error: the game is over; try `back` or `run`\n"
    );
}
