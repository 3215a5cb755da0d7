//! The program as its users meet it: each test runs it in a sealed scratch home.
#![cfg(unix)]

mod sandbox;
mod session;

mod ask;
mod board;
mod browser;
mod findings;
mod git;
mod handover;
mod hook;
mod lanes;
mod real_clients;
mod real_hook;
mod redact;
mod review;
mod skill;
mod view;
