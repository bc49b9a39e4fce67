//! What the game itself costs: the ghosts' processor, and a move on a small and a large map.

use divan::Bencher;
use divan::counter::ItemsCount;
use lambdaman_emulator::game::{Game, Map, Settings};
use lambdaman_emulator::gcc;

const MOVES: u64 = 1000;

fn main() {
    divan::main();
}

/// An item is a ghost's instruction, and the time is the whole game's.
#[divan::bench(sample_count = 20)]
fn ghost_instructions_with_256_ghosts(bencher: Bencher) {
    let map = lattice(256, 256, 256);
    let mut trial = start(&map);
    play(&mut trial);
    bencher
        .counter(ItemsCount::new(trial.statistics().ghost_cycles()))
        .with_inputs(|| start(&map))
        .bench_local_refs(play);
}

/// An item is a move of an idle Lambda-Man, with those of four ghosts.
#[divan::bench(args = [(23, 22), (256, 256)])]
fn moves(bencher: Bencher, (width, height): (usize, usize)) {
    let map = lattice(width, height, 4);
    bencher
        .counter(ItemsCount::new(MOVES))
        .with_inputs(|| start(&map))
        .bench_local_refs(play);
}

/// A game just after `main`.
fn start(map: &Map) -> Game {
    let idle = gcc::read("LDC 0\nLDF 4\nCONS\nRTN\nLDC 0\nLDC 0\nCONS\nRTN").unwrap();
    let chaser = include_str!("chaser.ghc").parse().unwrap();
    let idle = gcc::Program::new(idle).unwrap();
    let mut game = Game::new(map, &idle, &[chaser], Settings::default());
    game.step();
    game
}

fn play(game: &mut Game) {
    while game.statistics().moves < MOVES {
        assert!(game.next_tick().is_some(), "the game ended early");
        game.step();
    }
}

/// A grid of corridors with scattered ghosts. Lambda-Man is walled in, so that the game lasts.
fn lattice(width: usize, height: usize, ghosts: usize) -> Map {
    let symbol = |x: usize, y: usize| match (x, y) {
        (1, 1) => '\\',
        (3, 1) => '%',
        (0, _) | (_, 0) | (1, 2) | (2, 1) => '#',
        _ if x + 1 == width || y + 1 == height || (x | y).is_multiple_of(2) => '#',
        _ => '.',
    };
    let row = |y| (0..width).map(move |x| symbol(x, y)).chain(['\n']);
    let mut text: Vec<char> = (0..height).flat_map(row).collect();
    let mut pills: Vec<usize> = (0..text.len()).filter(|&at| text[at] == '.').collect();
    fastrand::Rng::with_seed(1).shuffle(&mut pills);
    pills[..ghosts].iter().for_each(|&at| text[at] = '=');
    String::from_iter(text).parse().unwrap()
}
