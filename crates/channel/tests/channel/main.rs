//! Both ends of a channel in one process, over loopback TLS.

mod channel;
mod credentials;
mod networks;
mod relay;
mod support;
