//! The section with what earlier changes of settings saved.

use maud::{Markup, html};

use super::parts::card;
use crate::model::advice::Proof;
use crate::view::advice::proof::{Voice, caveat, in_all};
use crate::view::report::Look;

/// Nothing, if no setting was changed.
pub fn section(proof: &Proof, look: &Look) -> Markup {
    let lang = look.lang;
    // The page is passed around, so it names no path in the user's home.
    let voice = Voice { lang, local: look.local, settings_path: "config.toml" };
    let (accounts, caveat) = (voice.accounts(proof), caveat(proof, lang));
    if accounts.is_empty() && caveat.is_none() {
        return html! {};
    }
    let body = html! {
        ul.advice {
            @for account in &accounts {
                li {
                    h3 { (account.heading) }
                    p { strong { (account.verdict) } }
                    @if let Some(counted) = &account.counted { p { (counted) } }
                    @for step in &account.way_back {
                        p { (lang.pick("Conviene deshacerlo: ", "It is best to undo it: ")) code { (step) } }
                    }
                }
            }
        }
        @if let Some(caveat) = caveat { p { small { (caveat) } } }
    };
    card(
        "proof",
        lang.pick("Qué han ahorrado tus cambios", "What your changes saved"),
        &in_all(proof, lang).unwrap_or_default(),
        body,
    )
}
