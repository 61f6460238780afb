//! What happens in the demo, beat by beat.

use Cue::{Answer, Ask, Caption, Enter, Finish, Plan, Prompt, Slash, Spawn, Stop, Tool};

use super::Role;

pub enum Cue {
    /// What pw is showing. Keys stand between backquotes.
    Caption(String),
    Prompt(String),
    Slash(&'static str, String),
    /// A call of the main thread, and about how many tokens it adds to the context.
    Tool(&'static str, u64),
    /// This many of the plan's steps are done, and the next is under way.
    Plan(usize),
    Spawn {
        id: &'static str,
        kind: &'static str,
        task: String,
        parent: Option<&'static str>,
    },
    Finish(&'static str),
    Stop(&'static str, String),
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
        Role::Lead => lead(prefix),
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

fn spawn(id: &'static str, kind: &'static str, task: String) -> Cue {
    Spawn { id, kind, task, parent: None }
}

fn agentes(words: String) -> Cue {
    Slash("agentes", words)
}

#[rustfmt::skip]
fn lead(prefix: &str) -> Story {
    let past = vec![
        (8.0, Prompt(say!("¿Por qué tarda tanto importar las facturas?", "Why is the invoice import so slow?"))),
        (4.0, Plan(0)),
        (95.0, Tool("Read(src/import/mod.rs)", 42_000)),
        (134.0, spawn("map", EXPLORE, say!("seguir la importación", "trace the import"))),
        (20.0, Finish("map")),
        (240.0, Tool("Bash(cargo flamegraph --bench import)", 96_000)),
        (170.0, Tool("Read(src/import/csv.rs)", 71_000)),
        (227.0, spawn("design", "Plan", say!("diseñar el arreglo", "design the fix"))),
        (15.0, Finish("design")),
        (210.0, Tool("Read(fixtures/march.csv)", 118_000)),
        (140.0, Tool("Bash(cargo bench import)", 64_000)),
        (45.0, Answer(say!(
            "Carga cada archivo entero en memoria, y dos veces. Leer por filas lo arregla.",
            "It loads each file whole into memory, twice. Reading row by row would fix it."))),
    ];
    let present = vec![
        (0.0, Caption(say!(
            "Esta sesión sigue un guion, pero pw es el de verdad. Abajo, su banda: el contexto (●), dónde se compacta (┃), el gasto y los límites de tu plan.",
            "This session is scripted, but pw is the real one. Below is its band: the context (●), where it compacts (┃), the spend and your plan's limits."))),
        (6.0, agentes(String::new())),
        (0.5, Prompt(say!("Hazlo, y reparte el trabajo", "Do it, and split the work up"))),
        (0.0, Plan(1)),
        (1.0, spawn("callers", EXPLORE, say!("buscar las llamadas", "find the callers"))),
        (0.0, Caption(say!(
            "El panel lista cada subagente bajo tu petición, con su tiempo, su modelo y sus tokens en vivo: ● en curso, ✓ hecho, ✗ detenido.",
            "The pane lists each subagent under your prompt, with its time, its model and its tokens, live: ● running, ✓ done, ✗ stopped."))),
        (1.0, spawn("reader", GENERAL, say!("portar el lector", "port the reader"))),
        (1.5, Spawn { id: "fixtures", kind: EXPLORE, task: say!("leer los ejemplos", "read the fixtures"), parent: Some("reader") }),
        (1.5, spawn("mmap", GENERAL, say!("probar con mmap", "try mmap instead"))),
        (1.5, Tool("Read(src/import/rows.rs)", 58_000)),
        (1.0, Finish("callers")),
        (1.0, Stop("mmap", say!("mmap no gana nada: detengo ese agente.", "mmap gains nothing here, so I stopped that agent."))),
        (2.0, Tool("Update(src/import/mod.rs)", 61_000)),
        (0.0, Finish("fixtures")),

        (0.0, Caption(say!(
            "La pestaña 2 sigue el plan y mide cada paso. Cambia de pestaña con un clic, o con `{prefix} a 1` a `4`.",
            "Tab 2 follows the plan and times each step. Change tabs with a click, or with `{prefix} a 1` to `4`."))),
        (2.0, agentes(say!("tareas", "tasks"))),
        (0.0, Finish("reader")),
        (1.0, Plan(2)),
        (3.0, Tool("Update(src/api/upload.rs)", 37_000)),

        (0.0, Caption(say!(
            "La pestaña 3 elige el modelo y el esfuerzo de cada tipo de agente, y estima lo que eso te ha ahorrado.",
            "Tab 3 picks each agent type's model and effort, and estimates what that has saved you."))),
        (3.0, agentes(say!("rutas", "routes"))),
        (3.0, Tool("Update(src/jobs/nightly.rs)", 29_000)),

        (0.0, Caption(say!(
            "La pestaña 4 prevé cuándo se llenará el contexto o se agotará un límite. Tú decides dónde se compacta: arrastra ┃, o pulsa `{prefix} a +` o `-`.",
            "Tab 4 forecasts when the context will fill or a limit run out. You decide where it compacts: drag ┃, or press `{prefix} a +` or `-`."))),
        (4.0, agentes(say!("sesion", "session"))),
        (3.0, Slash("tokens-compact", "950k".to_owned())),
        (0.0, Plan(3)),
        (0.0, Caption(say!(
            "La barra pasa del verde al rojo. Al llegar a ┃ Claude Code compacta, y pw guarda el resumen en tu proyecto.",
            "The bar goes from green to red. At ┃ Claude Code compacts, and pw saves the summary in your project."))),
        (1.5, Tool("Bash(cargo test)", 92_000)),
        (1.5, Tool("Read(target/test-output.log)", 124_000)),
        (1.5, Tool("Update(tests/import.rs)", 66_000)),
        (0.5, Tool("Bash(cargo test -- --nocapture)", 84_000)),
        (1.5, Tool("Bash(cargo bench import)", 21_000)),
        (2.0, Answer(say!("Hecho: marzo se importa en 4 s, y no en 95.", "Done: March imports in 4 s, down from 95."))),

        (0.0, agentes(say!("agentes", "agents"))),
        (0.0, Prompt(say!("Que alguien lo revise", "Have it reviewed"))),
        (0.0, Plan(4)),
        (0.5, spawn("review", GENERAL, say!("revisar el cambio", "review the change"))),
        (1.0, Enter(Role::Neighbour)),
        (6.5, Caption(say!(
            "Otra sesión, en la ventana 2, espera tu permiso, y la banda la cuenta. `{prefix} a s` lista las sesiones; `{prefix} a n` te lleva a ella.",
            "Another session, in window 2, waits for your permission, and the band counts it. `{prefix} a s` lists the sessions; `{prefix} a n` takes you there."))),
        (0.0, Finish("review")),
        (0.0, Plan(5)),
        (0.5, Answer(say!("La revisión no encuentra fallos.", "The review found no faults."))),

        (0.0, Caption(say!(
            "Más abajo, la pestaña 4 cuenta lo que le queda a la caché. Si se lo pides, pw la mantiene mientras no estás, solo mientras compense.",
            "Further down, tab 4 counts down the prompt cache. If you ask, pw keeps it warm while you are away, for only as long as that pays."))),
        (0.0, agentes(say!("sesion", "session"))),
        (6.0, agentes(say!("cache si", "cache on"))),
        (0.0, Caption(say!(
            "Fin del guion; todo sigue vivo. Prueba las pestañas, arrastra ┃ o mira las teclas con `{prefix} a ?`. Para salir, `q` aquí o `{prefix} d`.",
            "That is the script; it is all still live. Try the tabs, drag ┃, or list the keys with `{prefix} a ?`. To leave, `q` here or `{prefix} d`."))),
    ];
    Story { past, present }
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
