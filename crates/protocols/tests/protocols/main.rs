//! Both parties in one process, over loopback TLS.

mod channel;
mod credentials;
mod hostile_peer;
mod intersection;
mod real_files;
mod support;
mod transfer;
