//! `pw report`

use anyhow::Result;

use crate::store::context::Context;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _args: Args) -> Result<()> {
    super::print(&context.paths.claude.display().to_string())
}
