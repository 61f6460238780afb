//! What passes between the bridge's decisions and its runtime.

use std::path::PathBuf;

use super::presence::worker::TmuxNews;
use crate::claude::registry;
use crate::claude::wire::{Answer, Envelope, Fact, Order};
use crate::model::Millis;
use crate::model::budget::day::{DayCost, Quarters};
use crate::model::conversation::event::{Compacted, Record};
use crate::model::conversation::session::Session;
use crate::model::limits::counted::CountedPoints;
use crate::model::limits::{Limits, Reading};
use crate::model::live::machine::Machine;
use crate::model::live::slash::Request;
use crate::model::saving::tools::{Placement, ShortSkill, ToolFit};
use crate::store::context::Context;
use crate::store::live::InboxMessage;

/// What a decision may read. It changes only through effects, so a decision does not see its own.
pub struct Snapshot<'a> {
    pub now: Millis,
    pub context: &'a Context,
    pub limits: &'a Limits,
    pub points: &'a CountedPoints,
    pub machine: &'a Machine,
    pub day: &'a DayCost,
    /// The conversation that Claude Code is in.
    pub current: Option<&'a Session>,
    pub has_transcript: bool,
    /// Left by `/clear` or a resume, and kept while their agents run.
    pub earlier: Vec<&'a Session>,
}

impl<'a> Snapshot<'a> {
    pub fn session(&self, id: &str) -> Option<&'a Session> {
        self.current.iter().chain(&self.earlier).copied().find(|session| session.id == id)
    }
}

/// Something that has happened.
pub enum Input {
    /// A line from the plugin, with its fact or what is wrong with it.
    Fact(Envelope, Box<Result<Fact, String>>),
    /// Claude Code's own record of a session that has no plugin.
    Registry(registry::Entry),
    Inbox(InboxMessage),
    Tmux(TmuxNews),
    SettingsFileTouched,
    /// The current conversation's transcripts have brought news.
    Worked,
    /// The message with which the current conversation goes on after a compaction.
    SummaryRead {
        at: Millis,
        message: String,
    },
    /// The bridge is about to end, so nothing can wait for a timer.
    LastChance,
    /// This many lines of the transcripts could not be read.
    LinesSkipped(usize),
    /// An effect failed, or did something that the user must know of.
    Trouble(String),
    /// Run the timers that are due.
    Time,
    /// Bring the card and the plugin's orders up to date. It follows each batch of other inputs.
    Refresh,

    // Each of the rest answers the effect that names it.
    JournalRead,
    /// A twin is another process with the same conversation open.
    PastRead {
        has_twin: bool,
    },
    TwinLookedFor {
        has_twin: bool,
    },
    SettingsChanged,
    CommandDone {
        seq: u64,
        outcome: Result<String, String>,
    },
    WeekMoved {
        percent: f64,
    },
    /// The text of `/usage`.
    Usage(Result<String, String>),
    SampleUnsettled,
    DayCounted,
    ToolsFitted {
        seq: u64,
        fit: ToolFit,
    },
}

/// Something to be done. Effects are carried out in order, and those of an answer come before the next one.
#[derive(Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "most effects are records, and each is carried out at once")]
pub enum Effect {
    Order(Order),
    /// Tell the plugin that a fact is on record, once it is.
    Acknowledge(u64),
    /// Answer a question that the plugin waits on.
    Answer(u64, Answer),
    /// Send the orders so far, ahead of slow work.
    Flush,

    /// Make this the current conversation. Answered by `JournalRead`.
    SwitchTo {
        id: String,
        transcript: Option<PathBuf>,
    },
    /// Read all of the current conversation's transcripts. Answered by `PastRead`.
    ReadPast,
    /// Read what the transcripts have gained.
    CatchUp,
    Record {
        session: String,
        record: Record,
    },
    /// Save a summary in the project, and record its compaction with the file's path.
    SaveSummary {
        session: String,
        at: Millis,
        compacted: Compacted,
        text: String,
    },
    WriteHistories,
    /// Let go of an earlier conversation, and put it in the ledger.
    Forget(String),
    /// Answered by `TwinLookedFor`.
    LookForTwin,
    /// Find the tools that a conversation has begun with, or choose those of a new one. Answered by `ToolsFitted`.
    FitTools {
        seq: u64,
        session: String,
        begun_at: Option<Millis>,
        last_reply: Option<String>,
        placement: Placement,
    },
    NoteShortSkills {
        session: String,
        begun_at: Millis,
        skills: Vec<ShortSkill>,
    },

    /// Answered by `SettingsChanged`, if they have.
    ReloadSettings,
    /// Answered by `CommandDone`.
    RunCommand {
        seq: u64,
        request: Request,
        columns: Option<usize>,
    },
    /// Write the current conversation's note, and order a fresh start with it.
    StartFresh,
    /// Add dated readings to the account's. Answered by `WeekMoved` if the week has a new figure.
    ShareLimits(Vec<(Millis, Reading)>),
    /// Have the week's points counted, in the background.
    CountPoints,
    /// Forget every model's own week but these.
    KeepModelWeeks(Vec<Reading>),
    /// Put what a conversation has used lately into the account's day.
    ShareDayCost {
        session: String,
        own: Quarters,
    },
    /// Have the account's transcripts counted into its day, in the background. Answered by `DayCounted`.
    CountDay,
    /// Run `/usage`, unless another session just has. Answered by `Usage`.
    AskUsage,
    /// Sample the machine and clear up after dead sessions, unless another bridge just has.
    ClaimSample,
    /// A first look at the processor gives no figure, and is answered by `SampleUnsettled`.
    Sample,

    /// Show what a new user has yet to see: the first lines of `pw attach`, and where sessions compact.
    Introduce,
    /// Write the card and show the band.
    Publish,
    FindPane,
    /// Wire the tmux server again at once.
    Attach,
    /// The user typed a prompt here.
    MarkUsed(Millis),
    /// Answered by `TmuxNews::OutOfSight` if nobody is looking.
    CheckSight,
    /// Hand a text to `notify_command`, and show it in tmux.
    Notify(Audience, String),
    /// The same, unless another session of the account has given the notice with this key today.
    NotifyOnceToday {
        key: String,
        audience: Audience,
        text: String,
    },
    /// Hand a text to `notify_command`, unless another session has told it of this change.
    AnnounceEconomy {
        is_on: bool,
        text: String,
    },
    Log(String),

    /// Claude Code ended at this time: close the record and leave tmux.
    Close(Millis),
    /// Leave tmux and the state folder, and never write again.
    StandDown,
}

/// Which tmux servers show a notice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Audience {
    None,
    ThisSession,
}

/// Why a bridge is about to end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shutdown {
    /// The plugin was unloaded, and Claude Code goes on.
    PluginUnloaded,
    /// Claude Code is ending. `has_quit` if the user asked it to.
    HostEnded { has_quit: bool },
    /// pw is being uninstalled.
    StoodDown,
}
