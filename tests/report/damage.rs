//! A ledger that is damaged after its transcripts have gone.

use std::fs;

use super::*;
use crate::corpus::dice::Dice;

const FILES: [&str; 3] = ["requests", "requests.copy", "index"];
/// Each request has one token, so a total counts them.
const REQUESTS: u64 = 1_003;

/// With its two transcripts, which have been counted.
fn counted() -> (Desk, [PathBuf; 2]) {
    let desk = english();
    let replies = Vec::from_iter((0..REQUESTS).map(|id| reply(&id.to_string(), 1)));
    let transcripts = [transcript(&desk, "p/long.jsonl", &replies[3..]), transcript(&desk, "p/s.jsonl", &replies[..3])];
    assert_eq!(total(&desk), REQUESTS);
    (desk, transcripts)
}

fn with_transcripts_gone() -> Desk {
    let (desk, transcripts) = counted();
    transcripts.iter().for_each(|path| fs::remove_file(path).unwrap());
    assert_eq!(total(&desk), REQUESTS);
    desk
}

fn change(desk: &Desk, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let path = ledger_folder(desk).join(name);
    let mut bytes = fs::read(&path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

fn damage_both_copies(desk: &Desk) {
    for name in &FILES[..2] {
        change(desk, name, |bytes| bytes[5_000] ^= 1);
    }
}

/// Gives `damage` a sound ledger each round, and returns each round's total and warnings.
fn after_each(rounds: usize, mut damage: impl FnMut(&Desk, usize)) -> Vec<(u64, String)> {
    let desk = with_transcripts_gone();
    let sound = FILES.map(|name| fs::read(ledger_folder(&desk).join(name)).unwrap());
    let round = |round| {
        fs::remove_dir_all(ledger_folder(&desk)).unwrap();
        for (name, bytes) in FILES.iter().zip(&sound) {
            desk.write(ledger_folder(&desk).join(name), bytes);
        }
        damage(&desk, round);
        let (report, warnings) = warned(&desk, &[]);
        assert_eq!(all_tokens(&warned(&desk, &[]).0), all_tokens(&report), "round {round}");
        (all_tokens(&report), warnings)
    };
    (0..rounds).map(round).collect()
}

#[test]
fn any_damage_to_one_file_loses_nothing() {
    let mut dice = Dice::new(19);
    let results = after_each(60, |desk, round| {
        change(desk, FILES[round % 3], |bytes| {
            let anywhere = dice.below(bytes.len() as u64) as usize;
            match round / 3 {
                0 => drop(bytes.pop()),
                1 => bytes.clear(),
                // The 3 of the title becomes a 7, and then a 2.
                2 => bytes[10] ^= 4,
                3 => bytes[10] ^= 1,
                4..8 => bytes[dice.below(32) as usize] ^= 1 << dice.below(8),
                8..11 => bytes.truncate(anywhere),
                11..13 => bytes.iter_mut().skip(anywhere).take(4096).for_each(|byte| *byte = 0),
                _ => bytes[anywhere] ^= 1 << dice.below(8),
            }
        })
    });
    for (round, (total, warnings)) in results.iter().enumerate() {
        assert_eq!(*total, REQUESTS, "round {round}: {warnings}");
        assert!(warnings.is_empty() || warnings.contains("nothing was lost"), "round {round}: {warnings}");
    }
}

#[test]
fn damage_at_the_same_place_in_every_file_leaves_nine_in_ten_and_is_told() {
    let mut dice = Dice::new(19);
    let results = after_each(30, |desk, round| {
        let (place, bit) = (if round < 8 { dice.below(150) } else { dice.roll() } as usize, dice.below(8));
        // In half of the rounds the index is left to say what is missing.
        for name in &FILES[..2 + round % 2] {
            change(desk, name, |bytes| {
                let length = bytes.len();
                if round < 2 { bytes.truncate(length - 1) } else { bytes[place % length] ^= 1 << bit }
            });
        }
    });
    for (round, (total, warnings)) in results.iter().enumerate() {
        assert!((REQUESTS * 9 / 10..=REQUESTS).contains(total), "round {round}: {total}");
        assert_has(warnings, &["damaged"]);
        assert!(*total == REQUESTS || !warnings.contains("nothing was lost"), "round {round}: {warnings}");
        if round % 2 == 0 && *total < REQUESTS {
            assert_has(warnings, &[&format!("lost {} requests", REQUESTS - total), "2026-12-01"]);
        }
    }
    assert!(results.iter().any(|(total, _)| *total < REQUESTS));
}

#[test]
fn the_transcripts_mend_what_both_copies_lost() {
    let (desk, _) = counted();
    damage_both_copies(&desk);
    let (report, warning) = warned(&desk, &[]);
    assert_eq!((all_tokens(&report), total(&desk)), (REQUESTS, REQUESTS));
    assert_has(&warning, &["nothing was lost"]);
}

#[test]
fn a_loss_that_another_command_met_first_is_told_until_a_person_has_seen_it() {
    let desk = with_transcripts_gone();
    damage_both_copies(&desk);
    transcript(&desk, "p/s.jsonl", &[reply("0", 1)]);
    desk.pw(&["resume", "--json"]).success();
    assert!(ledger_folder(&desk).join("damaged-1/requests").exists());

    let loss = "lost 64 requests";
    assert_has(&warned(&desk, &[]).1, &[loss]);
    desk.run(&["sh", "-c", "pw report 2>/dev/null"]).success();
    assert_has(&run(&desk, &[]).stderr, &[loss, "damaged-1"]);
    assert_eq!(total(&desk), REQUESTS - 64);
    assert_has(&desk.pw(&["doctor"]).stdout, &["✗ the ledger was damaged", loss]);
    assert!(!desk.pw(&["doctor"]).stdout.contains("damaged"));
}

#[test]
fn the_doctor_finds_and_mends_damage_in_the_copy_that_reports_do_not_read() {
    let desk = with_transcripts_gone();
    change(&desk, "requests.copy", |bytes| bytes[5_000] ^= 1);
    assert_has(&desk.pw(&["doctor"]).stdout, &["nothing was lost", "✓ ledger: 1,003 requests"]);
    let [requests, copy, _] = FILES.map(|name| fs::read(ledger_folder(&desk).join(name)).unwrap());
    assert_eq!(requests, copy);
}

#[test]
fn a_backup_is_taken_as_a_folder_or_a_file_and_can_be_adopted() {
    let (desk, other) = (with_transcripts_gone(), english());
    let (folder, file) = (ledger_folder(&desk), ledger_folder(&desk).join("requests"));
    for backup in [&desk.state().join("ledger"), &folder, &file] {
        assert_eq!(all_tokens(&report(&other, &["--with", backup.to_str().unwrap()])), REQUESTS);
    }
    assert_has(&run(&other, &["--adopt", folder.to_str().unwrap()]).success(), &["Added 1,003 requests"]);
    assert_eq!((total(&other), total(&desk)), (REQUESTS, REQUESTS));

    damage_both_copies(&desk);
    let (report, warning) = warned(&english(), &["--with", file.to_str().unwrap()]);
    assert_eq!(all_tokens(&report), REQUESTS - 64);
    assert_has(&warning, &["damaged", file.to_str().unwrap()]);
}

#[test]
fn a_ledger_of_format_2_survives_a_flipped_bit_and_a_cut() {
    let (desk, sound) = (english(), include_bytes!("ledger-2.bin"));
    let opened = |bytes: &[u8]| {
        fs::remove_dir_all(ledger_folder(&desk)).ok();
        desk.write(ledger_folder(&desk).with_extension("bin"), bytes);
        let (report, warning) = warned(&desk, &[]);
        assert_has(&warning, &["damaged"]);
        all_tokens(&report)
    };
    for at in (0..sound.len()).step_by(13) {
        let mut bytes = sound.to_vec();
        bytes[at] ^= 1 << (at % 8);
        assert_eq!(opened(&bytes), 65_321, "byte {at}");
    }
    assert_eq!(opened(&sound[..sound.len() - 1]), 65_321);
    assert!((1..65_321).contains(&opened(&sound[..sound.len() / 3])));
}
