//! Submissions: packing them, and reading them however they are laid out or broken.

use std::fs;
use std::io::{Cursor, Write};

use serde_json::json;
use zip::write::SimpleFileOptions;

use crate::play::ALWAYS_RIGHT;
use crate::support::Scratch;
use crate::tournament::{points, three_entries};

fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in members {
        writer
            .start_file(path, SimpleFileOptions::default())
            .unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Requires that an entry plays as `right` does.
fn assert_goes_right(scratch: &Scratch, entry: &str) {
    let report = scratch
        .lman(&format!("tournament right {entry} --map maps --json"))
        .json();
    assert_eq!(
        points(&report),
        json!([["right", 2], ["team", 2]]),
        "{report}"
    );
}

#[test]
fn packed_sources_play_as_an_entry() {
    let scratch = three_entries();
    scratch.write(
        "ghosts/main.gasm",
        ".include \"../shared/way.gasm\"\nmov a, WAY",
    );
    scratch.write("shared/way.gasm", ".const WAY = 1");
    for archive in ["team.zip", "team.tar.gz"] {
        let pack = format!("pack right/solution/lambdaman.gcc ghosts/main.gasm -o {archive}");
        let listing = scratch.lman(&pack).stderr;
        assert!(listing.contains("solution/ghost0.ghc"), "{listing}");
        assert!(listing.contains("code/shared/way.gasm"), "{listing}");
        assert!(listing.contains("code/README"), "{listing}");
        assert_goes_right(&scratch, archive);

        let first = fs::read(scratch.path(archive)).unwrap();
        scratch.lman(&pack).success();
        assert_eq!(fs::read(scratch.path(archive)).unwrap(), first);
    }
}

#[cfg(unix)]
#[test]
fn sources_behind_symbolic_links_build_again_from_the_archive() {
    let scratch = Scratch::new();
    scratch
        .write("bot.gcc", ALWAYS_RIGHT)
        .write(
            "real/main.gasm",
            ".include \"way.gasm\"\n.include \"lib/set.gasm\"",
        )
        .write("real/one.gasm", ".include \"base.gasm\"\n.const WAY = BASE")
        .write("real/base.gasm", ".const BASE = 1")
        .write("shared/parts/set.gasm", ".include \"../end.gasm\"")
        .write("shared/end.gasm", "mov a, WAY");
    fs::create_dir(scratch.path("team")).unwrap();
    for (link, target) in [
        ("team/ghost.gasm", "../real/main.gasm".into()),
        ("team/way.gasm", "../real/one.gasm".into()),
        ("team/lib", scratch.path("shared/parts")),
    ] {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    for archive in ["team.zip", "team.tar.gz"] {
        let pack = format!("pack bot.gcc team/ghost.gasm -o {archive}");
        scratch.lman(&pack).success();
        let (packed, copy) = (fs::read(scratch.path(archive)).unwrap(), Scratch::new());
        if archive == "team.zip" {
            let mut zip = zip::ZipArchive::new(Cursor::new(&packed)).unwrap();
            zip.extract(copy.path("")).unwrap();
        } else {
            let mut tar = tar::Archive::new(flate2::read::GzDecoder::new(&packed[..]));
            tar.unpack(copy.path("")).unwrap();
        }
        assert!(
            copy.read("code/README")
                .contains("-- bot.gcc team/ghost.gasm")
        );
        let again = format!("pack code/bot.gcc code/team/ghost.gasm -o {archive}");
        copy.lman(&again).success();
        assert_eq!(fs::read(copy.path(archive)).unwrap(), packed);
    }
}

#[test]
fn an_archive_may_hold_source_in_any_folder() {
    let scratch = three_entries();
    for folder in ["", "./solution/", "Team/Solution/", "team\\solution\\"] {
        let [bot, ghost, part] = ["LambdaMan.gcc", "ghost0.gasm", "parts/way.gasm"]
            .map(|name| format!("{folder}{name}"));
        let members = [
            (&*bot, ALWAYS_RIGHT),
            (&*ghost, ".include \"parts/way.gasm\""),
            (&*part, "mov a, 1"),
            ("code/old/lambdaman.gcc", "nonsense"),
        ];
        scratch.write("team.zip", zip(&members));
        assert_goes_right(&scratch, "team.zip");
    }
}

#[test]
fn a_folder_is_searched_as_an_archive_is() {
    for (folder, clutter) in [
        ("entry/solution/", "__MACOSX/entry/solution/._lambdaman.gcc"),
        ("entry/solution/", "docs/notes.txt"),
        ("entry/solution/", ".backup/lambdaman.gcc"),
        ("a/b/c/d/e/f/solution/", "a/notes.txt"),
        ("solution/", "lambdaman.gcc"),
        ("", "solution/notes.txt"),
        ("", "old/solution/lambdaman.gcc"),
    ] {
        let scratch = three_entries();
        let [bot, ghost] = ["lambdaman.gcc", "ghost0.ghc"].map(|name| format!("{folder}{name}"));
        let members = [
            (&*bot, ALWAYS_RIGHT),
            (&*ghost, "mov a, 1"),
            (clutter, "nonsense"),
        ];
        for (path, text) in members {
            scratch.write(&format!("team/{path}"), text);
        }
        scratch.write("team.zip", zip(&members));
        assert_goes_right(&scratch, "team");
        assert_goes_right(&scratch, "team.zip");
    }
}

#[test]
#[cfg(unix)]
fn a_named_pipe_forfeits() {
    let scratch = three_entries();
    scratch
        .write("direct/lambdaman.gcc", ALWAYS_RIGHT)
        .make_pipe("direct/ghost0.ghc");
    scratch
        .write("included/lambdaman.gcc", ALWAYS_RIGHT)
        .write("included/ghost0.gasm", ".include \"pipe\"")
        .make_pipe("included/pipe");
    for entry in ["direct", "included"] {
        let report = scratch
            .lman(&format!("tournament right {entry} --map maps --json"))
            .json();
        let forfeit = report["standings"][1]["forfeit"].as_str().unwrap();
        assert!(forfeit.contains("not a plain file"), "{forfeit}");
    }
}

#[test]
fn links_lead_to_other_files_of_the_archive() {
    let scratch = three_entries();
    let files = [("code/bot", ALWAYS_RIGHT), ("code/ghost", "mov a, 1")];
    let links = [
        ("solution/lambdaman.gcc", "../code/latest"),
        ("code/latest", "bot"),
        ("ring", "ring"),
    ];

    let mut writer = zip::ZipWriter::new_append(Cursor::new(zip(&files))).unwrap();
    for (path, target) in [&links[..], &[("solution/ghost0.ghc", "../code/ghost")]].concat() {
        let options = SimpleFileOptions::default();
        writer.add_symlink(path, target, options).unwrap();
    }
    scratch.write("team.zip", writer.finish().unwrap().into_inner());
    assert_goes_right(&scratch, "team.zip");

    let mut builder = tar::Builder::new(Vec::new());
    let header = |kind, size: usize| {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(kind);
        header.set_size(size as u64);
        header
    };
    for (path, text) in files {
        let header = &mut header(tar::EntryType::Regular, text.len());
        builder.append_data(header, path, text.as_bytes()).unwrap();
    }
    for (path, target) in links {
        let header = &mut header(tar::EntryType::Symlink, 0);
        builder.append_link(header, path, target).unwrap();
    }
    let hard = &mut header(tar::EntryType::Link, 0);
    builder
        .append_link(hard, "solution/ghost0.ghc", "code/ghost")
        .unwrap();
    scratch.write("team.tgz", builder.into_inner().unwrap());
    assert_goes_right(&scratch, "team.tgz");
}

#[test]
fn a_broken_entry_forfeits_and_stops_nothing() {
    let scratch = three_entries();
    scratch.write("typo/solution/lambdaman.gcc", "RTN\nJUMP");
    scratch.write("lonely/solution/lambdaman.gcc", ALWAYS_RIGHT);
    scratch
        .write("text.zip", "no archive")
        .write("empty.zip", zip(&[]));
    scratch.write(
        "twins.zip",
        zip(&[("a/lambdaman.gcc", ""), ("b/lambdaman.gcc", "")]),
    );
    let outsider = format!(".include {:?}", scratch.path("left/solution/ghost0.ghc"));
    scratch.write(
        "nosy.zip",
        zip(&[("lambdaman.gcc", ALWAYS_RIGHT), ("ghost0.gasm", &outsider)]),
    );
    scratch.write("bomb.tgz", bomb());

    for (entry, reason) in [
        ("typo", "lambdaman.gcc:2:1"),
        ("lonely", "no solution/ghost0.ghc"),
        ("absent", "cannot read absent"),
        ("text.zip", "no .zip or .tar.gz archive"),
        ("empty.zip", "no solution/lambdaman.gcc"),
        ("twins.zip", "both a and b"),
        ("nosy.zip", "ghost0.gasm:1:"),
        ("bomb.tgz", "limit of 128 MiB"),
    ] {
        let run = scratch.lman(&format!("tournament {entry} right down --map maps --json"));
        let report = run.json();
        let name = entry.split('.').next();
        assert_eq!(
            points(&report),
            json!([["right", 8], ["down", 4], [name, 0]])
        );
        let forfeit = report["standings"][2]["forfeit"].as_str().unwrap();
        assert!(forfeit.contains(reason), "{forfeit}");
        run.success();
    }
}

/// 200 MiB of zeros, made cheaply: gzip files can be joined.
fn bomb() -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&vec![0; 1 << 20]).unwrap();
    encoder.finish().unwrap().repeat(200)
}

#[test]
fn entries_of_one_name_go_by_their_paths() {
    let run = three_entries().lman("tournament right/solution down/solution --map maps --json");
    assert_eq!(
        points(&run.json()),
        json!([["right/solution", 4], ["down/solution", 0]])
    );
}

#[test]
fn an_archive_may_be_padded_with_zeros() {
    let scratch = three_entries();
    for archive in ["team.zip", "team.tar.gz"] {
        let programs = "right/solution/lambdaman.gcc right/solution/ghost0.ghc";
        scratch
            .lman(&format!("pack {programs} -o {archive}"))
            .success();
        let mut bytes = fs::read(scratch.path(archive)).unwrap();
        bytes.resize(10_240, 0);
        assert_goes_right(scratch.write(archive, bytes), archive);
    }
}

#[test]
fn a_member_that_cannot_be_unpacked_matters_only_if_it_is_needed() {
    const DEFLATE64: u8 = 9;
    const PPMD: u8 = 98;
    let scratch = three_entries();
    let with_method = |first: &str, method: u8| {
        let members = [
            (first, "mov a, 1"),
            ("lambdaman.gcc", ALWAYS_RIGHT),
            ("ghost0.ghc", "mov a, 1"),
        ];
        let mut bytes = zip(&members);
        let directory = bytes.windows(4).position(|bytes| bytes == b"PK\x01\x02");
        (bytes[8], bytes[directory.unwrap() + 10]) = (method, method);
        scratch.write("team.zip", bytes);
    };
    for (member, method) in [
        ("notes", DEFLATE64),
        ("notes", PPMD),
        ("ghost1.ghc", DEFLATE64),
    ] {
        with_method(member, method);
        assert_goes_right(&scratch, "team.zip");
    }
    with_method("ghost1.ghc", PPMD);
    let text = scratch
        .lman("tournament right team.zip --map maps")
        .success();
    assert!(
        text.contains("forfeits: cannot unpack ghost1.ghc"),
        "{text}"
    );
}
