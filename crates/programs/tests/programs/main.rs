//! Two parties over loopback TLS.

mod alignment;
mod disagreement;
mod schedules;
mod slow_link;
mod support;
