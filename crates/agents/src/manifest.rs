//! `agents.toml` as it is written.

use serde::Deserialize;
use toml::Spanned;

pub(crate) const FORMAT: u32 = 1;

pub(crate) type Text = Spanned<String>;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Illegal {
    Mask,
    First,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Choose {
    Argmax,
    Sample,
}

/// The top of the file, and each `[[agents]]` entry, which inherits from the top.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Section {
    pub format: Option<Spanned<u32>>,
    /// An expression at the top; a value or a list of values in an entry.
    pub turn: Option<Spanned<toml::Value>>,
    pub player: Option<Spanned<toml::Value>>,
    pub policy: Option<Text>,
    pub features: Option<Spanned<Vec<Text>>>,
    pub actions: Option<Spanned<Vec<Text>>>,
    pub illegal: Option<Illegal>,
    pub choose: Option<Choose>,
    pub temperature: Option<Spanned<f64>>,
    pub output: Option<String>,
    #[serde(default)]
    pub agents: Vec<Spanned<Section>>,
}
