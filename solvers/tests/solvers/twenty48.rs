use lambdaman_solvers::twenty48::{Board, Direction, Expectimax, Game, Network};

fn board(first_tiles: &[u64]) -> Board {
    let tiles = std::array::from_fn(|cell| first_tiles.get(cell).copied().unwrap_or(0));
    Board::from_tiles(tiles).unwrap()
}

fn play(seed: u32, mut choose: impl FnMut(Board) -> Option<Direction>) -> Game {
    let mut game = Game::new(seed);
    while let Some(direction) = choose(game.board()) {
        assert!(game.play(direction));
    }
    assert!(game.board().is_stuck());
    game
}

#[test]
fn a_line_slides_alike_in_all_four_directions() {
    let huge = 1 << 59;
    let cases = [
        ([2, 2, 4, 0], [4, 4, 0, 0], 4),
        ([2, 4, 2, 0], [2, 4, 2, 0], 0),
        ([0, 2, 2, 2], [4, 2, 0, 0], 4),
        ([4, 4, 4, 4], [8, 8, 0, 0], 16),
        ([32768, 0, 32768, 65536], [65536, 65536, 0, 0], 65536),
        ([huge, huge, 0, 2], [2 * huge, 2, 0, 0], 2 * huge),
    ];
    let lines = [[4, 5, 6, 7], [7, 6, 5, 4], [1, 5, 9, 13], [13, 9, 5, 1]];
    for (before, after, points) in cases {
        for (direction, cells) in Direction::ALL.into_iter().zip(lines) {
            let lay = |line: [u64; 4]| {
                std::array::from_fn(|cell| {
                    cells
                        .iter()
                        .position(|&c| c == cell)
                        .map_or(0, |at| line[at])
                })
            };
            let (slid, gained) = Board::from_tiles(lay(before)).unwrap().slide(direction);
            assert_eq!(
                (slid.tiles(), gained),
                (lay(after), points),
                "{direction:?}"
            );
        }
    }
}

#[test]
fn only_powers_of_two_are_tiles() {
    for tile in [1, 3, 2047, 1 << 60] {
        assert!(Board::from_tiles([tile; 16]).is_err(), "{tile}");
    }
}

#[test]
fn a_tenth_of_spawns_are_fours_and_all_cells_are_alike() {
    let (mut fours, mut by_cell) = (0, [0; 16]);
    for seed in 0..8000 {
        for (cell, tile) in Game::new(seed).board().tiles().into_iter().enumerate() {
            fours += u32::from(tile == 4);
            by_cell[cell] += u32::from(tile > 0);
        }
    }
    assert_eq!(by_cell.iter().sum::<u32>(), 16_000);
    assert!((1480..1720).contains(&fours), "{fours}");
    assert!(
        by_cell.iter().all(|count| (880..1120).contains(count)),
        "{by_cell:?}"
    );
}

#[test]
fn a_move_that_changes_nothing_spawns_nothing() {
    let mut game = Game::new(3);
    while game.play(Direction::Left) {}
    let before = (game.board(), game.score());
    assert!(!game.play(Direction::Left));
    assert_eq!((game.board(), game.score()), before);
}

#[test]
fn expectimax_wins_most_games_even_at_depth_one() {
    let mut player = Expectimax::new(1);
    let games = (0..20).map(|seed| play(seed, |board| player.choose(board)));
    let wins = games
        .filter(|game| game.board().largest_tile() >= 2048)
        .count();
    assert!(wins >= 14, "{wins}");
}

#[test]
fn what_expectimax_has_seen_does_not_change_its_moves() {
    let (mut game, mut player) = (Game::new(5), Expectimax::new(4));
    for number in 0..30 {
        let direction = player.choose(game.board());
        if number % 10 == 9 {
            assert_eq!(direction, Expectimax::new(4).choose(game.board()));
        }
        game.play(direction.unwrap());
    }
}

#[test]
fn players_tell_tiles_beyond_32768_apart() {
    let filler = [2, 4, 8, 16, 32, 64, 128, 256, 2, 4, 8, 16];
    let stuck = board(&[&[32768, 65536, 32768, 131_072], &filler[..]].concat());
    let open = board(&[&[65536, 65536, 32768, 131_072], &filler[..]].concat());
    let (mut expectimax, network) = (Expectimax::new(2), Network::default());
    assert_eq!(
        (expectimax.choose(stuck), network.choose(stuck)),
        (None, None)
    );
    for direction in [expectimax.choose(open), network.choose(open)] {
        assert_eq!(open.slide(direction.unwrap()).1, 131_072);
    }
}

#[test]
fn a_network_learns_and_is_stored_exactly() {
    let total = |network: &Network| -> u64 {
        (0..20)
            .map(|seed| play(seed, |board| network.choose(board)).score())
            .sum()
    };
    let mut network = Network::default();
    let untrained = total(&network);
    for _ in 0..500 {
        network.train();
    }
    let trained = total(&network);
    assert!(trained > 2 * untrained, "{untrained} became {trained}");

    let stored = Network::from_bytes(&network.to_bytes()).unwrap();
    assert_eq!((stored.games(), total(&stored)), (500, trained));
}

#[test]
fn bad_weights_are_refused() {
    let good = Network::default().to_bytes();
    let error = |bytes: &[u8]| Network::from_bytes(bytes).unwrap_err().to_string();
    let changed = |at: usize, part: &[u8]| [&good[..at], part, &good[at + part.len()..]].concat();
    assert_eq!(error(b"2,2,4"), "it is not a file of weights");
    assert!(error(&changed(8, &[2])).starts_with("it has version 2,"));
    let damaged = "it is cut short or damaged";
    assert_eq!(error(&changed(16, &f32::NAN.to_le_bytes())), damaged);
    for length in [10, 1000, good.len() - 1] {
        assert_eq!(error(&good[..length]), damaged);
    }
}
