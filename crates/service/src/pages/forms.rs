//! Fields of forms. Each has the name of its key in the API, and a place for that key's error.

use maud::{Markup, html};

pub const BOT_FILES: &str = ".py,.js,.mjs,.cjs,.java,.c,.cc,.cpp,.cxx,.rs,.zip,.wasm";

/// `control` must have the key as its id, and [`described_by`] it.
pub fn field(key: &str, label: &str, hint: &str, control: Markup) -> Markup {
    html! {
        div.field data-key=(key) {
            label for=(key) { (label) }
            (control)
            small id={ (key) "-hint" } { (hint) }
            small.error id={ (key) "-error" } role="alert" {}
        }
    }
}

pub fn described_by(key: &str) -> String {
    format!("{key}-error {key}-hint")
}

pub fn text(key: &str, label: &str, placeholder: &str, hint: &str) -> Markup {
    let control = html! {
        input id=(key) name=(key) placeholder=(placeholder) aria-describedby=(described_by(key))
            autocomplete="off" autocapitalize="off" spellcheck="false";
    };
    field(key, label, hint, control)
}

/// Each option is its value and its words.
pub fn choice(key: &str, label: &str, options: &[(&str, &str)], hint: &str) -> Markup {
    let control = html! {
        select id=(key) name=(key) aria-describedby=(described_by(key)) {
            @for (value, words) in options { option value=(value) { (words) } }
        }
    };
    field(key, label, hint, control)
}
