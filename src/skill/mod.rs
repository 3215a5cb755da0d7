//! Installs the skill and reports drift.
