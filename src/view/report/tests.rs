use std::collections::{BTreeMap, HashMap};

use chrono::DateTime;
use insta::assert_snapshot;
use ratatui::style::Modifier;

use super::*;
use crate::model::books::timeline::{Request, Setup};
use crate::model::books::usage_log::{ThreadLog, UsageLog};
use crate::model::pricing::prices::Prices;
use crate::model::report::calendar::Period;
use crate::model::report::{DailySums, Grouping, Ranking, Scope};
use crate::model::{DAY, Millis};
use crate::testing::usage;
use crate::text::Lang;

const DECEMBER: Millis = 1_796_083_200_000;

fn log() -> UsageLog {
    let thread = |session: &str, cwd: &str, agent_type: Option<&str>, day: i64, model: &str, tokens| ThreadLog {
        session: session.into(),
        agent: agent_type.map(|_| "a1".into()),
        agent_type: agent_type.map(str::to_owned),
        folder: cwd.replace('/', "-"),
        cwd: Some(cwd.into()),
        first: DECEMBER,
        last: DECEMBER + 72_000,
        requests: vec![Request {
            at: DECEMBER + day * DAY,
            setup: Setup { model: model.into(), ..Setup::default() }.into(),
            usage: usage(tokens),
            ..Request::default()
        }],
        ..ThreadLog::default()
    };
    let (first, second) = ("0b7c1f52-93aa-4c0e-8d15-6f2e7a9c4b31", "e41d9a07-2c6b-4f83-b7a0-15c8d3e6f294");
    let (opus, haiku) = ("claude-opus-5-5", "claude-haiku-4-5-20251001");
    let threads = vec![
        thread(first, "/home/ana/shop", None, 0, opus, [1_200, 85_000, 640_000, 31_000_000]),
        thread(first, "/home/ana/shop", Some("Explore"), 0, haiku, [300, 9_000, 120_000, 900_000]),
        thread(second, "/home/ana/仕事/新しいプロジェクト", None, 1, opus, [40, 12_000, 95_000, 2_400_000]),
    ];
    UsageLog { threads, ..UsageLog::default() }
}

fn looking<R>(lang: Lang, width: usize, by_model: bool, draw: impl Fn(&Look) -> R) -> R {
    let titles =
        HashMap::from([(log().threads[0].session.clone(), "Migrate the CSV importer to the new parser".into())]);
    let (aliases, local) = (&BTreeMap::new(), &|at| DateTime::from_timestamp_millis(at).unwrap().naive_utc());
    let (in_dollars, compact, titles, project, now) = (false, false, &titles, None, DECEMBER + DAY + 1);
    draw(&Look { lang, width, by_model, in_dollars, compact, is_markdown: false, aliases, titles, project, local, now })
}

/// The table, without the note under it.
fn shown(grouping: Grouping, lang: Lang, width: usize, by_model: bool) -> String {
    let log = log();
    let lines = looking(lang, width, by_model, |look| {
        let sums = DailySums::new(&Scope::default().select(&log), |at| (look.local)(at).date());
        sums.report(grouping, Ranking::default(), &Prices::default()).lines(look)
    });
    assert!(lines.iter().all(|line| crate::text::width(&line.to_string()) <= width), "{width} columns: {lines:?}");
    let total = lines.iter().rposition(|line| line.style.add_modifier == Modifier::BOLD).unwrap();
    lines[..=total].iter().map(Line::to_string).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_wide_table_has_every_figure_in_full() {
    assert_snapshot!(shown(Grouping::Period(Period::Day), Lang::En, 110, true), @r"
    Day          Sessions  Input   Output  Cache write  Cache read  All tokens    Cost
    ────────────────────────────────────────────────────────────────────────────────────────────────────────────
    2026-12-01          1  1,500   94,000      760,000  31,900,000  32,755,500  $13.40  ████████████████████████
    └ opus-5-5             1,200   85,000      640,000  31,000,000  31,726,200  $13.02
    └ haiku-4-5              300    9,000      120,000     900,000   1,029,300   $0.38
    2026-12-02          1     40   12,000       95,000   2,400,000   2,507,040   $1.48  ██▊
    └ opus-5-5                40   12,000       95,000   2,400,000   2,507,040   $1.48
    ────────────────────────────────────────────────────────────────────────────────────────────────────────────
    Total                  1,540  106,000      855,000  34,300,000  35,262,540  $14.88
    ");
}

#[test]
fn a_narrower_table_rounds_its_figures_and_then_drops_columns() {
    assert_snapshot!(shown(Grouping::Session, Lang::Es, 90, false), @r"
    Último día  Título                         Proyecto      Sesión    Tokens    Coste
    ──────────────────────────────────────────────────────────────────────────────────────────
    2026-12-01  Migrate the CSV importer to …  shop          0b7c1f52   32,8M  13,40 $  ██████
    2026-12-02  —                              …ロジェクト   e41d9a07    2,5M   1,48 $  ▊
    ──────────────────────────────────────────────────────────────────────────────────────────
    Total                                                               35,3M  14,88 $
    ");
    assert_snapshot!(shown(Grouping::Agent, Lang::Es, 60, false), @r"
    Agente       Veces  Mediana  Tokens    Coste
    ────────────────────────────────────────────────────────────
    (principal)                   34,2M  14,50 $  ██████████████
    Explore          1    1m12s    1,0M   0,38 $  ▍
    ────────────────────────────────────────────────────────────
    Total                         35,3M  14,88 $
    ");
    assert_snapshot!(shown(Grouping::Project, Lang::En, 26, false), @r"
    Project               Cost
    ──────────────────────────
    /home/ana/shop      $13.40
    …しいプロジェクト    $1.48
    ──────────────────────────
    Total               $14.88
    ");
}

#[test]
fn no_line_outgrows_any_width_and_the_total_cost_stays() {
    let groupings = [
        Grouping::PeriodAndFolder(Period::Day),
        Grouping::Session,
        Grouping::Project,
        Grouping::Repo,
        Grouping::Model,
        Grouping::Agent,
    ];
    for (grouping, columns) in groupings.into_iter().flat_map(|grouping| (1..150).map(move |n| (grouping, n))) {
        let table = shown(grouping, Lang::Es, columns, true);
        assert!(columns < 7 || table.ends_with("14,88 $"), "{columns} columns:\n{table}");
    }
}

#[test]
fn a_rounded_count_never_needs_a_sixth_cell() {
    let counts = [999, 1_000, 99_949, 99_950, 999_499, 999_500, u64::MAX]
        .map(|count| looking(Lang::En, 80, false, |look| look.rounded(count)));
    assert_eq!(counts, ["999", "1.0k", "99.9k", "100k", "999k", "1.0M", "18.4E"]);
}
