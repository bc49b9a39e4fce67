//! How long a build takes, for each shape of program at 2,000 and 20,000 lines.

#[path = "../tests/optimiser/shapes.rs"]
mod shapes;

use lambdaman_compiler::{Options, SourceFile, Sources, compile};

use self::shapes::SHAPES;

fn main() {
    divan::main();
}

#[divan::bench(consts = [2_000, 20_000], args = SHAPES.map(|(name, _)| name), sample_count = 5)]
fn build<const LINES: usize>(bencher: divan::Bencher, name: &str) {
    let (_, shape) = SHAPES.iter().find(|&&(each, _)| each == name).unwrap();
    let file = SourceFile {
        name: format!("{name}.lm"),
        text: shape(LINES),
    };
    bencher.bench(|| {
        let mut sources = Sources::default();
        let file = sources.add(file.clone());
        compile(&mut sources, file, &(), &Options::default())
            .unwrap()
            .text()
    });
}
