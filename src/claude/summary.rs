//! A compaction's summary, from what the model wrote to clean Markdown.

/// Leaves out the model's analysis, the tags around the summary and anything that a terminal would obey.
pub fn clean(raw: &str) -> String {
    // On Team accounts the plugin gets the summary only inside the message with which the conversation goes on.
    let raw = if raw.starts_with("This session is being continued") { within_message(raw) } else { raw }.trim_start();
    // The analysis may speak of `<summary>`, and the summary of any tag.
    let analysed = raw.strip_prefix("<analysis>").and_then(|rest| rest.split_once("</analysis>"));
    let rest = analysed.map_or(raw, |(_, rest)| rest);
    let inside = match rest.split_once("<summary>") {
        Some((before, inside)) if !before.contains("<details") => {
            inside.rsplit_once("</summary>").map_or(inside, |(inside, _)| inside)
        }
        _ => rest,
    };
    inside.trim().chars().filter(|&c| !c.is_control() || c == '\n' || c == '\t').chain(['\n']).collect()
}

/// The summary in the message with which a conversation goes on, without what Claude Code puts around it.
pub fn within_message(message: &str) -> &str {
    let rest = message.split_once("\nSummary:\n").map_or(message, |(_, rest)| rest);
    let closings =
        ["\n\nIf you need specific details from before compaction", "\nContinue the conversation from where"];
    closings.iter().find_map(|closing| rest.rsplit_once(closing)).map_or(rest, |(summary, _)| summary)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_summary_is_left() {
        let raw =
            "<analysis>I will write a <summary></analysis>\r\n<summary>\r\n# A\r\n<summary>b</summary>\x1b\n</summary>";
        assert_eq!(clean(raw), "# A\n<summary>b</summary>\n");
        assert_eq!(clean("<summary>cut short"), "cut short\n");
        assert_eq!(clean("no tags"), "no tags\n");
    }
}
