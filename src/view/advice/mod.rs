//! `pw advise` on a terminal. The sentences are in `words`, for the HTML page too.

mod json;
mod words;

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

pub use self::json::{applied_json, json};
pub use self::words::{Sentence, estimate, notes, sentences};
use super::table::{Column, Table};
use crate::model::Millis;
use crate::model::advice::{Advice, Change, ThresholdCost};
use crate::model::books::timeline::Source;
use crate::model::report::last_part;
use crate::text::{Lang, UNKNOWN, local, money, number, one_line, pad_left, pad_right, percent, width};

/// Prose is hard to follow across more columns.
const WIDEST: usize = 100;
/// The rows of the thresholds' table, besides the one in force and the one suggested.
const LANDMARKS: [u64; 7] = [200_000, 250_000, 300_000, 400_000, 500_000, 650_000, 950_000];
const PROJECTS: usize = 3;
const PARTS: usize = 4;

pub struct Look<'l> {
    pub lang: Lang,
    pub width: usize,
    /// The period's length, unless the user gave its start.
    pub days: Option<i64>,
    pub project: Option<&'l str>,
    /// Of the whole account, in the period or not.
    pub latest_request: Option<Millis>,
    /// As it would be typed again.
    pub command: String,
    /// The path of Claude Code's settings file.
    pub claude_settings: String,
}

type Lines = Vec<Line<'static>>;

pub fn page(advice: &Advice, look: &Look) -> Lines {
    if advice.recorded.requests == 0 {
        return look.wrapped("", &nothing_on_record(advice, look));
    }
    let notes = notes(advice, look.lang).iter().flat_map(|note| look.wrapped("· ", note)).collect();
    let sections = [
        headline(advice, look),
        thresholds(advice, look),
        suggestions(advice, look),
        notes,
        starts(advice, look),
        command(advice, look),
    ];
    sections.into_iter().filter(|lines| !lines.is_empty()).collect::<Vec<_>>().join(&Line::default())
}

/// What `--apply` changed, what it has to leave to the user, and the way back.
pub fn applied(changes: &[&Change], undo: &[String], look: &Look) -> Lines {
    let (lang, mut lines) = (look.lang, Lines::new());
    for change in changes {
        let title = words::title(change, lang);
        lines.extend(match words::by_hand(change, &look.claude_settings, lang) {
            Some(how) => look.wrapped(
                "○ ",
                &tr!(lang, "{title}: esto no lo cambia pw. {how}", "{title}: pw does not change this. {how}"),
            ),
            None => look.wrapped("✓ ", &title),
        });
    }
    if undo.is_empty() {
        lines.push(tr!(lang, "No se ha cambiado nada.", "Nothing was changed.").into());
        return lines;
    }
    lines.push(Line::default());
    let reach = tr!(lang, "Vale también para las sesiones en marcha.", "It holds for running sessions too.");
    let compaction = changes.iter().any(|change| matches!(change, Change::Threshold(_))).then(|| {
        tr!(
            lang,
            "La que ya pase del umbral compactará en su próxima petición.",
            "One that is past the threshold compacts at its next request."
        )
    });
    let said = [Some(reach), compaction, Some(tr!(lang, "Para deshacerlo:", "To undo it:"))];
    lines.extend(look.wrapped("", &Vec::from_iter(said.into_iter().flatten()).join(" ")));
    lines.extend(undo.iter().map(|command| Line::from(format!("  {command}")).bold()));
    lines
}

impl Look<'_> {
    fn wrapped(&self, lead: &str, text: &str) -> Lines {
        let indent = " ".repeat(width(lead));
        let options = textwrap::Options::new(self.width.min(WIDEST)).initial_indent(lead).subsequent_indent(&indent);
        let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation).break_words(false);
        textwrap::wrap(text, options).into_iter().map(|line| Line::from(line.into_owned())).collect()
    }

    fn period(&self, since: Millis) -> String {
        let (lang, day) = (self.lang, local(since).date_naive());
        let period = self.days.map_or_else(
            || tr!(lang, "Desde el {day}", "Since {day}"),
            |days| tr!(lang, "Últimos {days} días", "Last {days} days"),
        );
        self.project
            .map_or(period.clone(), |project| tr!(lang, "{period}, en {}", "{period}, in {}", one_line(project)))
    }
}

fn nothing_on_record(advice: &Advice, look: &Look) -> String {
    let (lang, period) = (look.lang, look.period(advice.since));
    let hint = match look.latest_request {
        None => tr!(
            lang,
            "Vuelve tras unos días de trabajo con Claude Code.",
            "Ask again after a few days of work with Claude Code."
        ),
        Some(at) if at < advice.since => tr!(
            lang,
            "La última es del {}; prueba con --since.",
            "The latest is of {}; try --since.",
            local(at).date_naive()
        ),
        Some(_) => tr!(lang, "`pw report project` lista los proyectos.", "`pw report project` lists the projects."),
    };
    tr!(
        lang,
        "{period}: no hay ninguna petición, así que no hay nada que aconsejar. {hint}",
        "{period}: there are no requests, so there is nothing to advise. {hint}"
    )
}

fn headline(advice: &Advice, look: &Look) -> Lines {
    let (lang, recorded, period) = (look.lang, advice.recorded, look.period(advice.since));
    let conversations =
        lang.count(recorded.conversations, ["conversación", "conversaciones"], ["conversation", "conversations"]);
    let cost = match recorded.unpriced {
        0 => money(recorded.usd, lang),
        all if all == recorded.requests => UNKNOWN.to_owned(),
        _ => format!("≥{}", money(recorded.usd, lang)),
    };
    let headline = tr!(
        lang,
        "{period}: {cost} a precios de la API, en {conversations}",
        "{period}: {cost} at API prices, in {conversations}"
    );
    let mut lines: Lines = look.wrapped("", &headline).into_iter().map(Stylize::bold).collect();
    if (advice.current.usd - recorded.usd).abs() > (0.01 * recorded.usd).max(0.5) {
        let today = estimate(advice.current.usd, lang);
        lines.extend(look.wrapped(
            "",
            &tr!(
                lang,
                "Con los ajustes de hoy habría costado ≈ {today}; los ahorros se cuentan desde ahí.",
                "With today's settings it would have cost ≈ {today}; savings count from that."
            ),
        ));
    }
    lines
}

/// Nothing, where every threshold costs the same.
fn thresholds(advice: &Advice, look: &Look) -> Lines {
    let (lang, all) = (look.lang, &advice.thresholds);
    if all.windows(2).all(|pair| (pair[0].cost_usd - pair[1].cost_usd).abs() < 0.005) {
        return Lines::new();
    }
    let is_suggested =
        |row: &ThresholdCost| advice.suggestions.iter().any(|one| one.change == Change::Threshold(row.threshold));
    let is_current = |row: &ThresholdCost| advice.current_threshold.is_some_and(|set| set.threshold == row.threshold);
    let shown = all.iter().filter(|row| !is_current(row) && (is_suggested(row) || LANDMARKS.contains(&row.threshold)));
    let mut rows: Vec<&ThresholdCost> = shown.chain(&advice.current_threshold).collect();
    rows.sort_by_key(|row| row.threshold);
    let mark = |row: &&ThresholdCost| match (is_suggested(row), is_current(row)) {
        (true, _) => lang.pick("← sugerido", "← suggested").green(),
        (_, true) => lang.pick("← ahora", "← now").bold(),
        _ => Span::default(),
    };
    Table::new([
        Column::figure(lang.pick("Compactar en", "Compact at"), rows.iter().map(|row| number(row.threshold, lang))),
        Column::figure(lang.pick("≈ coste", "≈ cost"), rows.iter().map(|row| estimate(row.cost_usd, lang))),
        Column::bars("", rows.iter().map(|row| row.cost_usd)).rank(2),
        Column::figure(
            lang.pick("compactaciones", "compactions"),
            rows.iter().map(|row| number(row.compactions as u64, lang)),
        ),
        Column::text("", rows.iter().map(mark)).rank(1),
    ])
    .lines(look.width.min(WIDEST))
}

fn suggestions(advice: &Advice, look: &Look) -> Lines {
    let (lang, sentences) = (look.lang, sentences(advice, look.lang));
    let less = |usd: f64| format!("≈ −{}", estimate(usd, lang));
    let saved = advice.current.usd - advice.together.usd;
    let titles =
        sentences.iter().map(|one| width(&one.title)).max().unwrap_or_default().min(look.width.saturating_sub(15));
    let figures =
        sentences.iter().map(|one| one.saves_usd).chain([saved]).map(|usd| width(&less(usd))).max().unwrap_or_default();
    let row = |lead: &str, title: &str, usd| {
        Line::from(vec![format!("{lead} {}  ", pad_right(title, titles)).bold(), pad_left(&less(usd), figures).green()])
    };
    let in_total = advice.suggestions.iter().filter(|one| !matches!(one.change, Change::Start { .. })).count();
    let mut lines = Lines::new();
    for (number, (sentence, one)) in (1..).zip(sentences.iter().zip(&advice.suggestions)) {
        lines.push(row(&number.to_string(), &sentence.title, sentence.saves_usd));
        lines.extend(look.wrapped("  ", &sentence.detail));
        lines.extend(
            words::by_hand(&one.change, &look.claude_settings, lang).iter().flat_map(|how| look.wrapped("  ", how)),
        );
        if number == in_total && number > 1 {
            let mut total = row(" ", lang.pick("Todo junto", "Together"), saved);
            total.push_span(format!(" ({})", percent(100.0 * saved / advice.current.usd)));
            lines.push(total);
        }
    }
    lines
}

fn starts(advice: &Advice, look: &Look) -> Lines {
    let (lang, starts) = (look.lang, &advice.starts[..advice.starts.len().min(PROJECTS)]);
    if starts.is_empty() {
        return Lines::new();
    }
    let parts = starts.iter().map(|start| {
        let part = |(name, tokens): &(String, u64)| Source::piece_of_start(name, *tokens, lang);
        Vec::from_iter(start.parts.iter().take(PARTS).map(part)).join(" · ")
    });
    Table::new([
        Column::text(
            lang.pick("Contexto inicial", "Starting context"),
            starts.iter().map(|start| one_line(last_part(&start.project))),
        ),
        Column::figure("tokens", starts.iter().map(|start| number(start.tokens, lang))),
        Column::figure(
            lang.pick("coste de llevarlo", "cost to carry"),
            starts.iter().map(|start| money(start.usd, lang)),
        ),
        Column::text("", parts).rank(1),
    ])
    .lines(look.width)
}

fn command(advice: &Advice, look: &Look) -> Lines {
    let own = advice.suggestions.iter().zip(1..).filter(|(one, _)| one.change.is_a_setting_of_pw());
    let numbers = Vec::from_iter(own.map(|(_, number)| number.to_string())).join(" ");
    Vec::from_iter(
        (!numbers.is_empty()).then(|| Line::from(format!("{} --apply {numbers}", one_line(&look.command))).bold()),
    )
}
