//! The time to draw a frame of the pane, with few agents and with many. It calls the pane's own code, in this process.

use std::time::{Duration, Instant};

use pw::model::Millis;
use pw::model::conversation::activity::Activities;
use pw::model::conversation::event::{AgentFacts, Event, Reply};
use pw::model::conversation::session::Session;
use pw::model::limits::Limits;
use pw::model::limits::counted::CountedPoints;
use pw::model::live::card::Card;
use pw::model::live::slash::Tab;
use pw::model::pricing::usage::Usage;
use pw::model::settings::Settings;
use pw::pane::ui::Ui;
use pw::text::Lang;
use pw::view::tabs::{Focus, Scene};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::rig::samples::Samples;
use crate::rig::table::Row;
use crate::rig::transcript::MODEL;

const ROUNDS: usize = 300;
const AGENTS_IN_GROUP: usize = 5;
const REPLY: Usage = Usage { input: 3, output: 200, write: 1_500, write_1h: 0, read: 30_000, searches: 0, worth: 0 };
/// The second tab shows no agents.
const TABS: [Tab; 3] = [Tab::Agents, Tab::Routes, Tab::Session];
/// How much longer a frame may take with ten times the agents.
const FLAT: f64 = 1.5;

pub fn run() -> Vec<Row> {
    type Happening = fn(&mut Pane);
    let events: [(&str, Happening); 3] =
        [("no new event", |_| {}), ("after a reply", Pane::reply), ("after an agent's start or end", Pane::turn_over)];
    let row = |(name, event)| {
        let ratio = |[few, many]: &[Duration; 2]| many.div_duration_f64(*few);
        let timed = TABS.into_iter().map(|tab| (tab, race(tab, event)));
        let (tab, [few, many]) = timed.max_by(|a, b| ratio(&a.1).total_cmp(&ratio(&b.1))).unwrap();
        Row::versus(format!("Frame at 1,000 agents, {name} ({tab:?} tab)"), many, "100 agents", few).at_most(FLAT)
    };
    events.map(row).into()
}

fn race(tab: Tab, event: fn(&mut Pane)) -> [Duration; 2] {
    let mut sides = [100, 1_000].map(|agents| (Pane::new(tab, agents), Samples::default()));
    for _ in 0..ROUNDS {
        for (pane, times) in &mut sides {
            event(pane);
            times.add(pane.draw());
        }
    }
    sides.map(|(pane, times)| {
        pane.check();
        times.median()
    })
}

struct Pane {
    ui: Ui,
    buffer: Buffer,
    session: Session,
    now: Millis,
    agents: usize,
    /// Of all agents, and of the latest.
    replies: [u64; 2],
    is_running: bool,
}

impl Pane {
    fn new(tab: Tab, agents: usize) -> Self {
        let (buffer, session) = (Buffer::empty(Rect::new(0, 0, 48, 47)), Session::new("frames"));
        let now = chrono::Utc::now().timestamp_millis();
        let mut pane = Self { ui: Ui::default(), buffer, session, now, agents: 0, replies: [0; 2], is_running: false };
        pane.ui.tab = tab;
        for agent in 0..agents {
            if agent % AGENTS_IN_GROUP == 0 {
                pane.apply(Event::Prompt { id: agent.to_string(), text: "tidy the parser".into(), typed: true });
            }
            pane.agents += 1;
            let facts = AgentFacts {
                kind: Some("Explore".into()),
                description: Some("find uses".into()),
                routed_from: Some("claude-fable-5-2".into()),
                ..AgentFacts::default()
            };
            pane.apply(Event::Agent { id: pane.latest(), facts });
            (pane.replies[1], pane.is_running) = (0, true);
            pane.reply();
            pane.turn_over();
        }
        pane
    }

    fn latest(&self) -> String {
        format!("a{}", self.agents)
    }

    fn apply(&mut self, event: Event) {
        self.now += 1000;
        assert!(self.session.apply(&event.at(self.now)));
    }

    fn reply(&mut self) {
        self.replies = self.replies.map(|count| count + 1);
        let (id, agent) = (format!("m{}", self.replies[0]), Some(self.latest()));
        let context = Some(REPLY.context());
        self.apply(Event::Reply(Reply { id, agent, model: MODEL.into(), usage: REPLY, context, ..Reply::default() }));
    }

    /// Ends the latest agent or resumes it, so that the number of agents stays.
    fn turn_over(&mut self) {
        let id = self.latest();
        self.is_running = !self.is_running;
        self.apply(if self.is_running { Event::AgentRan { id } } else { Event::AgentEnded { id, failed: false } });
    }

    fn draw(&mut self) -> Duration {
        let scene = Scene {
            months_saving: None,
            session: Some(&self.session),
            card: Some(&Card::default()),
            activities: &Activities::new(),
            limits: &Limits::default(),
            points: &CountedPoints::default(),
            settings: &Settings::default(),
            faults: &[],
            focus: &Focus::Here,
            colour: true,
            lang: Lang::En,
            now: self.now,
        };
        let began = Instant::now();
        self.ui.draw(&mut self.buffer, &scene);
        began.elapsed()
    }

    fn check(&self) {
        let replies = self.replies[usize::from(self.ui.tab == Tab::Agents)];
        let tokens = crate::rig::shown(replies * REPLY.new_tokens());
        let text: String = self.buffer.content.iter().map(|cell| cell.symbol()).collect();
        assert!(text.contains(&tokens), "no {tokens} in {text}");
    }
}
