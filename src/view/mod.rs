//! A read-only timeline of handovers, bundles, board items and commits.
