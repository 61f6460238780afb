//! The advice in sentences. Foreign text in them is on one line, but not escaped for any markup.

use crate::model::advice::{Advice, Change, Finding, Suggestion};
use crate::model::report::last_part;
use crate::model::saving::tools::{Moved, ToolFit};
use crate::model::{HOUR, MINUTE, Millis};
use crate::text::{Lang, duration, excerpt, money, number, one_line};
use crate::view::limit::words::points;

/// Of the tools that move, so many are named in a sentence.
const NAMED_TOOLS: usize = 12;
pub const LONGEST_NAME: usize = 40;

pub struct Sentence {
    pub title: String,
    pub saves_usd: f64,
    /// What it changes, and what it costs besides money.
    pub detail: String,
}

/// One for each suggestion, in their order.
pub fn sentences(advice: &Advice, lang: Lang) -> Vec<Sentence> {
    let sentence = |(index, one): (usize, &Suggestion)| {
        let saved = advice.points.as_ref().and_then(|points| points.saved.get(index));
        let in_points = saved.map(|saved| format!(" {}", of_the_limit(*saved, lang))).unwrap_or_default();
        Sentence {
            title: title(&one.change, lang),
            saves_usd: one.saves_usd,
            detail: detail(advice, one, lang) + &in_points,
        }
    };
    advice.suggestions.iter().enumerate().map(sentence).collect()
}

fn of_the_limit(saved: f64, lang: Lang) -> String {
    let figure = points(saved.abs(), lang);
    if saved >= 0.0 {
        tr!(lang, "Del límite semanal ahorra ≈{figure} puntos.", "Of the weekly limit it saves ≈{figure} points.")
    } else {
        tr!(
            lang,
            "Del límite semanal gasta ≈{figure} puntos más.",
            "Of the weekly limit it uses ≈{figure} points more."
        )
    }
}

/// What is best left as it is, and what could not be replayed.
pub fn notes(advice: &Advice, lang: Lang) -> Vec<String> {
    let recorded = advice.recorded;
    let requests = |count| lang.count(count, ["petición", "peticiones"], ["request", "requests"]);
    let is_all_fine = advice.suggestions.is_empty() && !advice.findings.contains(&Finding::TooLittleHistory);
    let verdict =
        is_all_fine.then(|| tr!(lang, "No hay nada que valga la pena cambiar.", "Nothing is worth changing."));
    let unpriced = (recorded.unpriced > 0).then(|| {
        tr!(
            lang,
            "Sin contar, porque su modelo no tiene precio: {}. Se le puede dar uno en [prices], en los ajustes.",
            "Left out, since their model has no price: {}. You can give it one under [prices] in the settings.",
            requests(recorded.unpriced)
        )
    });
    let without_detail = (recorded.without_detail > 0).then(|| {
        tr!(
            lang,
            "Al coste registrado, porque un libro de cuentas antiguo no guardó el detalle que hace falta: {}.",
            "Taken at their recorded cost, since an older ledger kept too little detail to replay them: {}.",
            requests(recorded.without_detail)
        )
    });
    let is_mostly_left_out = recorded.unpriced + recorded.without_detail > recorded.requests / 2;
    let findings = advice.findings.iter().map(|one| match one {
        Finding::TooLittleHistory if is_mostly_left_out => {
            tr!(
                lang,
                "Se puede repasar muy poco de este historial para aconsejar.",
                "Too little of this history can be replayed to advise on."
            )
        }
        _ => finding(one, lang),
    });
    let free_reads = advice.points.as_ref().filter(|points| points.are_reads_nearly_free).map(|_| {
        tr!(
            lang,
            "En esta cuenta releer apenas cuenta para el límite: compactar ahorra dólares, pero poco del límite.",
            "On this account re-reading hardly counts towards the limit: compacting saves dollars, but little of the limit."
        )
    });
    verdict.into_iter().chain(free_reads).chain(findings).chain(unpriced).chain(without_detail).collect()
}

/// Dollars with no more digits than a replay can stand behind.
pub fn estimate(usd: f64, lang: Lang) -> String {
    if usd < 10.0 { money(usd, lang) } else { tr!(lang, "{} $", "${}", number(usd.round() as u64, lang)) }
}

pub fn title(change: &Change, lang: Lang) -> String {
    match change {
        Change::Threshold(tokens) => tr!(lang, "Compactar en {}", "Compact at {}", number(*tokens, lang)),
        Change::Breaks(Some(rule)) => {
            tr!(lang, "Compactar en los descansos desde {}", "Compact at breaks from {}", number(rule.from, lang))
        }
        Change::Breaks(None) => tr!(lang, "Dejar de compactar en los descansos", "Stop compacting at breaks"),
        Change::Tools(true) => tr!(lang, "Ajustar las herramientas a tu uso", "Fit the tools to your use"),
        Change::Tools(false) => tr!(lang, "Dejar de ajustar las herramientas", "Stop fitting the tools"),
        Change::Keeper(true) => tr!(lang, "Mantener la caché", "Keep the cache warm"),
        Change::Keeper(false) => tr!(lang, "Dejar de mantener la caché", "Stop keeping the cache warm"),
        Change::CacheLifetime { of_agents, lifetime } => {
            let length = if *lifetime < HOUR {
                lang.pick("cinco minutos", "five minutes")
            } else {
                lang.pick("una hora", "an hour")
            };
            match of_agents {
                true => tr!(lang, "Caché de {length} en los agentes", "Cache agents for {length}"),
                false => tr!(lang, "Caché de {length} en el hilo principal", "Cache the main thread for {length}"),
            }
        }
        Change::Route { agent_type, model } => {
            tr!(lang, "{} con {model}", "{} on {model}", excerpt(agent_type, LONGEST_NAME))
        }
        Change::Start { project, .. } => {
            tr!(lang, "Empezar con menos en {}", "Start with less in {}", excerpt(last_part(project), LONGEST_NAME))
        }
    }
}

/// How the user makes a change that pw cannot.
pub fn by_hand(change: &Change, claude_settings: &str, lang: Lang) -> Option<String> {
    match change {
        Change::CacheLifetime { of_agents, lifetime } => {
            let (key, value, path) = (lifetime_key(*of_agents), lifetime_value(*lifetime), one_line(claude_settings));
            Some(tr!(
                lang,
                "Es un ajuste de Claude Code: entre dos conversaciones, pon \"{key}\": \"{value}\" en {path}",
                "It is Claude Code's setting: between conversations, put \"{key}\": \"{value}\" in {path}"
            ))
        }
        Change::Start { .. } => Some(tr!(
            lang,
            "En Claude Code, /context lo desglosa: busca servidores MCP, skills y partes de CLAUDE.md que no uses.",
            "In Claude Code, /context itemises it: look for MCP servers, skills and parts of CLAUDE.md that go unused."
        )),
        Change::Threshold(_) | Change::Breaks(_) | Change::Tools(_) | Change::Keeper(_) | Change::Route { .. } => None,
    }
}

pub fn lifetime_key(of_agents: bool) -> &'static str {
    if of_agents { "subagentPromptCacheTtl" } else { "promptCacheTtl" }
}

pub fn lifetime_value(lifetime: Millis) -> &'static str {
    if lifetime < HOUR { "5m" } else { "1h" }
}

fn detail(advice: &Advice, suggestion: &Suggestion, lang: Lang) -> String {
    let (now, then) = (advice.current, suggestion.outcome);
    let count = |count: usize| number(count as u64, lang);
    let [compactions, compactions_now, expiries, expiries_now] =
        [then.compactions, now.compactions, then.expiries, now.expiries].map(count);
    match &suggestion.change {
        Change::Threshold(_) if then.compactions > now.compactions => tr!(
            lang,
            "Las compactaciones pasan de {compactions_now} a {compactions}. Cada una lleva un minuto o dos y pierde detalle.",
            "Compactions go from {compactions_now} to {compactions}. Each takes a minute or two and loses detail."
        ),
        Change::Threshold(_) => tr!(
            lang,
            "Las compactaciones pasan de {compactions_now} a {compactions}. Con más contexto, las respuestas tardan más.",
            "Compactions go from {compactions_now} to {compactions}. A larger context makes replies slower."
        ),
        Change::Breaks(Some(rule)) => {
            let quiet = match rule.after % MINUTE {
                0 => lang.count((rule.after / MINUTE) as usize, ["minuto", "minutos"], ["minute", "minutes"]),
                _ => duration(rule.after),
            };
            let [interruptions, interruptions_now] = [then.interruptions, now.interruptions].map(count);
            let fewer = (then.interruptions != now.interruptions).then(|| {
                tr!(
                    lang,
                    ", y las que interrumpen, de {interruptions_now} a {interruptions}",
                    ", and interruptions from {interruptions_now} to {interruptions}"
                )
            });
            tr!(
                lang,
                "Compacta cuando llevas {quiet} sin actividad, así que rara vez esperas. Las compactaciones pasan de {compactions_now} a {compactions}{}. Cada una pierde detalle.",
                "It compacts once you have been away for {quiet}, so you seldom wait. Compactions go from {compactions_now} to {compactions}{}. Each loses detail.",
                fewer.unwrap_or_default()
            )
        }
        Change::Breaks(None) => tr!(
            lang,
            "Resumir y volver a leer cuesta más de lo que ahorra. Las compactaciones pasan de {compactions_now} a {compactions}.",
            "Summaries and reading things in again cost more than they save. Compactions go from {compactions_now} to {compactions}."
        ),
        Change::Tools(true) => advice.tool_fit.as_ref().map(|fit| what_moves(fit, lang)).unwrap_or_default(),
        Change::Tools(false) => tr!(
            lang,
            "Cargar las que quedaron tras la búsqueda cuesta más de lo que ahorra empezar con menos.",
            "Loading those that went behind the search costs more than the smaller start saves."
        ),
        Change::Keeper(true) => tr!(
            lang,
            "Renovaciones: {}, de ellas {} en balde. Gasta mientras no estás, y al final de una pausa larga puede compactar.",
            "Pings: {}, {} of them wasted. It spends while you are away, and may end a long pause with a compaction.",
            count(then.pings),
            count(then.wasted_pings)
        ),
        Change::Keeper(false) => tr!(
            lang,
            "Renovaciones en balde: {} de {}. Sin ellas, volver de una pausa larga es más lento, o encuentra un resumen.",
            "Pings wasted: {} of {}. Without them, you return from a long pause to a slower reply, or to a summary.",
            count(now.wasted_pings),
            count(now.pings)
        ),
        Change::CacheLifetime { lifetime: HOUR, .. } => tr!(
            lang,
            "Las cachés caducadas pasan de {expiries_now} a {expiries}. Cada escritura cuesta un 60% más, y eso ya está descontado.",
            "Expired caches go from {expiries_now} to {expiries}. Every write costs 60% more, which the figure allows for."
        ),
        Change::CacheLifetime { .. } if then.expiries <= now.expiries => tr!(
            lang,
            "Escribir cuesta menos, y ninguna pausa tuya habría perdido la caché por ello. Una caché tan corta no se puede mantener.",
            "Writes cost less, and none of your pauses would have lost the cache for it. The keeper cannot keep so short a cache."
        ),
        Change::CacheLifetime { .. } => tr!(
            lang,
            "Escribir cuesta menos, pero las cachés caducadas pasan de {expiries_now} a {expiries}, cada una con su espera. Una caché tan corta no se puede mantener.",
            "Writes cost less, but expired caches go from {expiries_now} to {expiries}, each with its wait. The keeper cannot keep so short a cache."
        ),
        Change::Route { .. } => tr!(
            lang,
            "Los mismos tokens, a sus precios. Puede responder peor o necesitar más pasos.",
            "The same tokens at its prices. It may answer less well, or need more steps."
        ),
        Change::Start { tokens, .. } => tr!(
            lang,
            "Si empezara con {}, que es lo habitual. Solo tú sabes qué sobra, así que no entra en el total.",
            "If it started at {}, which is usual. Only you know what can go, so no total includes this.",
            number(*tokens, lang)
        ),
    }
}

fn what_moves(fit: &ToolFit, lang: Lang) -> String {
    let list = |tools: &[Moved]| {
        let named = |tool: &Moved| format!("{} ≈{}", excerpt(&tool.name, LONGEST_NAME), number(tool.tokens, lang));
        let rest = tools.len().saturating_sub(NAMED_TOOLS);
        let rest = (rest > 0).then(|| tr!(lang, "{rest} más", "{rest} more"));
        Vec::from_iter(tools.iter().take(NAMED_TOOLS).map(named).chain(rest)).join(", ")
    };
    let tokens = number(fit.tokens_saved().unsigned_abs(), lang);
    let mut said = vec![match fit.tokens_saved() {
        0.. => tr!(lang, "Cada petición lleva ≈{tokens} tokens menos.", "Every request is ≈{tokens} tokens smaller."),
        _ => tr!(lang, "Cada petición lleva ≈{tokens} tokens más.", "Every request is ≈{tokens} tokens larger."),
    }];
    if !fit.hidden.is_empty() {
        said.push(tr!(
            lang,
            "Tras la búsqueda: {}. Un modelo recurre menos a una herramienta que no ve.",
            "Behind the search: {}. A model reaches less readily for a tool that it cannot see.",
            list(&fit.hidden)
        ));
    }
    if !fit.fronted.is_empty() {
        said.push(tr!(
            lang,
            "Al frente, para no cargarlas: {}.",
            "To the front, to spare loading them: {}.",
            list(&fit.fronted)
        ));
    }
    if !fit.skills.is_empty() {
        let skills = fit.skills.iter().map(|skill| Moved { name: skill.name.clone(), tokens: skill.tokens });
        let skills = list(&Vec::from_iter(skills));
        said.push(tr!(
            lang,
            "Skills sin usar, con solo su primera frase: {skills}.",
            "Unused skills, cut to their first sentence: {skills}."
        ));
    }
    said.join(" ")
}

fn finding(finding: &Finding, lang: Lang) -> String {
    match finding {
        Finding::TooLittleHistory => tr!(
            lang,
            "Hay muy poco historial para aconsejar: hacen falta conversaciones de más de unas pocas peticiones.",
            "There is too little history to advise on: it takes conversations of more than a few requests."
        ),
        Finding::SmallWindows => tr!(
            lang,
            "El umbral da igual: con ventanas de 200.000 tokens, Claude Code compacta antes de llegar a ninguno.",
            "No threshold matters: in windows of 200,000 tokens, Claude Code compacts before any is reached."
        ),
        Finding::ThresholdNeverReached(peak) => tr!(
            lang,
            "El umbral da igual: el mayor contexto fue de {} tokens.",
            "No threshold matters: the largest context was {} tokens.",
            number(*peak, lang)
        ),
        Finding::ThresholdIsFine(saves_usd) if *saves_usd < 0.005 => {
            tr!(lang, "Deja el umbral: ningún otro sale más barato.", "Leave the threshold: no other costs less.")
        }
        Finding::ThresholdIsFine(saves_usd) => tr!(
            lang,
            "Deja el umbral: el más barato ahorraría ≈ {} más, a cambio de más compactaciones.",
            "Leave the threshold: the cheapest would save ≈ {} more, but with more compactions.",
            estimate(*saves_usd, lang)
        ),
        Finding::ThresholdHardlyMatters => tr!(
            lang,
            "El umbral da igual: todos habrían costado casi lo mismo.",
            "No threshold matters: each would have cost about the same."
        ),
        Finding::BreaksAreEnough { saves_usd, interruptions } => tr!(
            lang,
            "Deja el umbral: con los descansos, el más barato ahorraría ≈ {} más, a cambio de {}.",
            "Leave the threshold: on top of breaks, the cheapest would save ≈ {} more, with {}.",
            estimate(*saves_usd, lang),
            lang.count(*interruptions, ["interrupción", "interrupciones"], ["interruption", "interruptions"])
        ),
        Finding::BreaksAreFine { is_on: true, .. } => tr!(
            lang,
            "Sigue compactando en los descansos: ya logran casi todo lo que pueden ahorrar.",
            "Leave breaks as they are: they get most of what they can save."
        ),
        Finding::BreaksAreFine { is_on: false, saves_usd } => {
            let effect = effect_of(*saves_usd, lang);
            tr!(
                lang,
                "No compactes en los descansos: hacerlo {effect}.",
                "Leave breaks off: compacting at them {effect}."
            )
        }
        Finding::KeeperNeedsAnHour => tr!(
            lang,
            "Mantener la caché no cambia nada mientras dure cinco minutos.",
            "The keeper changes nothing while the cache lasts five minutes."
        ),
        Finding::KeeperIsFine { is_on, saves_usd } => keeper_is_fine(*is_on, *saves_usd, lang),
        Finding::LifetimesAreFine => {
            tr!(
                lang,
                "Deja la duración de la caché: cambiarla apenas ahorra, o cuesta más.",
                "Leave the cache's lifetime: another would save little, or cost more."
            )
        }
        Finding::AlreadyCheapest(types) => tr!(
            lang,
            "Ya en haiku, el modelo más barato: {}.",
            "Already on haiku, the cheapest model: {}.",
            excerpt(&types.join(", "), 3 * LONGEST_NAME)
        ),
        Finding::RoutesAreFine => {
            tr!(
                lang,
                "Deja las rutas: los modelos recomendados apenas ahorrarían.",
                "Leave the routes: the recommended models would save little."
            )
        }
        Finding::ShortCacheInstead(saves_usd) => tr!(
            lang,
            "En vez de mantener la caché, una de cinco minutos ahorraría ≈ {} más, pero volverías más veces a una caché fría.",
            "In place of the keeper, a cache of five minutes would save ≈ {} more, but you would wait for more cold caches.",
            estimate(*saves_usd, lang)
        ),
        Finding::Overtaken(change) => {
            tr!(
                lang,
                "«{}» ahorra por sí solo, pero apenas junto con lo anterior.",
                "\"{}\" saves by itself, but little on top of the above.",
                title(change, lang)
            )
        }
    }
}

/// Of a change that is not worth making.
fn effect_of(saves_usd: f64, lang: Lang) -> String {
    let amount = estimate(saves_usd.abs(), lang);
    match saves_usd {
        ..-0.005 => tr!(lang, "costaría ≈ {amount} más", "would cost ≈ {amount} more"),
        0.005.. => tr!(lang, "solo ahorraría ≈ {amount}", "would save only ≈ {amount}"),
        _ => tr!(lang, "no cambiaría nada", "would change nothing"),
    }
}

fn keeper_is_fine(is_on: bool, saves_usd: f64, lang: Lang) -> String {
    let effect = effect_of(saves_usd, lang);
    match is_on {
        true => tr!(
            lang,
            "Sigue manteniendo la caché: dejar de hacerlo {effect}.",
            "Leave the keeper on: turning it off {effect}."
        ),
        false => tr!(lang, "No mantengas la caché: hacerlo {effect}.", "Leave the keeper off: turning it on {effect}."),
    }
}
