use chrono::{Local, TimeZone};
use proptest::option;
use proptest::prelude::*;
use ratatui::style::{Color, Modifier, Style};

use super::colours::{GREEN, LIME, ORANGE, RED, YELLOW};
use super::*;
use crate::model::budget::caps::CapUse;
use crate::model::conversation::event::Cache;
use crate::model::conversation::session::Cost;
use crate::model::limits::Reading;
use crate::model::saving::keeper::Intent;
use crate::model::settings::budget::CapScope;
use crate::model::{HOUR, MINUTE, SECOND};
use crate::testing::seeded;

/// The widths that tmux chooses from.
const WIDTHS: [usize; 8] = [40, 50, 64, 80, 100, 120, 140, 180];

fn october(day: u32, hour: u32) -> Millis {
    Local.with_ymd_and_hms(2026, 10, day, hour, 0, 0).unwrap().timestamp_millis()
}

fn now() -> Millis {
    october(7, 12)
}

fn card() -> Card {
    Card {
        model: Some("claude-fable-5-2".into()),
        context: Some(222_807),
        window: Some(1_000_000),
        compacts_at: Some(650_000),
        new_tokens: 2_431_870,
        cost: Some(Cost { usd: 12.34, is_estimate: false }),
        running_agents: 3,
        cache: Some(Cache { lifetime: HOUR, expires_at: now() + 42 * MINUTE + 59 * SECOND }),
        ..Card::default()
    }
}

fn read(limits: &mut Limits, ago: Millis, window: Window, percent: f64) {
    let resets_at = Some(if window == Window::FiveHours { now() + 3 * HOUR } else { october(9, 22) });
    limits.read(now() - ago, &Reading { window, percent, resets_at });
}

fn limits() -> Limits {
    let mut limits = Limits::default();
    read(&mut limits, 0, Window::Week, 80.0);
    read(&mut limits, 0, Window::FiveHours, 34.0);
    limits
}

fn facts<'a>(card: &'a Card, limits: &'a Limits) -> Facts<'a> {
    Facts {
        card: Some(card),
        limits,
        load: Some(Load { cpu: 23.0, ram: 61.0 }),
        others_waiting: 0,
        others_finished: 0,
        dragged: None,
        key: Some("a"),
        has_settings_fault: false,
        rows: 2,
        lang: Lang::Es,
        now: now(),
    }
}

fn shown(facts: &Facts, width: usize) -> String {
    draw(facts, width).rows.iter().map(Line::to_string).collect::<Vec<_>>().join("\n")
}

fn at_each_width(facts: &Facts) -> String {
    WIDTHS.map(|width| format!("{width}\n{}\n", shown(facts, width))).concat()
}

fn style_of(facts: &Facts, words: &str) -> Style {
    draw(facts, 180).rows.iter().flatten().find(|span| span.content.contains(words)).expect(words).style
}

fn bar_of(facts: &Facts, width: usize) -> String {
    let bar = draw(facts, width).bar.unwrap();
    shown(facts, width).chars().skip(bar.start).take(bar.cells).collect()
}

#[test]
fn a_wide_client_gets_everything() {
    let (card, limits) = (card(), limits());
    let expected = "\
Contexto: 222.807 tokens ████████●░░░░░░░░░░░░░░░░░┃░░░░░░░░░░░░░ · 12,34 $ · sesión: 2.431.870 tokens nuevos · CPU 23% · RAM 61%
Semana:   80% usado      ████████████████████████████████░░░░░░░░ · se renueva vie 9, 22:00 · 5 h 34% · caché 42m";
    for width in 130..140 {
        assert_eq!(shown(&facts(&card, &limits), width), expected, "{width}");
    }
    assert_eq!(draw(&facts(&card, &limits), 120).bar, Some(Bar { start: 25, cells: 40, mark: Some(51) }));
}

#[test]
fn a_very_wide_client_also_gets_the_model_the_agents_and_the_step() {
    let (card, limits) = (Card { step: Some("Migrate\nthe #[red] orders".into()), ..card() }, limits());
    let text = shown(&Facts { lang: Lang::En, ..facts(&card, &limits) }, 180);
    let tails: Vec<&str> = text.lines().map(|row| row.split_once("░ · ").unwrap().1).collect();
    let expected = [
        "$12.34 · session: 2,431,870 new tokens · CPU 23% · RAM 61% · fable-5-2 · 3 agents",
        "renews Fri 9, 22:00 · 5 h 34% · cache 42m · ▸ Migrate the #[red] orders",
    ];
    assert_eq!(tails, expected);
}

#[test]
fn a_limit_that_is_used_up_shows_the_renewal_that_the_user_waits_for() {
    let second_row = |week, width| {
        let mut limits = Limits::default();
        read(&mut limits, 0, Window::Week, week);
        read(&mut limits, 0, Window::FiveHours, 100.0);
        draw(&Facts { lang: Lang::En, ..facts(&card(), &limits) }, width).rows[1].to_string()
    };
    assert!(second_row(80.0, 120).ends_with("░ · 5 h 100%, renews 15:00 · cache 42m"));
    assert!(second_row(80.0, 50).ends_with("░ · 5 h 100% → 15:00"));
    assert!(second_row(100.0, 120).ends_with("█ · renews Fri 9, 22:00 · 5 h 100% · cache 42m"));
    assert!(second_row(100.0, 50).contains("█ · renews Fri 9, 22:00"));
}

#[test]
fn a_cold_cache_a_near_cap_economy_and_turns_that_ended_unseen_are_told() {
    let (limits, cold) = (limits(), Card { has_switched_model: true, rewrite_usd: Some(1.56), ..card() });
    let text = |card: &Card, width| shown(&Facts { lang: Lang::En, ..facts(card, &limits) }, width);
    assert!(
        text(&cold, 120).contains("cache cold: next request ≈$1.56") && text(&cold, 80).contains("cache cold ≈$1.56")
    );
    assert!(!text(&Card { has_switched_model: false, ..cold }, 180).contains("1.56"));

    let near_cap =
        Some(CapUse { scope: CapScope::Day, unit: Default::default(), spent: 84.0, cap: 100.0, up_to: None });
    let careful = Card { in_economy: true, near_cap, ..card() };
    assert!(text(&careful, 180).contains("economy on · day cap: $84.00 of $100.00"));
    assert!(["economy", "cap 84%"].iter().all(|words| text(&careful, 80).contains(words)));

    let unseen = Card { unseen: true, ..card() };
    assert!(shown(&Facts { others_finished: 1, ..facts(&unseen, &limits) }, 80).contains("2 terminaron"));
}

#[test]
fn narrower_clients_get_less() {
    let (card, limits) = (card(), limits());
    insta::assert_snapshot!("two_rows", at_each_width(&facts(&card, &limits)));
    insta::assert_snapshot!("one_row", at_each_width(&Facts { rows: 1, lang: Lang::En, ..facts(&card, &limits) }));
}

#[test]
fn warnings_take_the_room_of_lesser_parts() {
    let card =
        Card { context: Some(610_000), compaction_due: Some(now() + 14 * MINUTE), keeper: Intent::Working, ..card() };
    let mut limits = Limits::default();
    for (left, percent) in [(3, 74.0), (2, 80.0), (1, 86.0), (0, 92.0)] {
        read(&mut limits, left * 10 * MINUTE, Window::FiveHours, percent);
        read(&mut limits, left * 4 * HOUR, Window::Week, percent - 10.0);
    }
    let facts = Facts { others_waiting: 2, ..facts(&card, &limits) };
    insta::assert_snapshot!("busy", at_each_width(&facts));
    insta::assert_snapshot!("busy_one_row", at_each_width(&Facts { rows: 1, ..facts }));
}

#[test]
fn a_coming_break_counts_down_at_any_width_and_says_how_to_skip_it() {
    let (card, limits) = (Card { break_due: Some(now() + 161_000), ..card() }, limits());
    let facts = Facts { lang: Lang::En, ..facts(&card, &limits) };
    assert!(shown(&Facts { rows: 1, ..facts }, 80).contains("compact 3m"));
    assert!(shown(&facts, 80).contains("compacts in 3m (/pw skip)"));
    assert!(shown(&facts, 200).contains("break: compacts in 3m (prefix a b skips it)"));
    assert!(shown(&Facts { key: None, ..facts }, 200).contains("(/pw skip)"));
}

#[test]
fn faults_and_read_only_sessions_are_marked() {
    let (card, limits) = (Card { read_only: true, compacts_at: None, cache: None, ..card() }, limits());
    let facts = Facts { has_settings_fault: true, lang: Lang::En, ..facts(&card, &limits) };
    insta::assert_snapshot!("marked", at_each_width(&facts));
}

#[test]
fn what_is_unknown_is_a_dash() {
    let (card, limits) = (card(), Limits::default());
    insta::assert_snapshot!("empty", at_each_width(&Facts { card: None, load: None, ..facts(&card, &limits) }));
}

#[test]
fn a_models_own_week_is_named() {
    let mut limits = limits();
    read(&mut limits, 0, Window::ModelWeek("Fable".into()), 12.0);
    read(&mut limits, 0, Window::ModelWeek("漢字漢字漢字".into()), 100.0);
    assert!(shown(&facts(&card(), &limits), 120).contains("\nSemana Fable: 12% usado  █████░"));
    let card = Card { model: Some("漢字漢字漢字".into()), ..card() };
    insta::assert_snapshot!("wide_characters", at_each_width(&facts(&card, &limits)));
}

#[test]
fn an_account_without_limits_shows_its_cost() {
    let second_row = |cost| draw(&facts(&Card { cost, ..card() }, &Limits::default()), 120).rows[1].to_string();
    assert_eq!(second_row(card().cost), "Coste API: 12,34 $ · caché 42m");
    assert_eq!(second_row(Some(Cost { usd: 0.5, is_estimate: true })), "Coste API: ≈0,50 $ · caché 42m");
    assert_eq!(second_row(None), "Coste API: — · caché 42m");
}

#[test]
fn a_week_that_has_renewed_is_unknown_and_not_a_cost() {
    let (card, limits) = (card(), limits());
    let later = Facts { now: october(10, 9), ..facts(&card, &limits) };
    assert!(
        shown(&later, 100)
            .ends_with("Semana:   —              ░░░░░░░░░░░░░░░░░░░░░░ · 5 h — · caché fría (pestaña 5)")
    );
}

#[test]
fn only_a_near_compaction_is_forecast() {
    let is_told = |minutes| {
        let card = Card { compaction_due: Some(now() + minutes * MINUTE), ..card() };
        shown(&facts(&card, &limits()), 180).contains("compacta en ~")
    };
    assert_eq!([-1, 1, 30, 31].map(is_told), [false, true, true, false]);
}

#[test]
fn colours_change_just_past_each_threshold() {
    let steps = [(500_000, GREEN, LIME), (650_000, LIME, YELLOW), (800_000, YELLOW, ORANGE), (950_000, ORANGE, RED)];
    for (tokens, up_to, past) in steps {
        for (tokens, colour) in [(tokens, up_to), (tokens + 1, past)] {
            let (card, limits) = (Card { context: Some(tokens), ..card() }, limits());
            let styles = [" tokens", "●"].map(|words| style_of(&facts(&card, &limits), words));
            assert_eq!(styles, [Style::new().fg(colour); 2], "{tokens}");
        }
    }
    assert_eq!([60.0, 60.4, 61.0, 85.0, 86.0].map(share_colour), [GREEN, GREEN, YELLOW, YELLOW, RED]);
}

#[test]
fn each_share_has_its_colour_and_those_that_wait_stand_out() {
    let (card, limits) = (card(), limits());
    let facts = Facts { others_waiting: 1, ..facts(&card, &limits) };
    let colours = ["23%", "61%", "80%", "34%", "sesión"].map(|words| style_of(&facts, words).fg);
    assert_eq!(colours, [Some(GREEN), Some(YELLOW), Some(YELLOW), Some(GREEN), None::<Color>]);
    assert_eq!(style_of(&facts, "1 espera"), Style::new().fg(ORANGE).add_modifier(Modifier::BOLD));
}

#[test]
fn the_dot_and_the_mark_never_hide_each_other() {
    let bar =
        |context, window, compacts_at| bar_of(&facts(&Card { context, window, compacts_at, ..card() }, &limits()), 40);
    assert_eq!(bar(Some(640), Some(1000), Some(650)), "█████●┃░░░");
    assert_eq!(bar(Some(660), Some(1000), Some(650)), "██████┃●░░");
    assert_eq!(bar(Some(10), Some(1000), Some(50)), "┃●░░░░░░░░");
    assert_eq!(bar(Some(2000), Some(1000), Some(950)), "████████●┃");
    assert_eq!(bar(Some(300), Some(1000), None), "███●░░░░░░");
    assert_eq!(bar(None, Some(1000), Some(650)), "░░░░░░┃░░░");
    assert_eq!(bar(Some(300), None, Some(650)), "░░░░░░░░░░");
}

#[test]
fn every_width_keeps_what_matters_most() {
    let (card, limits) = (card(), limits());
    for (lang, rows) in [(Lang::Es, 2), (Lang::En, 2), (Lang::Es, 1), (Lang::En, 1)] {
        for width in 40..=250 {
            let calm = Facts { lang, rows, ..facts(&card, &limits) };
            let (text, waited) = (shown(&calm, width), shown(&Facts { others_waiting: 2, ..calm }, width));
            for text in [&text, &waited] {
                assert!(text.lines().all(|row| text::width(row) <= width), "{text}");
                assert!(text.contains(lang.pick("222.807", "222,807")) && text.contains("80%"), "{text}");
                assert!(!text.contains("CPU") || text.contains(lang.pick("tokens nuevos", "new tokens")), "{text}");
            }
            assert!(waited.contains(lang.pick("2 esp", "2 wait")), "{waited}");
        }
    }
}

#[test]
fn from_80_columns_no_warning_hides_the_cost_the_renewal_or_the_cache() {
    let near_cap = Some(CapUse { scope: CapScope::Day, unit: Default::default(), spent: 9.0, cap: 9.0, up_to: None });
    let (compaction_due, break_due) = (Some(now() + 9 * MINUTE), Some(now() + MINUTE));
    let troubled = Card { near_cap, is_stopped: true, in_economy: true, compaction_due, break_due, ..card() };
    let cold = Card { has_switched_model: true, rewrite_usd: Some(11.56), ..troubled.clone() };
    let limits = limits();
    for (lang, rows) in [(Lang::Es, 2), (Lang::En, 2), (Lang::Es, 1), (Lang::En, 1)] {
        let wanted = lang.pick(
            ["222.807", "12,34 $", "80%", "vie 9, 22:00", "caché"],
            ["222,807", "$12.34", "80%", "Fri 9, 22:00", "cache"],
        );
        for (card, width) in [&troubled, &cold].into_iter().flat_map(|card| (75..=200).map(move |width| (card, width)))
        {
            let facts = Facts { lang, rows, others_waiting: 2, has_settings_fault: true, ..facts(card, &limits) };
            let text = shown(&facts, width);
            assert!(wanted.iter().all(|words| text.contains(words)), "{width}\n{text}");
        }
    }
}

#[test]
fn a_drag_moves_the_mark_and_shows_its_figure() {
    let (card, limits) = (card(), limits());
    for width in 40..=250 {
        let facts = Facts { dragged: Some(800_000), others_waiting: 2, ..facts(&card, &limits) };
        let bar = draw(&facts, width).bar.unwrap();
        assert_eq!(bar.mark, Some(bar.start + bar.cells * 8 / 10));
        assert!(shown(&facts, width).contains("800.000"), "{width}");
    }
}

#[test]
fn seconds_passing_change_nothing() {
    let (card, limits) = (card(), limits());
    let after = |seconds| draw(&Facts { now: now() + seconds * SECOND, ..facts(&card, &limits) }, 180);
    assert_eq!(after(0), after(59));
    assert_ne!(after(59), after(60));
}

#[test]
fn keys_go_until_only_help_is_left() {
    let lines = [(Lang::Es, 120), (Lang::En, 120), (Lang::Es, 80), (Lang::Es, 40), (Lang::En, 8)];
    insta::assert_snapshot!("keys", lines.map(|(lang, width)| format!("{}\n", keys(lang, width))).concat());
    assert!((0..=250).all(|width| keys(Lang::Es, width).width() <= width));
}

#[test]
fn themes_get_the_same_names_whatever_is_known() {
    let (card, limits, none) = (card(), limits(), Limits::default());
    let listed =
        |facts| theme_values(&facts).iter().map(|(name, value)| format!("{name}={value} ")).collect::<String>();
    assert_eq!(
        listed(Facts { others_waiting: 2, lang: Lang::En, ..facts(&card, &limits) }),
        "context=222,807 context_percent=22% spend=2,431,870 cost=$12.34 week=80% five_hours=34% cache=42m agents=3 waiting=2 "
    );
    assert_eq!(
        listed(Facts { card: None, ..facts(&card, &none) }),
        "context=— context_percent=— spend=— cost=— week=— five_hours=— cache=— agents=— waiting=0 "
    );
}

fn figure() -> impl Strategy<Value = Option<u64>> {
    option::weighted(0.8, prop_oneof![0..1_200_000u64, any::<u64>(), Just(0), Just(u64::MAX)])
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_facts_fit_any_width_around_a_bar_that_stays_put(
        [context, window, compacts_at, new_tokens, dragged, waiting] in proptest::array::uniform6(figure()),
        (name, used) in (any::<Vec<char>>(), option::of(0.0..200.0)),
        (cpu, usd) in (any::<f64>(), any::<f64>()),
        [is_spanish, has_two_rows, read_only, has_settings_fault] in any::<[bool; 4]>(),
        width in 0..=250usize,
    ) {
        let (name, mut any_limits) = (String::from_iter(name), Limits::default());
        used.into_iter().for_each(|used| read(&mut any_limits, 0, Window::ModelWeek(name.clone()), used));
        let (cost, new_tokens) = (Some(Cost { usd, is_estimate: true }), new_tokens.unwrap_or_default());
        let any_card = Card { context, window, compacts_at, new_tokens, cost, read_only, model: Some(name), ..card() };
        let (lang, rows) = (if is_spanish { Lang::Es } else { Lang::En }, 1 + u8::from(has_two_rows));
        let (load, others_waiting) = (Some(Load { cpu, ram: cpu }), waiting.unwrap_or_default() as usize);
        let any = Facts { load, others_waiting, dragged, has_settings_fault, rows, lang, ..facts(&any_card, &any_limits) };
        let band = draw(&any, width);
        prop_assert_eq!(band.rows.len(), usize::from(rows));
        for row in &band.rows {
            let text = row.to_string();
            prop_assert!(text::width(&text) <= width && !text.contains(char::is_control), "{}", text);
            prop_assert!(row.spans.windows(2).all(|pair| pair[0].style != pair[1].style));
        }
        let usual = draw(&Facts { rows, lang, ..facts(&card(), &limits()) }, width);
        prop_assert_eq!(band.bar.map(|bar| (bar.start, bar.cells)), usual.bar.map(|bar| (bar.start, bar.cells)));
        if let Some(mark) = band.bar.and_then(|bar| bar.mark) {
            prop_assert_eq!(band.rows[0].to_string().chars().nth(mark), Some('┃'));
        }
    }
}
