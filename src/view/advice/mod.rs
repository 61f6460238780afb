//! `pw advise` on a terminal. The sentences are in `words`, for the HTML page too.

mod applied;
pub mod proof;
mod tables;
mod words;

use ratatui::style::Stylize;
use ratatui::text::Line;

pub use self::applied::{Undone, undone, way_back_from};
pub use self::words::{Sentence, estimate, lifetime_key, lifetime_value, notes, sentences};
use crate::model::Millis;
use crate::model::advice::{Advice, Change, Lever, USUAL_DAYS};
use crate::text::{Lang, UNKNOWN, local, money, one_line, pad_left, pad_right, percent, width};

/// Prose is hard to follow across more columns.
const WIDEST: usize = 100;

pub struct Look<'l> {
    pub lang: Lang,
    pub width: usize,
    /// The user gave no date.
    pub is_usual_period: bool,
    /// The project, repository or branch that the user named.
    pub place: Option<&'l str>,
    /// The first and last requests of the whole account, in the period or not.
    pub span: Option<(Millis, Millis)>,
    /// As it would be typed again.
    pub command: String,
    /// The paths of Claude Code's settings file, and of pw's.
    pub claude_settings: String,
    pub settings: String,
}

type Lines = Vec<Line<'static>>;

pub fn page(advice: &Advice, look: &Look) -> Lines {
    if advice.recorded.requests == 0 {
        return look.wrapped("", &nothing_on_record(advice, look));
    }
    let notes = notes(advice, look.lang).iter().flat_map(|note| look.wrapped("· ", note)).collect();
    let sections = [
        results(advice, look),
        headline(advice, look),
        tables::compacting(advice, look.width.min(WIDEST), look.lang),
        suggestions(advice, look),
        notes,
        tables::starts(advice, look.width, look.lang),
        command(advice, look),
    ];
    sections.into_iter().filter(|lines| !lines.is_empty()).collect::<Vec<_>>().join(&Line::default())
}

/// The usual period's cost and how much of it was avoidable, if any was.
pub fn in_a_line(advice: &Advice, lang: Lang) -> Option<String> {
    let (recorded, avoidable) =
        (advice.recorded, advice.avoidable_usd().min(advice.recorded.usd - advice.together.usd));
    let cost = format!("{}{}", if recorded.unpriced > 0 { "≥" } else { "" }, money(recorded.usd, lang));
    (avoidable >= 1.0).then(|| {
        tr!(
            lang,
            "Los últimos {USUAL_DAYS} días costaron {cost} a precios de la API, y ≈{} eran evitables: `pw advise`",
            "The last {USUAL_DAYS} days cost {cost} at API prices, and ≈{} of that was avoidable: `pw advise`",
            proof::saving(avoidable, lang)
        )
    })
}

/// What `--apply` changed, what it has to leave to the user, and the way back.
pub fn applied(changes: &[&Change], look: &Look) -> Lines {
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
    let levers = Vec::from_iter(changes.iter().filter_map(|change| change.lever()));
    if levers.is_empty() {
        lines.push(tr!(lang, "No se ha cambiado nada.", "Nothing was changed.").into());
        return lines;
    }
    lines.push(Line::default());
    let has = |lever| levers.contains(&lever);
    let mut said = Vec::new();
    if levers.iter().any(|lever| *lever != Lever::Tools) {
        said.push(tr!(lang, "Vale también para las sesiones en marcha.", "It holds for running sessions too."));
    }
    if has(Lever::Threshold) {
        said.push(tr!(
            lang,
            "La que ya pase del umbral compactará en su próxima petición.",
            "One that is past the threshold compacts at its next request."
        ));
    }
    if has(Lever::Tools) {
        said.push(tr!(
            lang,
            "Las herramientas solo cambian en las conversaciones nuevas.",
            "Tools change only in new conversations."
        ));
    }
    said.push(tr!(
        lang,
        "`pw advise` dirá cuánto ha ahorrado. Para deshacerlo:",
        "`pw advise` will say what it has saved. To undo it:"
    ));
    lines.extend(look.wrapped("", &said.join(" ")));
    lines.push(Line::from(format!("  {}", applied::undo_command(&levers))).bold());
    lines
}

impl Look<'_> {
    fn wrapped(&self, lead: &str, text: &str) -> Lines {
        let indent = " ".repeat(width(lead));
        let options = textwrap::Options::new(self.width.min(WIDEST)).initial_indent(lead).subsequent_indent(&indent);
        let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation).break_words(false);
        textwrap::wrap(text, options).into_iter().map(|line| Line::from(line.into_owned())).collect()
    }

    fn period(&self, advice: &Advice) -> String {
        let (lang, first) = (self.lang, local(advice.times.start).date_naive());
        let period = if self.is_usual_period {
            tr!(lang, "Últimos {USUAL_DAYS} días", "Last {USUAL_DAYS} days")
        } else if advice.times.end == Millis::MAX {
            tr!(lang, "Desde el {first}", "Since {first}")
        } else {
            tr!(lang, "Del {first} al {}", "From {first} to {}", local(advice.times.end - 1).date_naive())
        };
        match self.place {
            Some(place) => tr!(lang, "{period}, en {}", "{period}, in {}", one_line(place)),
            None => period,
        }
    }
}

/// What earlier changes did.
fn results(advice: &Advice, look: &Look) -> Lines {
    let (lang, mut lines) = (look.lang, Lines::new());
    let voice = proof::Voice { lang, local: &|at| local(at).naive_local(), settings_path: &one_line(&look.settings) };
    for account in voice.accounts(&advice.proof) {
        lines.extend(look.wrapped("", &account.heading).into_iter().map(Stylize::bold));
        let verdict = look.wrapped("  ", &account.verdict).into_iter();
        lines.extend(verdict.map(|line| if account.is_a_loss { line.red() } else { line }));
        lines.extend(account.counted.iter().flat_map(|counted| look.wrapped("  ", counted)));
        if !account.way_back.is_empty() {
            lines.push(lang.pick("  Conviene deshacerlo:", "  It is best to undo it:").into());
            lines.extend(account.way_back.iter().map(|step| Line::from(format!("    {step}")).bold()));
        }
    }
    lines.extend(proof::in_all(&advice.proof, lang).iter().flat_map(|all| look.wrapped("", all)).map(Stylize::bold));
    lines.extend(proof::caveat(&advice.proof, lang).iter().flat_map(|text| look.wrapped("", text)).map(Stylize::dim));
    lines
}

fn nothing_on_record(advice: &Advice, look: &Look) -> String {
    let (lang, period) = (look.lang, look.period(advice));
    let hint = match look.span {
        None => tr!(
            lang,
            "Vuelve tras unos días de trabajo con Claude Code.",
            "Ask again after a few days of work with Claude Code."
        ),
        Some((_, at)) if at < advice.times.start => tr!(
            lang,
            "La última es del {}; prueba con --since.",
            "The latest is of {}; try --since.",
            local(at).date_naive()
        ),
        Some((at, _)) if at >= advice.times.end => {
            tr!(lang, "La primera es del {}.", "The first is of {}.", local(at).date_naive())
        }
        Some(_) => tr!(lang, "`pw report project` lista los proyectos.", "`pw report project` lists the projects."),
    };
    tr!(
        lang,
        "{period}: no hay ninguna petición, así que no hay nada que aconsejar. {hint}",
        "{period}: there are no requests, so there is nothing to advise. {hint}"
    )
}

fn headline(advice: &Advice, look: &Look) -> Lines {
    let (lang, recorded, period) = (look.lang, advice.recorded, look.period(advice));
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
        if advice.breaks_matter() || advice.thresholds_matter() {
            let caveat = lang.pick(
                "Cada fila de la tabla cambia solo eso, y deja lo demás como ocurrió.",
                "Each row of the table changes only that, and keeps all else as recorded.",
            );
            lines.extend(look.wrapped("", caveat));
        }
    }
    lines
}

fn suggestions(advice: &Advice, look: &Look) -> Lines {
    let (lang, sentences) = (look.lang, sentences(advice, look.lang));
    let less = |usd: f64| format!("≈ −{}", estimate(usd, lang));
    let saved = advice.avoidable_usd();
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
            if let Some(points) = advice.points.as_ref().filter(|points| points.saved_together > 0.0) {
                let figure = super::limit::words::points(points.saved_together, lang);
                total.push_span(tr!(lang, " · ≈{figure} puntos", " · ≈{figure} points"));
            }
            lines.push(total);
        }
    }
    lines
}

/// It has names, since numbers move as the work goes on.
fn command(advice: &Advice, look: &Look) -> Lines {
    let names = applied::names(advice.suggestions.iter().filter_map(|one| one.change.lever()));
    if names.is_empty() {
        return Lines::new();
    }
    vec![Line::from(format!("{} --apply {names}", one_line(&look.command))).bold()]
}
