//! The three kinds of tool call that change the plan.

use serde_json::Value;

use super::kept;
use crate::model::conversation::event::{PlanChange, StepStatus};
use crate::text::fold;

/// The plugin's own tool.
pub const TOOL: &str = "mcp__pw__plan";
const MOST_STEPS: usize = 1000;

/// Whether a model with these tools can keep a plan without the plugin's.
pub fn has_own_list(tools: &[String]) -> bool {
    tools.iter().any(|tool| tool == "TodoWrite" || tool == "TaskCreate")
}

pub fn is_plan_tool(name: &str) -> bool {
    matches!(name, TOOL | "TodoWrite" | "TaskCreate" | "TaskUpdate")
}

/// What a call that succeeded did. `result` is its `toolUseResult`.
pub fn change(tool: &str, input: &Value, result: &Value) -> Option<PlanChange> {
    let id = |value: &Value| value.as_str().map(kept).or_else(|| Some(value.as_u64()?.to_string()));
    let title = input["subject"].as_str().map(kept);
    match tool {
        TOOL => from_own_tool(input).ok(),
        "TodoWrite" => list(input, "todos", "content").ok(),
        "TaskCreate" => {
            Some(PlanChange::Task { task: id(&result["task"]["id"])?, title, status: Some(StepStatus::Pending) })
        }
        "TaskUpdate" if result["success"] != false => {
            let task = id(&input["taskId"]).or_else(|| id(&result["taskId"]))?;
            Some(match input["status"].as_str() {
                Some("deleted") => PlanChange::Deleted { task },
                word => PlanChange::Task { task, title, status: word.and_then(status) },
            })
        }
        _ => None,
    }
}

/// The error is for the model, so it is always in English.
pub fn from_own_tool(input: &Value) -> Result<PlanChange, String> {
    list(input, "steps", "title").map_err(|fault| {
        format!(
            "The plan was not changed: {fault}. Send the whole list as \
             {{\"steps\": [{{\"title\": \"...\", \"status\": \"pending\" | \"in_progress\" | \"completed\"}}]}}."
        )
    })
}

fn list(input: &Value, key: &str, title_key: &str) -> Result<PlanChange, String> {
    let items = input[key].as_array().ok_or_else(|| format!("`{key}` must be an array"))?;
    if items.len() > MOST_STEPS {
        return Err(format!("it may have at most {MOST_STEPS} steps"));
    }
    let step = |(number, item): (usize, &Value)| {
        let title = item[title_key].as_str().map(kept).filter(|title| !title.is_empty());
        let title = title.ok_or_else(|| format!("step {number} has no `{title_key}`"))?;
        let status = item["status"].as_str().and_then(status);
        Ok((title, status.ok_or_else(|| format!("step {number} has no valid `status`"))?))
    };
    (1..).zip(items).map(step).collect::<Result<_, _>>().map(PlanChange::List)
}

fn status(word: &str) -> Option<StepStatus> {
    match fold(word).replace(['-', ' '], "_").as_str() {
        "pending" => Some(StepStatus::Pending),
        "in_progress" => Some(StepStatus::Running),
        "completed" => Some(StepStatus::Done),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_malformed_call_is_told_what_to_mend() {
        let fault = |input| from_own_tool(&input).unwrap_err();
        assert!(fault(json!({"steps": "a, b"})).contains("`steps` must be an array"));
        assert!(fault(json!({"steps": [{"title": " ", "status": "pending"}]})).contains("step 1 has no `title`"));
        let steps = json!([{"title": "a", "status": "In progress"}, {"title": "b", "status": "soon"}]);
        assert!(fault(json!({"steps": steps})).contains("step 2 has no valid `status`"));
        assert!(fault(json!({"steps": vec![0; 1001]})).contains("at most 1000"));
    }

    #[test]
    fn an_update_that_failed_changes_nothing() {
        let input = json!({"taskId": "1", "status": "deleted"});
        assert_eq!(change("TaskUpdate", &input, &json!({"success": false})), None);
        assert_eq!(change("TaskUpdate", &input, &Value::Null), Some(PlanChange::Deleted { task: "1".into() }));
    }
}
