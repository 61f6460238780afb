//! What happens in the demo, beat by beat.

use Cue::{
    Answer, Ask, AwaitBreak, AwaitStop, Caption, Enter, Finish, Hide, Plan, Press, Prompt, Scroll, Show, Slash, Spawn,
    Tool,
};

use super::host::Assignment;
use super::{Role, archive};

/// One agent of the story runs past it.
pub const AGENT_CAP_USD: u32 = 2;
/// A user would wait three minutes.
pub const BREAK_AFTER_SECONDS: f64 = 6.0;

pub enum Cue {
    /// What pw is showing. Keys stand between backquotes.
    Caption(String),
    Prompt(String),
    /// What follows `/pw`.
    Slash(String),
    /// Nobody types until pw has compacted.
    AwaitBreak,
    /// A call of the main thread, and about how many tokens it adds to the context.
    Tool(&'static str, u64),
    /// This many of the plan's steps are done, and the next is under way.
    Plan(usize),
    Spawn(Assignment),
    /// An agent gives its answer.
    Finish(&'static str, String),
    /// Agents work on until pw has this one stopped.
    AwaitStop(&'static str),
    /// Keys for the side pane, as tmux names them.
    Press(&'static [&'static str]),
    /// Runs pw with these arguments, in a pane over the conversation.
    Show(Vec<String>),
    /// To the end of what is shown, which a low window has cut off.
    Scroll,
    Hide,
    /// Ends the turn.
    Answer(String),
    /// Waits for the user's permission.
    Ask(String),
    /// Another session starts, in a window of its own.
    Enter(Role),
}

/// A cue, and first the seconds that it lasts.
pub type Beat = (f64, Cue);

pub struct Story {
    /// Acted at once, on a clock set back, so that durations and forecasts have something to go on.
    pub past: Vec<Beat>,
    pub present: Vec<Beat>,
}

const EXPLORE: &str = "Explore";
const GENERAL: &str = "general-purpose";

/// `prefix` is tmux's, as the captions name it.
pub fn of(role: Role, prefix: &str) -> Story {
    match role {
        Role::Lead => {
            let scenes = [saving(), why(), agents(), looking_back(prefix), every_day(prefix)];
            Story { past: lead_past(), present: scenes.into_iter().flatten().collect() }
        }
        Role::Neighbour => neighbour(prefix),
    }
}

pub fn plan() -> Vec<String> {
    vec![
        say!("Medir la importación", "Profile the import"),
        say!("Leer el CSV por filas", "Read the CSV row by row"),
        say!("Adaptar las llamadas", "Update the callers"),
        say!("Pasar las pruebas", "Get the tests to pass"),
        say!("Revisar el cambio", "Review the change"),
    ]
}

fn assignment(id: &'static str, kind: &'static str, task: String) -> Assignment {
    let calls: &[&str] = match kind {
        GENERAL => {
            &["Read(src/import/csv.rs)", "Update(src/import/csv.rs)", "Bash(cargo check)", "Bash(cargo test import)"]
        }
        _ => &["Grep(import_csv)", "Read(src/api/upload.rs)", "Grep(Importer::new)", "Read(src/jobs/nightly.rs)"],
    };
    Assignment { id, kind, task, parent: None, calls, tokens: 900 }
}

fn spawn(id: &'static str, kind: &'static str, task: String) -> Cue {
    Spawn(assignment(id, kind, task))
}

#[rustfmt::skip]
fn lead_past() -> Vec<Beat> {
    vec![
        (8.0, Prompt(say!("¿Por qué tarda tanto importar las facturas?", "Why is the invoice import so slow?"))),
        (95.0, Tool("Read(src/import/mod.rs)", 42_000)),
        (134.0, spawn("map", EXPLORE, say!("seguir la importación", "trace the import"))),
        (20.0, Finish("map", say!("Todo pasa por import_csv.", "It all goes through import_csv."))),
        (240.0, Tool("Bash(cargo flamegraph --bench import)", 96_000)),
        (170.0, Tool("Read(src/import/csv.rs)", 71_000)),
        (210.0, Tool("Read(fixtures/march.csv)", 138_000)),
        (140.0, Tool("Bash(cargo bench import)", 44_000)),
        // The laptop sleeps for longer than the cache lasts.
        (7_800.0, Answer(say!(
            "Carga cada archivo entero en memoria, y dos veces. Leer por filas lo arregla.",
            "It loads each file whole into memory, twice. Reading row by row would fix it."))),
        (9.0, Prompt(say!("Una duda rápida: ¿cambia la API?", "One small question: does the API change?"))),
        (0.0, Answer(say!("No.", "No."))),
    ]
}

#[rustfmt::skip]
fn saving() -> Vec<Beat> {
    vec![
        (0.0, Caption(say!(
            "Esta sesión sigue un guion, pero pw es el de verdad. Te has levantado y el contexto es grande: la banda cuenta atrás, y pw compacta ahora que nadie espera.",
            "This session is scripted, but pw is the real one. You have stepped away from a large context: the band counts down, and pw compacts while nobody is waiting."))),
        (0.0, Slash(say!("contexto", "context"))),
        (1.0, AwaitBreak),
        (0.0, Slash(say!("cerrar", "close"))),
        (0.0, Caption(say!(
            "`pw advise` demuestra lo que han ahorrado los descansos y las herramientas ajustadas, descontados sus costes, y dice qué más compensaría.",
            "`pw advise` proves what breaks and fitted tools have saved, with their costs taken off, and says what else would pay."))),
        (6.0, Show(vec!["advise".into()])),
        (0.0, Hide),
        (0.0, Caption(say!(
            "`pw limit` dice en qué se ha ido la semana de tu plan, punto por punto.",
            "`pw limit` says what used your plan's week, point by point."))),
        (2.5, Show(vec!["limit".into()])),
        (3.5, Scroll),
        (0.0, Hide),
    ]
}

#[rustfmt::skip]
fn why() -> Vec<Beat> {
    vec![
        (0.0, Caption(say!(
            "¿Por qué ha salido tan cara una duda rápida? La pestaña 6 lo dice: la caché caducó mientras el portátil dormía.",
            "Why was one small question so expensive? Tab 6 says: the cache expired while the laptop slept."))),
        (5.0, Slash(say!("turnos", "turns"))),
    ]
}

#[rustfmt::skip]
fn agents() -> Vec<Beat> {
    let runaway = assignment("mmap", GENERAL, say!("probar con mmap", "try mmap instead"));
    let nested = assignment("fixtures", EXPLORE, say!("leer los ejemplos", "read the fixtures"));
    vec![
        (0.0, Caption(say!(
            "La pestaña 1 muestra qué hace cada subagente y cuánto lleva gastado. Aquí hay un tope de {AGENT_CAP_USD} $ por agente, y pw detiene al que se pasa.",
            "Tab 1 shows what each subagent is doing and what it has spent. There is a cap of ${AGENT_CAP_USD} an agent here, and pw stops the one that passes it."))),
        (0.0, Prompt(say!("Hazlo, y reparte el trabajo", "Do it, and split the work up"))),
        (0.0, Plan(1)),
        (0.0, spawn("callers", EXPLORE, say!("buscar las llamadas", "find the callers"))),
        (0.5, Slash(say!("agentes", "agents"))),
        (0.5, Spawn(Assignment { calls: &["Bash(cat fixtures/*.csv)"], tokens: 42_000, ..runaway })),
        (1.0, spawn("reader", GENERAL, say!("portar el lector", "port the reader"))),
        (2.0, Spawn(Assignment { parent: Some("reader"), ..nested })),
        (1.5, Tool("Read(src/import/rows.rs)", 58_000)),
        (0.5, AwaitStop("mmap")),
        (0.0, Finish("fixtures", say!("Tres usan punto y coma.", "Three of them use semicolons."))),
        (2.0, Tool("Update(src/import/mod.rs)", 61_000)),

        (0.0, Caption(say!(
            "Un clic o `Intro` abre un agente: su encargo, sus llamadas según ocurren y su respuesta entera. `d` lo detiene.",
            "A click or `Enter` opens an agent: its prompt, its calls as they happen and its whole answer. `d` stops it."))),
        (2.5, Press(&["Home", "Right"])),
        (2.5, Finish("callers", say!(
            "14 llamadas en 3 crates:\n- api: 9\n- jobs: 4\n- cli: 1", "14 callers in 3 crates:\n- api: 9\n- jobs: 4\n- cli: 1"))),
        (0.0, Press(&["Left"])),
        (0.0, Finish("reader", say!("Ya lee por filas.", "It now reads row by row."))),
        (0.0, Plan(2)),
    ]
}

#[rustfmt::skip]
fn looking_back(prefix: &str) -> Vec<Beat> {
    vec![
        (0.0, Slash(say!("cerrar", "close"))),
        (0.0, Caption(say!(
            "`{prefix} a r` encuentra una conversación antigua por lo que se dijo en ella, y la reanuda en su carpeta.",
            "`{prefix} a r` finds an old conversation by what was said in it, and resumes it in its own folder."))),
        (4.0, Show(vec!["resume".into(), archive::sought_word()])),
        (0.0, Hide),
        (0.0, Caption(say!(
            "`pw report branch` dice cuánto ha costado cada rama, con sus pull requests.",
            "`pw report branch` says what each branch cost, with its pull requests."))),
        (4.0, Show(vec!["report".into(), "branch".into()])),
        (0.0, Hide),
    ]
}

#[rustfmt::skip]
fn every_day(prefix: &str) -> Vec<Beat> {
    vec![
        (0.0, Caption(say!(
            "La pestaña 2 sigue el plan. La 3 elige el modelo de cada tipo de agente. Cambia con un clic, o con `{prefix} a 1` a `6`.",
            "Tab 2 follows the plan. Tab 3 picks each agent type's model. Change tabs with a click, or with `{prefix} a 1` to `6`."))),
        (0.0, Slash(say!("tareas", "tasks"))),
        (2.5, Tool("Update(src/api/upload.rs)", 37_000)),
        (0.0, Slash(say!("rutas", "routes"))),
        (2.5, Tool("Update(src/jobs/nightly.rs)", 29_000)),

        (0.0, Caption(say!(
            "La pestaña 5 dice qué llena el contexto, token a token, y qué cuesta seguir, compactar o empezar de nuevo con una nota.",
            "Tab 5 says what fills the context, to the token, and what it costs to go on, to compact or to start fresh with a note."))),
        (4.0, Slash(say!("contexto", "context"))),

        (0.0, Caption(say!(
            "Abajo, la banda: el contexto (●) y dónde se compacta (┃), que decides tú: arrastra ┃, o pulsa `{prefix} a +` o `-`. pw guarda cada resumen.",
            "Below is the band: the context (●) and where it compacts (┃), which is up to you: drag ┃, or press `{prefix} a +` or `-`. pw saves each summary."))),
        (1.0, Slash(say!("sesion", "session"))),
        (1.0, Slash(say!("umbral 500k", "threshold 500k"))),
        (0.0, Plan(3)),
        (1.0, Tool("Bash(cargo test)", 112_000)),
        (1.0, Tool("Read(target/test-output.log)", 124_000)),
        (1.0, Tool("Update(tests/import.rs)", 66_000)),
        (0.5, Tool("Bash(cargo test -- --nocapture)", 84_000)),
        (0.5, Tool("Bash(cargo bench import)", 21_000)),
        (0.0, Plan(4)),
        (0.0, spawn("review", GENERAL, say!("revisar el cambio", "review the change"))),

        (1.0, Enter(Role::Neighbour)),
        (4.0, Caption(say!(
            "Otra sesión espera tu permiso, y la banda la cuenta. `{prefix} a s` lista las sesiones; `{prefix} a n` te lleva a ella.",
            "Another session waits for your permission, and the band counts it. `{prefix} a s` lists the sessions; `{prefix} a n` takes you there."))),
        (0.0, Finish("review", say!("No veo fallos.", "I found no faults."))),
        (0.0, Plan(5)),
        (0.0, Answer(say!("Hecho: marzo se importa en 4 s, y no en 95.", "Done: March imports in 4 s, down from 95."))),

        (0.0, Caption(say!(
            "Si se lo pides, pw mantiene la caché mientras no estás, solo mientras compense: aquella duda habría costado céntimos.",
            "If you ask, pw keeps the cache warm while you are away, for as long as that pays: that question would have cost cents."))),
        (4.0, Slash(say!("cache si", "cache on"))),
        (0.0, Caption(say!(
            "Fin del guion; todo sigue vivo. Prueba las pestañas, arrastra ┃ o mira las teclas con `{prefix} a ?`. Para salir, `q` aquí o `{prefix} d`.",
            "That is the script; it is all still live. Try the tabs, drag ┃, or list the keys with `{prefix} a ?`. To leave, `q` here or `{prefix} d`."))),
    ]
}

#[rustfmt::skip]
fn neighbour(prefix: &str) -> Story {
    let past = vec![
        (10.0, Prompt(say!("Publica la página de precios nueva", "Publish the new pricing page"))),
        (50.0, Tool("Read(src/pages/pricing.astro)", 23_000)),
    ];
    let present = vec![
        (0.0, Caption(say!(
            "Cada ventana tiene su sesión, y la banda sigue a la que miras. Pulsa `Intro` para dar el permiso.",
            "Each window has its own session, and the band follows the one you look at. Press `Enter` to give permission."))),
        (1.0, Tool("Bash(npm run build)", 48_000)),
        (0.0, Ask(say!("¿Permitir Bash(npm run deploy)?", "Allow Bash(npm run deploy)?"))),
        (0.0, Caption(say!(
            "Esta sesión ya no espera. `{prefix} 1` vuelve a la primera.",
            "This session no longer waits. `{prefix} 1` goes back to the first."))),
        (1.5, Tool("Bash(npm run deploy)", 6_000)),
        (0.0, Answer(say!("Publicada.", "It is published."))),
    ];
    Story { past, present }
}
