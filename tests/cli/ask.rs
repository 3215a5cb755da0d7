//! `casefile ask`.

pub mod child;
