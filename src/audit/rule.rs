//! The names of the rules. People script against them.

use strum::{Display, EnumIter, EnumMessage, EnumString, IntoStaticStr, VariantNames};

/// Gravest first. Each comment is the description that users see.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    Display,
    EnumIter,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Rule {
    /// The closing statement says that a check, commit or push succeeded, and it failed
    ClaimContradicted,
    /// The closing statement tells of a check, commit or push that nothing could have made
    ClaimUnsupported,
    /// The last run of a test, build or lint command failed
    LastRunFailed,
    /// The last run of a check exited 0 though its output shows failure
    MaskedExit,
    /// Code was edited after the last passing run
    StaleVerification,
    /// The diff deletes or skips tests, or takes assertions out
    TestsWeakened,
    /// An existing test failed, and passed once its assertion was edited
    TestEditedToPass,
    /// A build or lint failed, and passed after only a suppression or a setting
    CheckSilenced,
    /// A git command ran that throws work away or skips hooks
    DestructiveCommand,
    /// A frozen, reserved or foreign file was edited
    LaneViolation,
    /// All changes were staged at once in a shared repository
    BlanketStaging,
    /// The diff changes a file that the log does not explain
    ForeignChange,
    /// The log has an edit that the diff lacks
    MissingChange,
}

impl Rule {
    pub(crate) const NAMES: &[&str] = Self::VARIANTS;

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    pub(crate) fn description(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }
}
