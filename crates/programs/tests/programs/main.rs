//! Two parties over loopback TLS.

mod alignment;
mod disagreement;
mod protocols;
mod schedules;
mod search;
mod support;
