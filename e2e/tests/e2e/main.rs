//! Every end-to-end test. They share one binary, so that they link once and share a pool of clusters.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a panic is how a test helper fails")]

mod binder;
mod charts;
mod compute_domain;
mod controller_core;
mod customizer;
mod faults;
mod harness;
mod manual;
mod nim;
mod node;
mod operators;
mod peers;
mod preview;
mod process;
mod scenarios;
