//! Pure rules from a trace and the repositories to findings.
