//! The routines of `ghost.gasm`, each against a model in Rust, by way of generated `.test` blocks.

use fastrand::Rng;

use crate::support::assert_tests_pass;

const OFFSETS: [(i32, i32); 4] = [(0, -1), (1, 0), (0, 1), (-1, 0)];
const EDGES: [i32; 6] = [0, 1, 127, 128, 254, 255];
const CORRIDOR: &str = "####\n#=\\#\n####";

/// A ghost that loads A to D from `in`, calls the routine, and must leave E to H alone.
fn check(routine: &str, map: &str, steps: &str) {
    assert_tests_pass(&format!(
        ".include \"ghost.gasm\"\n.var in[4]
        mov a, [in]\n mov b, [in + 1]\n mov c, [in + 2]\n mov d, [in + 3]
        .for kept in e, f, g, h\n mov kept, 77\n .endfor
        call {routine}
        .macro given w, x, y, z\n set [in], w\n set [in + 1], x\n set [in + 2], y\n set [in + 3], z\n .endm
        .test \"{routine}\"\n{map}\n{steps}
        .for kept in e, f, g, h\n check kept == 77\n .endfor\n.endtest"
    ));
}

fn coordinate(rng: &mut Rng) -> i32 {
    if rng.bool() {
        EDGES[rng.usize(..EDGES.len())]
    } else {
        rng.i32(0..256)
    }
}

/// A map with a ghost at (x, y), whose open neighbours are the bits of `open`.
fn junction(x: i32, y: i32, open: u8) -> String {
    let mut rows = vec![vec!['#'; x.max(4) as usize + 3]; y as usize + 3];
    rows[1][1] = '\\';
    rows[y as usize][x as usize] = '=';
    for (direction, (right, down)) in OFFSETS.into_iter().enumerate() {
        if open >> direction & 1 == 1 {
            rows[(y + down) as usize][(x + right) as usize] = '.';
        }
    }
    rows.iter()
        .flat_map(|row| row.iter().chain(&['\n']))
        .collect()
}

fn legal_moves(open: u8, facing: u8) -> u8 {
    match open & !(1 << (facing ^ 2)) {
        0 => open,
        forwards => forwards,
    }
}

#[test]
fn distance_does_not_overflow() {
    let mut rng = Rng::with_seed(1);
    let step = |_| {
        let [a, b, c, d] = [(); 4].map(|()| coordinate(&mut rng));
        let distance = (a - c).abs() + (b - d).abs();
        format!(
            "given {a}, {b}, {c}, {d}\nmove 1\ncheck a == {distance} % 256\ncheck b == {distance} / 256\n"
        )
    };
    check(
        "distance",
        CORRIDOR,
        &(0..300).map(step).collect::<String>(),
    );
}

#[test]
fn neighbours_and_legal_moves_follow_the_map() {
    for (direction, (right, down)) in OFFSETS.into_iter().enumerate() {
        let steps = format!(
            "given 9, 5, {direction}, 0\nmove 1\ncheck a == 9 + {right}\ncheck b == 5 + {down}"
        );
        check("neighbour", CORRIDOR, &steps);
        let steps = format!("given 0, 0, {direction}, 0\nmove 1\ncheck a == PILL");
        check("cell_towards", &junction(3, 3, 1 << direction), &steps);
        for open in 0..16 {
            let steps = format!(
                "facing {direction}\nmove 1\ncheck a == {}",
                legal_moves(open, direction as u8)
            );
            check("legal_moves", &junction(3, 3, open), &steps);
        }
    }
}

#[test]
fn steering_takes_the_nearest_or_the_farthest_legal_neighbour() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..60 {
        let [x, y] = [(); 2].map(|()| coordinate(&mut rng).clamp(3, 253));
        let [a, b] = [(); 2].map(|()| coordinate(&mut rng));
        let (open, facing) = (rng.u8(1..16) | rng.u8(..16), rng.u8(..4));
        let (routine, sign) = [("steer_towards", 1), ("steer_away", -1)][rng.usize(..2)];
        let directions = (0..4).filter(|direction| legal_moves(open, facing) >> direction & 1 == 1);
        let best = directions.min_by_key(|&direction| {
            let (right, down) = OFFSETS[direction];
            sign * ((x + right - a).pow(2) + (y + down - b).pow(2))
        });
        let best = best.unwrap();
        let steps =
            format!("given {a}, {b}, 0, 0\nfacing {facing}\nexpect {best}\ncheck a == {best}");
        check(routine, &junction(x, y, open), &steps);
    }
}

#[test]
fn random_numbers_take_every_value_once_a_period_and_stay_below_their_bound() {
    let counts = |call: &str, checks: &str| {
        assert_tests_pass(&format!(
            ".include \"ghost.gasm\"\n.var seen[128]
            mov c, 3\n{call}\nand a, 127\ninc [a]
            .test \"counts\"\n#######\n#=\\===#\n#######
            .for index in 0..4\nghost index\nmove 255\nmove 1\n{checks}\n.endfor\n.endtest"
        ));
    };
    counts(
        "call random",
        ".for value in 0..128\ncheck [seen + value] == 2\n.endfor",
    );
    counts(
        "call random_below",
        "check [seen] == 86\ncheck [seen + 1] == 85\ncheck [seen + 2] == 85",
    );
}
