//! What a model's id says, under any spelling: which model it is, and how it was asked for.

const FAMILIES: [&str; 5] = ["fable", "mythos", "opus", "sonnet", "haiku"];
/// What gateways add to an id to choose thinking, an effort or a window. None of it changes a token's price.
const SAME_PRICE: [&str; 12] = [
    "thinking",
    "think",
    "nothinking",
    "reasoning",
    "minimal",
    "low",
    "medium",
    "high",
    "xhigh",
    "max",
    "preview",
    "beta",
];

/// Where Amazon Bedrock was told to run a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    Anywhere,
    /// Such as `us` or `eu`.
    Named,
    GovCloud,
}

/// `opus-4-6` for `claude-opus-4-6-20260205[1m]`, `us.anthropic.claude-opus-4-6-v1:0` or `claude-opus-4-6@20260205`.
/// An id that is not Claude's only loses its case.
pub fn short_name(model: &str) -> String {
    let lower = model.trim().to_lowercase();
    let named = lower.rsplit_once("claude-").map_or(lower.as_str(), |(_, name)| name);
    let mut parts: Vec<&str> =
        named.split(['[', '@', ':']).next().unwrap_or_default().split(['-', '.', ' ', '_']).collect();
    let Some(family) = parts.iter().copied().find(|part| FAMILIES.contains(part)) else {
        return lower;
    };
    // A date with dashes: `2025-09-29`.
    if let Some(year) = parts.windows(3).position(|date| has_digits(date, [4, 2, 2])) {
        parts.drain(year..year + 3);
    }
    let is_release =
        |part: &str| part == "latest" || has_digits(&[part], [8]) || part.strip_prefix('v').is_some_and(is_number);
    // Older ids put the version first: `3-5-haiku`.
    parts.retain(|part| !FAMILIES.contains(part) && *part != "claude" && !is_release(part));
    parts.insert(0, family);
    let name = parts.join("-");
    name.strip_suffix("-0").unwrap_or(&name).to_owned()
}

/// The [`short_name`] of the model itself: `opus-4-6` for `claude-opus-4-6-thinking` or `claude-opus-4-6-fast`.
pub fn base_name(model: &str) -> String {
    let name = short_name(model);
    if !FAMILIES.iter().any(|family| name.starts_with(family)) {
        return name;
    }
    let is_size = |part: &str| part.strip_suffix(['k', 'm']).is_some_and(is_number);
    let is_option = |part: &str| part == "fast" || SAME_PRICE.contains(&part) || is_size(part);
    let base = name.split('-').filter(|part| !is_option(part)).collect::<Vec<_>>().join("-");
    base.strip_suffix("-0").unwrap_or(&base).to_owned()
}

/// Whether the id itself asks for fast mode.
pub fn is_fast(model: &str) -> bool {
    model.split(|character: char| !character.is_ascii_alphanumeric()).any(|part| part.eq_ignore_ascii_case("fast"))
}

pub fn region_of(model: &str) -> Region {
    let lower = model.trim().to_lowercase();
    let Some((before, _)) = lower.split_once("anthropic.claude") else { return Region::Anywhere };
    let prefix = before.strip_suffix('.').and_then(|path| path.rsplit(['/', ':']).next());
    match prefix {
        _ if before.contains("us-gov") => Region::GovCloud,
        Some("apac") => Region::Named,
        Some(country) if country.len() == 2 => Region::Named,
        _ => Region::Anywhere,
    }
}

/// The name by which a route would ask for this model.
pub fn family_of(model: &str) -> Option<&'static str> {
    let name = short_name(model).replace("mythos", "fable");
    FAMILIES.into_iter().find(|family| name.starts_with(family))
}

/// `[4, 6]` for `opus-4-6`, and `[5]` for `opus-5`. A later model's is greater.
pub fn version_of(base_name: &str) -> Vec<u32> {
    base_name.split('-').filter_map(|part| part.parse().ok()).collect()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn has_digits<const N: usize>(parts: &[&str], lengths: [usize; N]) -> bool {
    parts.iter().zip(lengths).all(|(part, length)| part.len() == length && is_number(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_id_finds_its_model() {
        for id in [
            "claude-opus-4-6",
            "claude-opus-4-6-20260205",
            "claude-opus-4-6-2026-02-05",
            "claude-opus-4-6[1m]",
            "claude-opus-4-6@20260205",
            "us.anthropic.claude-opus-4-6-20260205-v1:0",
            "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-6-v1",
            "anthropic/claude-opus-4.6",
            "anthropic/claude-4.6-opus:thinking",
            "claude_opus_4_6",
            "Claude Opus 4.6",
        ] {
            assert_eq!(short_name(id), "opus-4-6", "{id}");
        }
        assert_eq!(short_name("claude-3-5-haiku-20241022"), "haiku-3-5");
    }

    #[test]
    fn what_a_gateway_adds_to_an_id_is_no_other_model() {
        for added in ["thinking", "20260205-thinking", "thinking-32k", "high", "1m", "fast", "Fast-Thinking"] {
            assert_eq!(base_name(&format!("claude-opus-4-6-{added}")), "opus-4-6", "{added}");
        }
        assert_eq!(base_name("claude-sonnet-4-0-thinking"), "sonnet-4");
        assert_eq!(base_name("claude-opus-4-6-distilled"), "opus-4-6-distilled");
        assert_eq!(base_name("Kimi-K2-Thinking"), "kimi-k2-thinking");
    }
}
