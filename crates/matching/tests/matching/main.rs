//! Both parties in one process, over loopback TLS.

mod hostile_peer;
mod intersection;
mod real_files;
mod security;
mod sending;
mod support;
