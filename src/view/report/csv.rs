//! Records as CSV, in which no cell is a formula.

use serde_json::Value;

use crate::text::one_line;

pub fn csv(records: Vec<Vec<Value>>) -> csv::Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    records.into_iter().try_for_each(|record| writer.write_record(record.into_iter().map(cell)))?;
    writer.flush()?;
    Ok(String::from_utf8_lossy(writer.get_ref()).into_owned())
}

fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => inert(&text),
        // JSON would write a small cost as 1e-7.
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

/// Puts an apostrophe before what would start a formula. A spreadsheet in a Spanish locale starts a cell at `;` too.
fn inert(text: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    one_line(text).split_inclusive(';').map(guard).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_starts_a_formula() {
        let cells = ["=1+1", "\t+1", "\r-x", " @a", "a;=b", "/a-b=c"].map(inert);
        assert_eq!(cells, ["'=1+1", "'+1", "'-x", "'@a", "a;'=b", "/a-b=c"]);
    }

    #[test]
    fn a_small_cost_has_no_exponent() {
        assert_eq!(cell(1e-7.into()), "0.0000001");
    }
}
