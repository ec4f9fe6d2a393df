//! The Rust tutorial's program, which is compiled into this test.

use super::blocks;
use std::sync::Mutex;

static PRINTED: Mutex<String> = Mutex::new(String::new());

/// Stands for the standard macro in the program.
macro_rules! println {
    ($($arguments:tt)*) => { PRINTED.lock().unwrap().push_str(&(format!($($arguments)*) + "\n")) };
}

include!("../../../../../examples/rust/main.rs");

#[test]
fn the_page_shows_the_whole_program_and_what_it_prints() {
    let page = include_str!("../../../../../docs/tutorials/rust.md");
    let program = Vec::from_iter(blocks(page, "rust\n")).join("\n");
    assert_eq!(program, include_str!("../../../../../examples/rust/main.rs"));
    main().unwrap();
    assert_eq!(*PRINTED.lock().unwrap(), String::from_iter(blocks(page, "text\n")));
}
