//! A reply's `usage`, straight from its line. Unlike the rest of the line, a count must have the right shape.

use super::skim::{Skim, Skimmer};
use crate::claude::usage::ApiUsage;

impl<'a> Skim<'a> for ApiUsage {
    fn skim(&mut self, json: &mut Skimmer<'a>) -> Option<()> {
        pass(self, json, false)
    }
}

fn pass(usage: &mut ApiUsage, json: &mut Skimmer, is_iteration: bool) -> Option<()> {
    json.expect(b'{')?.object(|json, key| match key {
        b"input_tokens" => count(&mut usage.input_tokens, json),
        b"output_tokens" => count(&mut usage.output_tokens, json),
        b"cache_creation_input_tokens" => count(&mut usage.cache_creation_input_tokens, json),
        b"cache_read_input_tokens" => count(&mut usage.cache_read_input_tokens, json),
        b"cache_creation" => count_inside(&mut usage.ephemeral_1h_input_tokens, b"ephemeral_1h_input_tokens", json),
        b"server_tool_use" => count_inside(
            &mut usage.server_tool_use.insert(Default::default()).web_search_requests,
            b"web_search_requests",
            json,
        ),
        // It only shares out the output, so one of the wrong shape costs no reply.
        b"output_tokens_details" => json.object(|json, key| {
            let count = json.value()?;
            if key == b"thinking_tokens" && count.raw() != b"0" {
                usage.thinking_tokens = count.parse().unwrap_or_default();
            }
            Some(())
        }),
        b"speed" => json.value().map(|speed| usage.speed = speed.is("fast").then_some("fast".into())),
        b"inference_geo" => json.value().map(|place| usage.inference_geo = place.is("us").then_some("us".into())),
        b"type" => json.value().map(|kind| usage.kind = kind.text().map(String::from)),
        b"model" => json.value().map(|model| usage.model = model.text().map(String::from)),
        b"iterations" if !is_iteration => json.list(|json| {
            let mut iteration = ApiUsage::default();
            pass(&mut iteration, json, true).map(|()| usage.iterations.get_or_insert_default().push(iteration))
        }),
        _ => json.value().map(drop),
    })
}

#[inline]
fn count(count: &mut Option<u64>, json: &mut Skimmer) -> Option<()> {
    *count = json.small_number();
    if count.is_some() {
        return Some(());
    }
    let digits = json.value()?.raw();
    let add = |sum: u64, digit: &u8| sum.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?.into());
    *count = digits.iter().try_fold(0, add);
    json.is_misshapen |= count.is_none();
    Some(())
}

fn count_inside(wanted: &mut Option<u64>, name: &[u8], json: &mut Skimmer) -> Option<()> {
    json.object(|json, key| if key == name { count(wanted, json) } else { json.value().map(drop) })
}
