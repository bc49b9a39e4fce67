use std::collections::VecDeque;

use lambdaman_solvers::cups::Ring;

const EXAMPLE: [u32; 9] = [3, 8, 9, 1, 2, 5, 4, 6, 7];

/// The rules word for word, with the current cup at the front.
fn model(labels: &[u32], moves: u64) -> Vec<u32> {
    let count = labels.len() as u32;
    let mut cups = VecDeque::from(labels.to_vec());
    for _ in 0..moves {
        let lifted: Vec<_> = cups.drain(1..4).collect();
        let mut downwards = (1..cups[0]).rev().chain((1..=count).rev());
        let destination = downwards.find(|label| !lifted.contains(label));
        let place = cups.iter().position(|&label| Some(label) == destination);
        for label in lifted.into_iter().rev() {
            cups.insert(place.unwrap() + 1, label);
        }
        cups.rotate_left(1);
    }
    cups.rotate_left(cups.iter().position(|&label| label == 1).unwrap());
    cups.into_iter().skip(1).collect()
}

#[test]
fn random_rings_follow_the_rules() {
    let mut random = fastrand::Rng::with_seed(23);
    for _ in 0..300 {
        let cups = random.u32(4..30);
        let mut labels: Vec<_> = (1..=cups).collect();
        random.shuffle(&mut labels);
        let (given, moves) = (random.usize(0..=labels.len()), random.u64(0..200));
        labels[given..].sort();
        let mut ring = Ring::new(&labels[..given], cups).unwrap();
        ring.play(moves);
        assert!(ring.after_one().eq(model(&labels, moves)), "{labels:?}");
    }
}

#[test]
fn a_million_cups_give_a_product_beyond_32_bits() {
    let mut ring = Ring::new(&EXAMPLE, 1_000_000).unwrap();
    ring.play(10_000_000);
    assert_eq!(ring.product(), 149_245_887_792);
}

#[test]
fn impossible_rings_are_refused() {
    let cases: [(&[u32], u32, &str); 5] = [
        (&[1, 2, 3], 3, "a ring has 4 to 100000000 cups, not 3"),
        (&[1], u32::MAX, "a ring has 4 to"),
        (&[1, 2, 2, 3], 4, "two cups are labelled 2"),
        (&[0], 4, "no cup is labelled 0"),
        (&EXAMPLE, 8, "no cup is labelled 9"),
    ];
    for (labels, cups, message) in cases {
        let error = Ring::new(labels, cups).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}
