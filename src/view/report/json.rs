//! A report as JSON, in the shape of `ccusage claude`.

use serde_json::{Map, Value};

use super::fields::{KINDS, SUMS, dollars, figures, identity, identity_names, kinds};
use crate::model::report::calendar::Period;
use crate::model::report::{Cost, Grouping, Report, Row, Share, Subject, Tally};

type Object = Map<String, Value>;

pub fn json(report: &Report) -> String {
    let names = identity_names(report.grouping);
    let list = |rows: &[Row]| rows.iter().map(|one| row(&names, one, report.project.as_deref())).collect::<Value>();
    let (key, rows) = match report.grouping {
        Grouping::Period(Period::Day) => ("daily", list(&report.rows)),
        Grouping::Period(Period::Week(_)) => ("weekly", list(&report.rows)),
        Grouping::Period(Period::Month) => ("monthly", list(&report.rows)),
        Grouping::PeriodAndFolder(_) => {
            let folders = report.rows.chunk_by(|a, b| folder(a) == folder(b));
            ("projects", folders.map(|rows| (folder(&rows[0]), list(rows))).collect())
        }
        Grouping::Session => ("sessions", list(&report.rows)),
        Grouping::Project => ("projects", list(&report.rows)),
        Grouping::Model => ("models", list(&report.rows)),
        Grouping::Agent => ("agents", list(&report.rows)),
    };
    format!("{:#}", Value::from_iter([(key, rows), ("totals", tally(&report.total).into())]))
}

fn folder<'a>(row: &Row<'a>) -> &'a str {
    match row.subject {
        Subject::Period { folder: Some(folder), .. } => folder,
        _ => "",
    }
}

fn named<'a>(names: impl IntoIterator<Item = &'a &'a str>, values: impl IntoIterator<Item = Value>) -> Object {
    names.into_iter().map(|name| (*name).to_owned()).zip(values).collect()
}

fn row(names: &[&str], row: &Row, project: Option<&str>) -> Value {
    let mut object = tally(&row.tally);
    object.extend(project.map(|name| ("project".to_owned(), name.into())));
    object.extend(named(names, identity(row)));
    object.insert("modelsUsed".into(), row.tally.shares.iter().map(|share| share.model.as_str()).collect());
    object.insert("modelBreakdowns".into(), row.tally.shares.iter().map(share).collect());
    object.into()
}

fn tally(tally: &Tally) -> Object {
    let mut object = named(KINDS.iter().chain(&SUMS), figures(tally.usage, tally.cost));
    if tally.cost.exact().is_none() {
        object.insert("unpricedModels".into(), tally.unpriced().into_iter().collect());
    }
    object
}

fn share(share: &Share) -> Value {
    let mut object = named(&KINDS, kinds(share.usage).map(Value::from));
    object.insert("modelName".into(), share.model.as_str().into());
    object.insert("cost".into(), dollars(share.cost.exact()));
    if share.cost == Cost::Unknown {
        object.insert("missingPricing".into(), true.into());
    }
    object.into()
}
