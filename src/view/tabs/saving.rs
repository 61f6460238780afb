//! The block of tab 4 with what changes of settings saved in the last month.

use ratatui::style::Stylize;

use super::Scene;
use super::sheet::Sheet;
use super::wrap::whole;
use crate::model::DAY;
use crate::model::advice::USUAL_DAYS;
use crate::view::advice::proof::saving;

/// Nothing, if no setting was changed, or the figure is no longer that of the last month.
pub fn write(sheet: &mut Sheet, scene: &Scene) {
    let lang = scene.lang;
    let Some(month) = scene.months_saving.filter(|month| scene.now - month.at < DAY) else { return };
    sheet.heading(lang.pick("Tus cambios de ajustes", "Your changes of settings"));
    let Some(usd) = month.saved_usd else {
        return sheet.text(
            lang.pick("Aún es pronto para saber cuánto ahorran.", "It is too early to say what they save.").dim(),
        );
    };
    let amount = whole(format!("≈{}", saving(usd, lang)));
    let rest = tr!(
        lang,
        " en {USUAL_DAYS} días · {}",
        " in {USUAL_DAYS} days · {}",
        whole(lang.pick("/pw consejos", "/pw advise"))
    );
    match usd {
        ..=-0.005 => sheet.field(lang.pick("Pérdida", "Lost"), [amount.red().bold(), rest.into()]),
        0.01.. => sheet.field(lang.pick("Ahorro", "Saved"), [amount.green().bold(), rest.into()]),
        _ => sheet.field(lang.pick("Ahorro", "Saved"), [lang.pick("ninguno", "nothing").into(), rest.into()]),
    }
}
