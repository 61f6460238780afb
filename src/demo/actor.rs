//! Playing a story in a pane, in step with the bridge, while hearing its orders and the user's keys.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Error, Result, bail};
use serde_json::Value;
use signal_hook::consts::SIGWINCH;
use signal_hook::iterator::Signals;

use super::Role;
use super::host::Host;
use super::link::Link;
use super::screen::{Screen, Voice};
use super::stage::Stage;
use super::story::{self, Beat, Cue};
use super::thread::Reply;
use crate::model::{Millis, SECOND};
use crate::os::system;
use crate::store::context::Context;
use crate::tmux;

/// How often running agents make a request: now, and in the session's past.
const PULSE: Millis = 500;
const PULSE_IN_THE_PAST: Millis = 20 * SECOND;
const MOST_PULSES_TO_WAIT: usize = 30;
const KEYSTROKE: Millis = 20;
const CTRL_C: u8 = 3;

enum Input {
    /// `None` once the bridge is gone.
    Order(Option<Value>),
    /// `None` once the terminal is gone.
    Key(Option<u8>),
    Resized,
}

/// Why a story is over, since it stays on the screen after its last beat.
enum Exit {
    Left,
    Failed(Error),
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

struct Actor<'s> {
    stage: &'s Stage,
    speed: f64,
    host: Host,
    screen: Screen,
    inputs: Receiver<Input>,
    is_asking: bool,
    /// The pane in which a command of pw's is being shown.
    shown: Option<String>,
}

/// Plays a role until the user leaves, and then ends the demo.
pub fn act(context: &Context, role: Role, speed: f64) -> Result<()> {
    let stage = Stage::from_env()?;
    if let Err(error) = perform(context, &stage, role, speed) {
        fs::write(stage.faults(), format!("{error:#}"))?;
    }
    stage.tmux().detach_all()
}

fn perform(context: &Context, stage: &Stage, role: Role, speed: f64) -> Result<()> {
    let story = story::of(role, &stage.tmux().prefix()?.replace("C-", "Ctrl-"));
    let (screen, (sender, inputs)) = (Screen::take(role.project())?, mpsc::channel());
    listen(&sender)?;
    let session = format!("demo-{}", role.project());
    let link = Link::start(&session, move |order| _ = sender.send(Input::Order(order)))?;
    let past = story.past.iter().map(|(seconds, _)| millis(*seconds)).sum();
    let mut host = Host::new(link, &context.paths, &stage.home.join(role.project()), &session, past)?;
    if role == Role::Lead {
        host.subscribe(&context.paths)?;
    }
    host.hello()?;
    let mut actor = Actor { stage, speed, host, screen, inputs, is_asking: false, shown: None };
    match actor.play(story.past.into_iter().chain(story.present)) {
        Err(Exit::Failed(error)) => bail!(error),
        Ok(()) | Err(Exit::Left) => Ok(()),
    }
}

fn listen(sender: &Sender<Input>) -> Result<()> {
    let (mut resizes, on_resize, on_key) = (Signals::new([SIGWINCH])?, sender.clone(), sender.clone());
    thread::spawn(move || resizes.forever().try_for_each(|_| on_resize.send(Input::Resized)));
    thread::spawn(move || {
        let keys = io::stdin().lock().bytes().map_while(Result::ok);
        keys.map(Some).chain([None]).try_for_each(|key| on_key.send(Input::Key(key)))
    });
    Ok(())
}

fn millis(seconds: f64) -> Millis {
    (seconds * SECOND as f64) as Millis
}

impl Actor<'_> {
    fn play(&mut self, beats: impl Iterator<Item = Beat>) -> Result<(), Exit> {
        for (seconds, cue) in beats {
            self.wait_while(|actor| !actor.host.link.is_heard())?;
            self.take(cue)?;
            self.work(millis(seconds))?;
            if self.host.is_full() {
                self.screen.add(Voice::Note, &say!("Compactando la conversación…", "Compacting the conversation…"));
                self.work(2 * SECOND)?;
                self.host.compact("auto", &Value::Null)?;
            }
        }
        self.wait_while(|_| true)
    }

    fn take(&mut self, cue: Cue) -> Result<(), Exit> {
        match cue {
            Cue::Caption(text) => self.screen.caption = text,
            Cue::Prompt(text) => {
                self.type_in(&text)?;
                self.host.prompt(&text)?;
            }
            Cue::Slash(words) => {
                self.type_in(&format!("/pw {words}"))?;
                self.host.command("pw", &words)?;
            }
            Cue::AwaitBreak => {
                // In real time at any speed, since it is the bridge that is waited for. The user may have skipped it.
                for _ in 0..MOST_PULSES_TO_WAIT {
                    if !self.host.is_compacted() {
                        self.pause((PULSE as f64 * self.speed) as Millis)?;
                    }
                }
            }
            Cue::Tool(call, tokens) => {
                self.screen.add(Voice::Tool, call);
                self.host.reply(Reply::Call(call, tokens))?;
            }
            Cue::Plan(done) => self.host.plan(&story::plan(), done)?,
            Cue::Spawn(assignment) => {
                let voice = if assignment.parent.is_some() { Voice::Note } else { Voice::Tool };
                self.screen.add(voice, &format!("{}({})", assignment.kind, assignment.task));
                self.host.spawn(assignment)?;
            }
            Cue::Finish(id, answer) => self.host.finish(id, &answer)?,
            Cue::AwaitStop(id) => {
                // In real time at any speed, since it is the bridge that is waited for. The user may have lifted the cap.
                for _ in 0..MOST_PULSES_TO_WAIT {
                    if self.host.is_running(id) {
                        self.pause((PULSE as f64 * self.speed) as Millis)?;
                        self.host.let_agents_work()?;
                    }
                }
                self.host.finish(id, &say!("No gana nada.", "It gains nothing."))?;
            }
            Cue::Answer(text) => {
                self.screen.add(Voice::Claude, &text);
                self.host.reply(Reply::Answer(&text))?;
                self.host.end_turn(None, "answer")?;
            }
            Cue::Press(keys) => self.stage.tmux().press_in_side_pane(&tmux::own_pane().unwrap_or_default(), keys)?,
            Cue::Show(words) => {
                self.screen.add(Voice::User, &format!("! pw {}", words.join(" ")));
                let argv = [vec![system::own_program().to_string_lossy().into_owned()], words].concat();
                let own = tmux::own_pane().unwrap_or_default();
                // tmux tells a pane of its new size late, and a change that was drawn meanwhile would be torn.
                self.screen.draw()?;
                self.shown = self.stage.tmux().show_above(&own, self.screen.rows_of_caption(), &argv);
            }
            Cue::Scroll => self.shown.iter().for_each(|pane| self.stage.tmux().scroll_to_end(pane)),
            Cue::Hide => self.shown.take().iter().for_each(|pane| self.stage.tmux().hide(pane)),
            Cue::Ask(question) => {
                self.screen.add(Voice::Question, &question);
                self.host.set_state("waiting")?;
                self.is_asking = true;
                self.wait_while(|actor| actor.is_asking)?;
                self.host.set_state("busy")?;
            }
            Cue::Enter(role) => self.stage.tmux().open_window(role.project(), &role.argv(self.speed))?,
        }
        Ok(())
    }

    fn type_in(&mut self, text: &str) -> Result<(), Exit> {
        if self.host.behind == 0 {
            for (typed, _) in text.char_indices() {
                self.screen.typed = text[..typed].to_owned();
                self.pause(KEYSTROKE)?;
            }
        }
        self.screen.typed.clear();
        self.screen.add(Voice::User, text);
        Ok(())
    }

    /// Lets time pass, with the agents at work. In the past it takes none.
    fn work(&mut self, mut left: Millis) -> Result<(), Exit> {
        while left > 0 {
            let is_past = self.host.behind > 0;
            let spell = left.min(if is_past { PULSE_IN_THE_PAST } else { PULSE });
            if is_past {
                self.host.behind = (self.host.behind - spell).max(0);
            } else {
                self.pause(spell)?;
            }
            self.host.let_agents_work()?;
            left -= spell;
        }
        Ok(())
    }

    fn pause(&mut self, length: Millis) -> Result<(), Exit> {
        let end = Instant::now() + Duration::from_millis(length as u64).div_f64(self.speed);
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            self.attend(left)?;
        }
        Ok(())
    }

    fn wait_while(&mut self, is_true: impl Fn(&Self) -> bool) -> Result<(), Exit> {
        while is_true(self) {
            self.attend(Duration::MAX)?;
        }
        Ok(())
    }

    /// Draws the screen, and takes the next input if one comes in time.
    fn attend(&mut self, patience: Duration) -> Result<(), Exit> {
        self.screen.draw().map_err(|_| Exit::Left)?;
        match self.inputs.recv_timeout(patience) {
            Ok(Input::Order(Some(order))) => {
                // The temporary home's long name says nothing.
                let told = self.host.obey(&order)?.map(|text| text.replace(&*self.stage.home.to_string_lossy(), "~"));
                told.iter().flat_map(|text| text.lines()).for_each(|line| self.screen.add(Voice::Note, line));
            }
            Ok(Input::Order(None)) => Err(Error::msg(say!("pw bridge ha terminado", "pw bridge has ended")))?,
            Ok(Input::Key(None | Some(b'q' | b'Q' | CTRL_C))) => return Err(Exit::Left),
            Ok(Input::Key(Some(b'\r'))) => self.is_asking = false,
            Ok(Input::Key(_) | Input::Resized) | Err(_) => {}
        }
        Ok(())
    }
}
