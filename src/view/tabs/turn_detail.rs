//! Inside one turn: its agents, its largest results and its thinking.

use ratatui::style::Stylize;
use ratatui::text::Span;

use super::agent_row::name_of;
use super::call_in_brief;
use super::sheet::Sheet;
use super::wrap::whole;
use crate::model::books::timeline::attribution::ContextItem;
use crate::model::conversation::session::Session;
use crate::model::conversation::turn_detail::{AgentShare, Thinking, TurnDetail};
use crate::text::{Lang, UNKNOWN, estimated, money_or_unknown, number, one_line, percent_of};

const LARGEST: usize = 8;
/// The cells of a column of figures, with the gap before it.
const FIGURE: usize = 9;

pub fn write_agent(sheet: &mut Sheet, session: &Session, share: &AgentShare, lang: Lang) {
    let Some(agent) = session.agents.get(&share.id) else { return };
    let task = agent.facts.description.as_deref().map(|text| format!(" {}", one_line(text))).unwrap_or_default();
    let requests = match share.requests {
        0 => String::new(),
        count => format!(" · {}", whole(lang.count(count, ["petición", "peticiones"], ["request", "requests"]))),
    };
    let text = [name_of(agent).cyan(), task.into(), requests.dim()];
    sheet.columns("", text, [(money_or_unknown(share.usd, lang).into(), FIGURE)]);
}

pub fn write_results(sheet: &mut Sheet, session: &Session, results: &[ContextItem], lang: Lang) {
    sheet.row();
    sheet.columns("", [lang.pick("Resultados mayores", "Largest results").bold()], [("tokens".dim(), FIGURE)]);
    if results.is_empty() {
        sheet.text(lang.pick("Ninguno.", "None.").dim());
    }
    let room = 2 * sheet.width.saturating_sub(FIGURE).max(16);
    for result in results.iter().take(LARGEST) {
        let call = call_in_brief(&result.source.name(lang), result.target.as_deref(), room, session);
        sheet.columns("", call, [(tokens(result.tokens, result.is_estimate, lang), FIGURE)]);
    }
    if let Some(rest) = results.get(LARGEST..).filter(|rest| !rest.is_empty()) {
        let sum =
            tokens(rest.iter().map(|result| result.tokens).sum(), rest.iter().any(|result| result.is_estimate), lang);
        sheet.columns("", [tr!(lang, "{} más", "{} more", rest.len()).dim()], [(sum.dim(), FIGURE)]);
    }
}

pub fn write_thinking(sheet: &mut Sheet, detail: &TurnDetail, lang: Lang) {
    sheet.heading(lang.pick("Razonamiento", "Thinking"));
    match detail.thinking {
        None => sheet.text(UNKNOWN),
        Some(Thinking { tokens: 0, .. }) => sheet.text(lang.pick("Ninguno.", "None.").dim()),
        Some(Thinking { tokens: count, usd, is_estimate }) => {
            let (count, share) = (tokens(count, is_estimate, lang), percent_of(count as f64, detail.output as f64));
            let cost = money_or_unknown(usd, lang);
            let cost = if is_estimate && usd.is_some() { estimated(cost) } else { cost };
            let text = tr!(lang, "{count} tokens, el {share} de la salida", "{count} tokens, {share} of the output");
            sheet.columns("", [text.into()], [(cost.into(), FIGURE)]);
        }
    }
}

fn tokens(count: u64, is_estimate: bool, lang: Lang) -> Span<'static> {
    format!("{}{}", if is_estimate { "≈" } else { "" }, number(count, lang)).into()
}
