//! A reply's `usage`, straight from its line. Unlike the rest of the line, a count must have the right shape.

use super::skim::{Skim, Skimmer, take_members};
use crate::claude::usage::ApiUsage;

impl<'a> Skim<'a> for ApiUsage {
    fn skim(&mut self, json: &mut Skimmer<'a>) -> Option<()> {
        pass(self, json, false)
    }
}

fn pass(usage: &mut ApiUsage, json: &mut Skimmer, is_iteration: bool) -> Option<()> {
    json.expect(b'{')?;
    take_members!(json,
        usually {
            b"input_tokens" => count(&mut usage.input_tokens, json),
            b"cache_creation_input_tokens" => count(&mut usage.cache_creation_input_tokens, json),
            b"cache_read_input_tokens" => count(&mut usage.cache_read_input_tokens, json),
            b"output_tokens" => count(&mut usage.output_tokens, json),
            b"output_tokens_details" => thinking(&mut usage.thinking_tokens, json),
            b"server_tool_use" => searches(&mut usage.server_tool_use.insert(Default::default()).web_search_requests, json),
            b"service_tier" => json.pass_over(),
            b"cache_creation" => writes_for_an_hour(&mut usage.ephemeral_1h_input_tokens, json),
            b"inference_geo" => json.value().map(|place| usage.inference_geo = place.is("us").then_some("us".into())),
            b"iterations" => if is_iteration { json.pass_over() } else { iterations(usage, json) },
            b"speed" => json.value().map(|speed| usage.speed = speed.is("fast").then_some("fast".into())),
        }
        rarely {
            b"type" => json.value().map(|kind| usage.kind = kind.text().map(String::from)),
            b"model" => json.value().map(|model| usage.model = model.text().map(String::from)),
        }
    )
}

fn iterations(usage: &mut ApiUsage, json: &mut Skimmer) -> Option<()> {
    json.list(|json| {
        let mut iteration = ApiUsage::default();
        pass(&mut iteration, json, true).map(|()| usage.iterations.get_or_insert_default().push(iteration))
    })
}

/// It only shares out the output, so one of the wrong shape costs no reply.
fn thinking(tokens: &mut u32, json: &mut Skimmer) -> Option<()> {
    let mut take = |json: &mut Skimmer| {
        let told = json.value()?;
        if told.raw() != b"0" {
            *tokens = told.parse().unwrap_or_default();
        }
        Some(())
    };
    take_members!(json, usually { b"thinking_tokens" => take(json), } rarely {})
}

fn searches(requests: &mut Option<u64>, json: &mut Skimmer) -> Option<()> {
    take_members!(json,
        usually {
            b"web_search_requests" => count(requests, json),
            b"web_fetch_requests" => json.pass_over(),
        }
        rarely {}
    )
}

fn writes_for_an_hour(tokens: &mut Option<u64>, json: &mut Skimmer) -> Option<()> {
    take_members!(json,
        usually {
            b"ephemeral_1h_input_tokens" => count(tokens, json),
            b"ephemeral_5m_input_tokens" => json.pass_over(),
        }
        rarely {}
    )
}

#[inline(always)]
fn count(count: &mut Option<u64>, json: &mut Skimmer) -> Option<()> {
    *count = json.small_number();
    if count.is_some() { Some(()) } else { any_count(count, json) }
}

#[cold]
fn any_count(count: &mut Option<u64>, json: &mut Skimmer) -> Option<()> {
    let digits = json.value()?.raw();
    let add = |sum: u64, digit: &u8| sum.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?.into());
    *count = digits.iter().try_fold(0, add);
    json.is_misshapen |= count.is_none();
    Some(())
}
