//! The limits of size, nesting and work. docs/compiler.md states them.

use std::time::Duration;

/// Bytes of source, before and after preprocessing.
pub const SOURCE_BYTES: usize = 2 << 20;
pub const PREPROCESSOR_TIME: Duration = Duration::from_secs(10);
pub const PREPROCESSOR_BYTES: usize = 2 << 30;
/// Brackets within brackets, and types within types.
pub const NESTING: usize = 64;
/// Tokens in one expression or one chain of `else if`, which the parser holds as a deep tree.
pub const CHAIN: usize = 8192;
/// Bytes in one object.
pub const OBJECT_BYTES: usize = 1 << 25;
/// Scalars in all objects that exist at once.
pub const SCALARS: usize = 1 << 23;
/// Operations on secret values. A call or a loop that is traced once counts with its data.
pub const OPERATIONS: usize = 1 << 24;
/// Expressions, statements and scalars visited.
pub const STEPS: u64 = 1 << 28;
/// Iterations of one loop whose end is secret, without `--unwind`.
pub const SECRET_ITERATIONS: usize = 1 << 16;
pub const CALL_DEPTH: usize = 1000;
/// Expressions and statements in progress, through all calls.
pub const EVALUATION_DEPTH: usize = 50_000;
pub const LABELS: usize = 1024;
/// Elements in one `qsort`.
pub const SORTED: usize = 1 << 15;
/// Objects that one pointer may point into.
pub const POINTER_TARGETS: usize = 256;
/// Gates written out; a repeated body counts once.
pub const GATES: usize = 1 << 23;
/// Gates made, including those of bodies that turn out to be equal.
pub const GATES_MADE: usize = 1 << 26;
/// The compiler's own stack, which the limits of depth above keep from overflowing.
pub const STACK_BYTES: usize = 512 << 20;
