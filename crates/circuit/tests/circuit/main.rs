//! Circuits, checked in the clear.

mod alignment;
mod formats;
mod gadgets;
mod model;
mod search;
mod shallow;
mod support;
mod vectors;
