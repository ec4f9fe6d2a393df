//! The C library, which stands before every program, and the headers that a program may include.
//!
//! Its functions have a prefix, so that a program is free to define its own of the same names. In
//! its files `$` stands for that prefix, and `%%` for the prefix of what the compiler itself does.

pub const PREFIX: &str = "__hushgrid_";
pub const INTRINSIC: &str = "__hushgrid_intrinsic_";

macro_rules! header {
    ($name:literal) => {
        ($name, include_str!(concat!("../include/", $name)))
    };
}

/// Those that declare nothing are here so that a program's own tests can stay in its file.
pub const HEADERS: [(&str, &str); 17] = [
    header!("assert.h"),
    header!("float.h"),
    header!("limits.h"),
    header!("math.h"),
    header!("stdbool.h"),
    header!("stddef.h"),
    header!("stdint.h"),
    header!("stdio.h"),
    header!("stdlib.h"),
    header!("time.h"),
    ("ctype.h", ""),
    ("inttypes.h", "#include <stdint.h>\n"),
    ("memory.h", "#include <stddef.h>\n"),
    ("stdarg.h", "typedef __builtin_va_list va_list;\n#define va_arg __builtin_va_arg\n"),
    ("string.h", "#include <stddef.h>\n"),
    ("strings.h", "#include <stddef.h>\n"),
    ("unistd.h", "#include <stddef.h>\n"),
];

/// The library as the parser takes it. It is not preprocessed, so no macro of the user's reaches it.
pub fn text() -> String {
    // In a template, `@` stands for the suffix of a function's name.
    let instance = |template: &str, suffix, real, bits| {
        template.replace('@', suffix).replace("REAL", real).replace("WORD", bits)
    };
    let (math, bits) = (include_str!("../library/math.c"), include_str!("../library/bits.c"));
    let parts = [
        include_str!("../library/memory.c").to_owned(),
        instance(math, "", "double", "unsigned long"),
        instance(math, "f", "float", "unsigned"),
        instance(bits, "", "int", "unsigned"),
        instance(bits, "l", "long", "unsigned long"),
        instance(bits, "ll", "long", "unsigned long"),
    ];
    let code =
        parts.iter().flat_map(|part| part.lines()).filter(|line| !line.trim().starts_with("//"));
    String::from_iter(code.flat_map(|line| [line, "\n"]))
        .replace('$', PREFIX)
        .replace("%%", INTRINSIC)
}
