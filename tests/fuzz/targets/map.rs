//! The reader of maps. What it accepts must survive printing, and play.
#![no_main]

use lambdaman_emulator::game::{Game, Map, Settings};
use lambdaman_emulator::gcc;

/// His state is a count of his moves, and each direction lasts for three of them.
const TURNING_BOT: &str = "LDC 0\nLDF 4\nCONS\nRTN
    LD 0 0\nLDC 1\nADD\nLD 0 0\nLDC 3\nDIV\nLD 0 0\nLDC 12\nDIV\nLDC 4\nMUL\nSUB\nCONS\nRTN";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let map = match text.parse::<Map>() {
        Ok(map) => map,
        Err(error) => return assert!(text.get(error.bytes()).is_some()),
    };
    assert_eq!(map.to_string().parse().ok().as_ref(), Some(&map));
    for flaw in map.flaws() {
        assert!(text.get(Map::locate(text, flaw.position())).is_some());
    }
    let wanderer = gcc::Program::new(gcc::read(TURNING_BOT).unwrap()).unwrap();
    let ghost = "inc b\nmov a,b\nand a,3\nint 0\nhlt".parse().unwrap();
    let mut game = Game::new(&map, &wanderer, &[ghost], Settings::default());
    (0..100).for_each(|_| game.step());
    assert_eq!(game.statistics().failed_moves(), 0);
});
