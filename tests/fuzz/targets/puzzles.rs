//! The readers of Rush Hour boards, roads and 2048 weights.
#![no_main]

use lambdaman_solvers::bridge::Crossing;
use lambdaman_solvers::{rush, twenty48};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = twenty48::Network::from_bytes(bytes);
    let Ok(text) = str::from_utf8(bytes) else {
        return;
    };
    let _ = text.parse::<rush::Slide>();
    match rush::read_boards(text) {
        Ok(boards) => {
            for board in boards {
                assert_eq!(board.to_string().parse().ok(), Some(board));
            }
        }
        Err(error) => assert!(error.bytes().is_some_and(|bytes| text.get(bytes).is_some())),
    }
    match text.parse::<Crossing>() {
        Ok(crossing) => {
            let printed = crossing.opening_lines() + &crossing.turn_lines();
            assert!(printed.parse::<Crossing>().is_ok());
        }
        Err(error) => assert!(error.bytes().is_some_and(|bytes| text.get(bytes).is_some())),
    }
});
