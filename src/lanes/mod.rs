//! Who owns which file: the grammar of `AGENT_HANDOFF.md`, and the matching.
