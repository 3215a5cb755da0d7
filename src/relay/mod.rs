//! Carries work to another agent: `ask`, `board` and `review`.
