use super::*;
use crate::model::books::timeline::Added;
use crate::testing::usage;

const SONNET: &str = "claude-sonnet-5-6";
/// A request behind a web search. On Sonnet it costs 13.5 cents.
const SEARCH: Usage = Usage { input: 40_000, output: 500, write: 0, write_1h: 0, read: 0, searches: 5, worth: 0 };

/// It costs 1 cent.
fn reply(second: Millis) -> Request {
    let setup = Arc::new(Setup { model: SONNET.into(), ..Setup::default() });
    let (at, usage) = (second * 1000, usage([0, 400, 1_000, 20_000]));
    Request { id: second as u64, at, order: at, setup, usage, context: 21_000, ..Request::default() }
}

fn after_a_search(second: Millis) -> Request {
    let added = vec![Added { source: Source::Tool("WebSearch".into()), target: None, size: 1 }];
    Request { lead_up: LeadUp { added, ..LeadUp::default() }, ..reply(second) }
}

fn tokens(since: Millis, at: Millis, replies: usize, searches: usize) -> Totals {
    let all = std::iter::repeat_n(reply(0).usage, replies).chain(std::iter::repeat_n(SEARCH, searches)).sum();
    Totals { since: since * 1000, at: at * 1000, by_model: vec![(format!("{SONNET}[1m]"), all)], ..Totals::default() }
}

fn dollars(since: Millis, at: Millis, usd: f64) -> Totals {
    Totals { since: since * 1000, at: at * 1000, usd, model: SONNET.into(), ..Totals::default() }
}

/// Each side request's second and tenths of a cent, and whether one is lacking.
fn found(main: &[Request], totals: &[Totals]) -> (Vec<(Millis, i64)>, bool) {
    let side = SideRequests::of(main, [].into_iter(), totals);
    let cost = |request| (at_claude_codes_prices([request].into_iter()).unwrap() * 1000.0).round() as i64;
    (side.requests.iter().map(|request| (request.at / 1000, cost(request))).collect(), side.lacks_one)
}

#[test]
fn a_search_costs_the_same_in_dollars_as_in_tokens_and_counts_once_with_both() {
    let main = [reply(1), after_a_search(2), reply(3)];
    let (live, written) = (dollars(0, 4, 0.165), tokens(0, 3, 3, 1));
    for totals in [vec![live.clone()], vec![written.clone()], vec![written, live]] {
        assert_eq!(found(&main, &totals), (vec![(2, 135)], false), "{totals:?}");
    }
    assert_eq!(found(&main, &[]), (vec![], true));
}

#[test]
fn each_resume_adds_only_its_own() {
    let main = [reply(1), after_a_search(2), reply(10), reply(20), after_a_search(21)];
    let totals = [tokens(0, 2, 2, 1), tokens(0, 10, 3, 1), tokens(0, 21, 5, 2)];
    assert_eq!(found(&main, &totals), (vec![(2, 135), (21, 135)], false));
    let with_a_figure_for_all = [&totals[..], &[dollars(0, 22, 0.32)]].concat();
    assert_eq!(found(&main, &with_a_figure_for_all), (vec![(2, 135), (21, 135)], false));
}

#[test]
fn a_process_that_was_killed_hides_no_later_search_and_its_own_is_known_only_from_its_readings() {
    let main = [reply(1), reply(10), after_a_search(11), reply(20), after_a_search(21)];
    let (first, last) = (tokens(0, 1, 1, 0), tokens(0, 21, 3, 1));
    assert_eq!(found(&main, &[first.clone(), last.clone()]), (vec![(21, 135)], true));
    let (sides, lacks_one) = found(&main, &[first, dollars(9, 12, 0.155), last, dollars(19, 22, 0.155)]);
    assert_eq!((sides.iter().map(|(_, cost)| cost).sum::<i64>(), lacks_one), (270, false));
}

#[test]
fn a_fork_does_not_pay_for_its_parents() {
    let main = [after_a_search(2).into_inherited(), reply(10), after_a_search(20)];
    assert_eq!(found(&main, &[tokens(0, 10, 3, 1), tokens(0, 20, 4, 2)]), (vec![(20, 135)], false));
}

#[test]
fn two_processes_on_one_conversation_make_up_nothing() {
    let main = [reply(1), reply(10), reply(11), reply(12), reply(13), reply(20)];
    let totals = [tokens(0, 1, 1, 0), tokens(0, 13, 2, 0), dollars(9, 14, 0.01), tokens(0, 20, 5, 0)];
    assert_eq!(found(&main, &totals), (vec![], false));
}

#[test]
fn another_processs_reply_in_between_is_no_sign_of_a_crash() {
    let short = Request { usage: usage([0, 20, 1_000, 20_000]), ..reply(2) };
    assert_eq!(found(&[reply(1), short, reply(3)], &[tokens(0, 3, 2, 0)]), (vec![], false));
}

#[test]
fn a_gateway_that_answers_under_another_name_makes_up_nothing() {
    let renamed = Request { setup: Arc::new(Setup { model: "mine".into(), ..Setup::default() }), ..reply(1) };
    assert_eq!(found(&[renamed], &[tokens(0, 1, 1, 0), dollars(0, 2, 1.42)]), (vec![], false));
}

#[test]
fn with_no_transcript_the_dollars_stand_in() {
    assert_eq!(found(&[], &[dollars(0, 7, 5.0)]), (vec![(7, 5000)], false));
}

#[test]
fn what_has_no_occasion_is_shared_among_the_sittings() {
    let next_day = 24 * 3600;
    let main = [reply(1), reply(2), reply(next_day)];
    assert_eq!(found(&main, &[dollars(0, next_day, 0.05)]).0, [(2, 10), (next_day, 10)]);
}
