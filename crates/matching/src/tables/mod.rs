//! The passes over a user's table: for its keys, and for its matching rows.

pub(crate) mod census;
pub(crate) mod output;
pub(crate) mod source;
pub(crate) mod table;
