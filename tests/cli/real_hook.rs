//! Tests of real_hook.
