//! `--branch` and `--pr`, which `pw report` and `pw advise` share.

use std::env;

use anyhow::{Context as _, Result};

use crate::model::books::archive::Archive;
use crate::model::report::known_branches::KnownBranches;
use crate::model::report::{Scope, last_part};
use crate::records::repos::Repo;
use crate::text::{excerpt, one_line};

/// Of a name in a message.
const LONGEST_NAME: usize = 80;

#[derive(clap::Args)]
pub struct BranchArgs {
    #[arg(long, value_name = say!("RAMA", "BRANCH"), allow_hyphen_values = true, help = say!(
        "Solo las peticiones hechas en esta rama de git; . es la actual de este repositorio",
        "Only the requests made on this git branch; . is this repository's current one"
    ))]
    branch: Option<String>,

    #[arg(long, value_name = "N", conflicts_with = "branch", help = say!(
        "Solo la rama de este pull request, en todas las conversaciones",
        "Only this pull request's branch, in every conversation"
    ))]
    pr: Option<String>,
}

pub enum WantedBranch {
    Named(String),
    /// The one that is checked out in the working folder.
    Current {
        name: String,
        repo: String,
    },
    OfPullRequest(u64),
}

impl BranchArgs {
    pub fn wanted(&self) -> Result<Option<WantedBranch>> {
        if let Some(typed) = &self.pr {
            return Ok(Some(WantedBranch::OfPullRequest(pull_request_number(typed)?)));
        }
        Ok(match self.branch.as_deref().map(str::trim) {
            None => None,
            Some(".") => Some(current()?),
            Some(name) => Some(WantedBranch::Named(name.strip_prefix("refs/heads/").unwrap_or(name).to_owned())),
        })
    }
}

/// From `12`, `#12` or the pull request's address.
fn pull_request_number(typed: &str) -> Result<u64> {
    let number = match typed.trim().split_once("/pull/") {
        Some((_, end)) => end.split(['/', '#', '?']).next().unwrap_or_default(),
        None => typed.trim().trim_start_matches('#'),
    };
    number.parse().ok().with_context(|| {
        let typed = excerpt(typed, LONGEST_NAME);
        say!(
            "--pr: «{typed}» no es el número de un pull request, como 12",
            "--pr: \"{typed}\" is not the number of a pull request, such as 12"
        )
    })
}

fn current() -> Result<WantedBranch> {
    let repo = Repo::around(&env::current_dir()?).with_context(|| {
        say!(
            "--branch .: esta carpeta no está en un repositorio de git; indica el nombre de la rama",
            "--branch .: this folder is not in a git repository; give the branch's name"
        )
    })?;
    let name = repo.current_branch().with_context(|| {
        say!(
            "--branch .: aquí git no está en ninguna rama que pw pueda leer; indica su nombre",
            "--branch .: git is on no branch here that pw can read; give the branch's name"
        )
    })?;
    Ok(WantedBranch::Current { name, repo: repo.root.display().to_string() })
}

/// What the user should know of a choice of branch.
pub enum Remark {
    /// So nothing is selected.
    NoRecord(String),
    SeveralRepos(String),
}

impl WantedBranch {
    /// Narrows a scope to it. The archive must hold all times, as a pull request may have been linked at any.
    pub fn narrow(&self, scope: &mut Scope, archive: &dyn Archive) -> Option<Remark> {
        let selection = scope.select(archive);
        let known = KnownBranches::of(&selection);
        let mut chosen = match self {
            Self::Named(name) | Self::Current { name, .. } => known.named(name),
            Self::OfPullRequest(number) => known.of_pull_request(*number),
        };
        if let Self::Current { repo, name } = self {
            chosen.retain(|known, branches| known == repo && branches.contains(name));
        }
        let is_on_record = !chosen.is_empty();
        chosen.retain(|repo, _| selection.has_repo(repo));
        let repos: Vec<String> = chosen.keys().map(|repo| one_line(last_part(repo))).collect();
        scope.branches = Some(chosen);
        match self {
            _ if !is_on_record => Some(Remark::NoRecord(self.no_record())),
            Self::OfPullRequest(number) if repos.len() > 1 => Some(Remark::SeveralRepos(say!(
                "hay un pull request {number} en varios repositorios, y cuentan todos: {}. --repo elige uno",
                "several repositories have a pull request {number}, and all are counted: {}. --repo picks one",
                repos.join(", ")
            ))),
            _ => None,
        }
    }

    fn no_record(&self) -> String {
        match self {
            Self::Named(name) | Self::Current { name, .. } => say!(
                "No consta ninguna petición en la rama «{}». `pw report rama` lista las que constan.",
                "No request is on record for the branch \"{}\". `pw report branch` lists those that have any.",
                excerpt(name, LONGEST_NAME)
            ),
            Self::OfPullRequest(number) => say!(
                "No consta el pull request {number}: pw solo conoce los que Claude Code enlazó a una conversación. Prueba con --branch.",
                "Pull request {number} is not on record: pw knows only those that Claude Code linked to a conversation. Try --branch."
            ),
        }
    }

    /// The flags that choose the same from any folder and at any later time. `has_repo` is whether `--repo` is given.
    pub fn flags(&self, has_repo: bool) -> Vec<(&'static str, String)> {
        match self {
            Self::Current { name, repo } if !has_repo => vec![("--repo", repo.clone()), ("--branch", name.clone())],
            Self::Named(name) | Self::Current { name, .. } => vec![("--branch", name.clone())],
            Self::OfPullRequest(number) => vec![("--pr", number.to_string())],
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Named(name) => say!("rama {name}", "branch {name}"),
            Self::Current { name, repo } => say!("rama {name} de {}", "branch {name} of {}", last_part(repo)),
            Self::OfPullRequest(number) => format!("pull request #{number}"),
        }
    }
}
