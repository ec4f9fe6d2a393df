//! Circuits, checked in the clear.

mod alignment;
mod formats;
mod gadgets;
mod model;
mod support;
mod vectors;
