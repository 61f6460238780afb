//! One transcript gives one answer: live, in `pw show` and in `pw report`.

use std::fs;

use pw::claude::transcript::Transcripts;
use pw::model::conversation::session::Session;

use super::*;
use crate::corpus::{self, Rows, rows};

/// Each conversation's tokens, from its files as they grow in pieces of these sizes.
fn tailed(desk: &Desk, sessions: &Rows, sizes: &[usize]) -> Rows {
    let (account, copy) = (desk.home.join(".claude"), desk.root.join("growing"));
    let (files, mut sizes) = (desk.files(".claude/projects", "jsonl"), sizes.iter().cycle());
    let tokens = |id: &String| {
        let (mut transcripts, mut session) = (Transcripts::new(&copy, id, None), Session::new(id));
        for file in files.iter().filter(|file| file.to_str().unwrap().contains(id.as_str())) {
            let growing = desk.write(copy.join(file.strip_prefix(&account).unwrap()), "");
            let mut rest = &fs::read(file).unwrap()[..];
            while let Some(piece) =
                rest.split_off(..rest.len().min(*sizes.next().unwrap())).filter(|piece| !piece.is_empty())
            {
                append(&growing, piece);
                transcripts.read_changed(&growing, &mut |record| _ = session.apply(&record));
            }
        }
        let used: pw::model::pricing::usage::Usage =
            session.book.bill.by_model(&Default::default()).values().map(|(used, _)| *used).sum();
        (id.clone(), [used.input, used.output, used.write, used.read])
    };
    sessions.keys().map(tokens).collect()
}

fn shown(desk: &Desk, sessions: &Rows) -> Rows {
    let tokens = |id: &String| {
        let shown = desk.pw(&["show", "--json", id]).json();
        let sum = |kind| shown["models"].as_array().unwrap().iter().map(|model| model[kind].as_u64().unwrap()).sum();
        (id.clone(), ["input", "output", "cache_write", "cache_read"].map(sum))
    };
    sessions.keys().map(tokens).collect()
}

#[test]
fn with_damage_forks_and_a_gateway_all_three_give_the_true_tokens() {
    for seed in [1, 2] {
        let desk = english();
        let truth = corpus::generate_awkward(&desk.home.join(".claude"), seed, 1_500_000);
        assert_eq!(tailed(&desk, &truth.sessions, &[1, 7, 300, 20_000, 2, 1_500, 70_000]), truth.sessions);
        assert_eq!(shown(&desk, &truth.sessions), truth.sessions);
        assert_eq!(rows(&warned(&desk, &["session"]).0["sessions"], "sessionId"), truth.sessions);
    }
}

#[test]
fn reports_that_read_an_awkward_account_as_it_grows_end_with_the_true_tokens() {
    let desk = english();
    let truth = corpus::generate_awkward(&desk.home.join(".claude"), 3, 1_500_000);
    let files = desk.files(".claude/projects", "jsonl").into_iter().map(|path| (fs::read(&path).unwrap(), path));
    let files: Vec<_> = files.collect();
    files.iter().for_each(|(_, path)| fs::write(path, "").unwrap());
    for part in 0..7 {
        files
            .iter()
            .for_each(|(bytes, path)| append(path, &bytes[bytes.len() * part / 7..bytes.len() * (part + 1) / 7]));
        warned(&desk, &[]);
    }
    assert_eq!(rows(&warned(&desk, &["session"]).0["sessions"], "sessionId"), truth.sessions);
}
