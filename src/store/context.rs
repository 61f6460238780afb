//! What every command starts from: the paths, the settings and the language.

use std::env;

use anyhow::Result;

use super::paths::Paths;
use super::settings::{self, Loaded};
use crate::model::settings::Settings;
use crate::text::{self, Lang};

#[derive(Clone, Debug)]
pub struct Context {
    pub paths: Paths,
    pub settings: Settings,
    /// What is wrong with the settings file, if anything.
    pub faults: Vec<String>,
    pub lang: Lang,
}

impl Context {
    pub fn from_env() -> Result<Self> {
        let lang = language(None);
        lang.make_current();
        let mut context = Self { paths: Paths::from_env()?, settings: Settings::default(), faults: Vec::new(), lang };
        context.reload();
        Ok(context)
    }

    /// Reads the settings again, and says whether anything differs.
    pub fn reload(&mut self) -> bool {
        let Loaded { settings, faults } = settings::load(&self.paths);
        let changed = (&settings, &faults) != (&self.settings, &self.faults);
        let spoken = std::mem::replace(&mut self.lang, language(settings.language));
        self.lang.make_current();
        text::draw_in_ascii(settings.ascii);
        (self.settings, self.faults) = (settings, faults);
        if spoken != self.lang && !self.faults.is_empty() {
            // The faults were worded before the file had named its language.
            self.faults = settings::load(&self.paths).faults;
        }
        changed
    }
}

fn language(setting: Option<Lang>) -> Lang {
    let named = |variable| env::var(variable).ok().filter(|value| !value.is_empty());
    let locale = || ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(named).and_then(|name| Lang::parse(&name));
    named("PW_LANG").and_then(|name| Lang::parse(&name)).or(setting).or_else(locale).unwrap_or(Lang::En)
}
