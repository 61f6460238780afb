//! The rows of `pw report --json` by period, conversation, project, repository, model or type of agent.

use std::collections::HashMap;

use serde::Serialize;

use super::report::{RowFiguresJson, instant};
use super::rounded;
use crate::model::report::calendar::Period;
use crate::model::report::{Grouping, Row, Subject};

#[derive(Serialize)]
pub struct RowJson<'a> {
    #[serde(flatten)]
    subject: SubjectJson<'a>,
    /// The row's own, or else the one that `--project` named.
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<&'a str>,
    #[serde(flatten)]
    figures: RowFiguresJson<'a>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum SubjectJson<'a> {
    Day {
        date: String,
    },
    Week {
        week: String,
    },
    Month {
        month: String,
    },
    Session {
        session_id: &'a str,
        project_path: &'a str,
        first_activity: Option<String>,
        last_activity: Option<String>,
        title: Option<&'a str>,
        points: Option<f64>,
    },
    Project {
        sessions: usize,
        first_activity: Option<String>,
        last_activity: Option<String>,
    },
    Repo {
        repo: &'a str,
        folders: usize,
        sessions: usize,
        first_activity: Option<String>,
        last_activity: Option<String>,
    },
    Model {
        model: &'a str,
    },
    Agents {
        agent_type: Option<&'a str>,
        runs: Option<usize>,
        median_duration_seconds: Option<f64>,
    },
}

pub fn period_of(grouping: Grouping) -> Period {
    match grouping {
        Grouping::Period(period) | Grouping::PeriodAndFolder(period) => period,
        _ => Period::Day,
    }
}

/// `titles` are by session id.
pub fn row<'a>(
    row: &'a Row<'a>,
    grouping: Grouping,
    asked_project: Option<&'a str>,
    titles: &'a HashMap<String, String>,
) -> RowJson<'a> {
    let (first_activity, last_activity, sessions) = (instant(row.first), instant(row.last), row.sessions);
    let subject = match &row.subject {
        Subject::Period { start, .. } => match period_of(grouping) {
            period @ Period::Day => SubjectJson::Day { date: period.name(*start) },
            period @ Period::Week(_) => SubjectJson::Week { week: period.name(*start) },
            period @ Period::Month => SubjectJson::Month { month: period.name(*start) },
        },
        Subject::Session(id) => SubjectJson::Session {
            session_id: id,
            project_path: row.folder,
            first_activity,
            last_activity,
            title: titles.get(*id).map(String::as_str),
            points: row.points.map(rounded),
        },
        Subject::Project(_) => SubjectJson::Project { sessions, first_activity, last_activity },
        Subject::Repo(repo) => {
            SubjectJson::Repo { repo, folders: row.projects, sessions, first_activity, last_activity }
        }
        Subject::Model(model) => SubjectJson::Model { model },
        Subject::MainThreads => {
            SubjectJson::Agents { agent_type: Some("(main)"), runs: None, median_duration_seconds: None }
        }
        Subject::Agents(agent_type) => SubjectJson::Agents {
            agent_type: *agent_type,
            runs: Some(row.runs),
            median_duration_seconds: row.median_duration.map(|millis| millis as f64 / 1000.0),
        },
    };
    let own_project = match row.subject {
        Subject::Period { folder, .. } => folder,
        Subject::Session(_) => Some(row.project),
        Subject::Project(path) => Some(path),
        _ => None,
    };
    RowJson { subject, project: own_project.or(asked_project), figures: (&row.tally).into() }
}
